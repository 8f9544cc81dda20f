"""What only shows on a terminal, and what a spec must not be able to do to one."""

import os
import pty
import re
import shlex
import subprocess
import sys

import pytest

COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:3\d|9\d)[;m]")
STYLE = re.compile(r"\x1b\[[\d;]*m")

MARKUP = "[red]Ring[/bold] :bell:"
ESCAPES = "\x1b]0;title\x07\x9b2J\u202e"


def test_the_progress_bar_needs_a_terminal(cli, on_terminal, example_specs):
    assert "Indexing" in on_terminal("build", example_specs, "-c", "watched")
    assert cli("build", example_specs, "-c", "piped").stderr == ""


def test_colour_needs_a_terminal_and_obeys_no_color(cli, on_terminal, apis):
    arguments = "show", "payments/createRefund", "-c", apis
    assert COLOUR.search(on_terminal(*arguments))
    assert not COLOUR.search(on_terminal(*arguments, NO_COLOR="1"))
    assert "\x1b" not in cli(*arguments).stdout


def test_a_narrow_terminal_keeps_ids_and_paths_whole(on_terminal, apis):
    screen = STYLE.sub("", on_terminal("search", "refund a charge", "-c", apis, COLUMNS="50"))
    assert "payments/createRefund" in screen
    assert "POST /charges/{chargeId}/refunds" in screen
    assert re.search(r"Confidence \d\.\d\d", screen)


@pytest.mark.parametrize(
    "arguments",
    [
        ["search", "ring"],
        ["search", "ring", "--json"],
        ["show", "bell/ring"],
        ["show", "bell/ring", "--dialect", "openai"],
        ["info", "--servers"],
        ["convert", "bell.json"],
    ],
)
def test_text_from_a_spec_stays_text(cli, on_terminal, write_spec, arguments):
    words = f"{MARKUP} {ESCAPES}"
    parameter = {"name": words, "in": "query", "description": words, "schema": {"enum": [words]}}
    operation = {"operationId": "ring", "summary": words, "parameters": [parameter]}
    paths = {"/bell": {"get": operation}}
    spec = write_spec("bell.json", paths, info={"title": words, "version": words})
    assert cli("build", spec).code == 0
    screen = STYLE.sub("", on_terminal(*arguments, COLUMNS="400"))
    assert MARKUP in screen
    assert not set(screen) & set("\x1b\x07\x9b\u202e")


def test_a_file_name_stays_text(cli, tmp_path):
    (tmp_path / "[red]\x1b[2J.json").touch()
    assert r"[red]\x1b[2J.json: the file is empty" in cli("build", ".").stderr


def test_help_is_wrapped_to_the_terminal(on_terminal):
    lines = STYLE.sub("", on_terminal("agent", "--help", COLUMNS="200")).splitlines()
    assert any("It asks you" in line and "GEMINI_API_KEY" in line for line in lines)


def test_bash_completes_commands_options_choices_paths_and_ids(cli, apis, tmp_path):
    real = f'{shlex.quote(sys.executable)} -m toolvane "$@"'
    stand_in = f'toolvane() {{ if [ "$1" = __complete ]; then {real}; else echo "$*" >> ran; fi; }}'
    (tmp_path / "start").write_text(f"{cli('completion', 'bash').stdout}\n{stand_in}\n")
    (tmp_path / "apis").symlink_to(apis)
    (tmp_path / "petstore.yaml").touch()
    typed = {
        "sea\t--rer\t": "search --rerank",
        "build x --index hn\t": "build x --index hnsw",
        "doctor --config pets\t": "doctor --config petstore.yaml",
        "validate pets\t": "validate petstore.yaml",
        "show -c apis pay\tcreateR\t": "show -c apis payments/createRefund",
        "show noCatalog\t": "show noCatalog",
    }
    keyboard, terminal = pty.openpty()
    os.write(keyboard, "".join([*(f"toolvane {keys}\n" for keys in typed), "exit\n"]).encode())
    subprocess.run(
        ["bash", "--rcfile", "start", "-i"],
        cwd=tmp_path,
        env={"PATH": os.environ["PATH"], "HOME": str(tmp_path), "TERM": "xterm"},
        start_new_session=True,
        timeout=60,
        **dict.fromkeys(["stdin", "stdout", "stderr"], terminal),
    )
    os.close(terminal)
    os.close(keyboard)
    assert (tmp_path / "ran").read_text().splitlines() == list(typed.values())
