import contextlib
import json
import os
import pty

import pytest

import toolvane as tv


@pytest.fixture(autouse=True)
def no_model_hub(monkeypatch, tmp_path):
    """Search here as on a machine that has never reached the hub."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty-hub-cache"))


@pytest.fixture(scope="session")
def apis(example_specs, tmp_path_factory):
    """The folder of a catalog of the example specs. Tests must not change it."""
    folder = tmp_path_factory.mktemp("examples") / "apis"
    tv.Catalog.build([example_specs], folder)
    return folder


@pytest.fixture
def write_spec(tmp_path):
    def write(name, paths, **fields):
        spec = {"openapi": "3.0.3", "info": {"title": name, "version": "1"}, "paths": paths}
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(spec | fields))
        return path

    return write


@pytest.fixture
def on_terminal(cli, monkeypatch):
    """Run a command with a pseudo-terminal as stdout and stderr, and return all it wrote."""
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)

    def run(*arguments, **env):
        screen, terminal = pty.openpty()
        env = {"TERM": "xterm-256color", "COLUMNS": "80"} | env
        with cli.start(*arguments, env=env, stdout=terminal, stderr=terminal) as process:
            os.close(terminal)
            written = b""
            # Linux reports the end of a terminal's output as an error.
            with contextlib.suppress(OSError):
                while chunk := os.read(screen, 65536):
                    written += chunk
        os.close(screen)
        assert process.returncode == 0, written
        return written.decode()

    return run
