"""A real Gitea on a loopback port."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

PASSWORD = "correct horse/battery"
SETTINGS = """\
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[actions]
ENABLED = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[attachment]
ALLOWED_TYPES = */*
"""


@pytest.fixture(scope="session")
def gitea(services):
    """Its address, and a token of the user `ann`."""
    # Gitea refuses to run as root, and `nobody` may enter neither pytest's folders nor ours.
    with tempfile.TemporaryDirectory() as home, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        (settings := Path(home, "app.ini")).write_text(SETTINGS.format(port=port))
        programs = services.resolve() / "conda/bin"
        env = {"HOME": home, "GITEA_WORK_DIR": home, "PATH": f"{programs}:{os.defpath}"}
        options = {"cwd": home, "env": env, "text": True}
        if os.geteuid() == 0:
            for path in (home, settings):
                shutil.chown(path, "nobody")
            options |= {"user": "nobody", "group": 65534, "extra_groups": []}
        gitea = [shutil.copy(programs / "gitea", home), "--config", settings]

        def run(command, *more):
            return subprocess.check_output([*gitea, *command.split(), *more], **options)

        run("migrate")
        user = "--username ann --email ann@example.com --must-change-password=false"
        run(f"admin user create {user} --password", PASSWORD)
        token = run("admin user generate-access-token --username ann --scopes all --raw").split()[
            -1
        ]
        with subprocess.Popen([*gitea, "web"], stdout=subprocess.DEVNULL, **options) as process:
            try:
                wait_for(port, process)
                yield f"http://127.0.0.1:{port}", token
            finally:
                process.kill()


def wait_for(port, process):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    pytest.fail("Gitea did not start")
