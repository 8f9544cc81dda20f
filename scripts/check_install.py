"""Install toolvane into a new environment outside the checkout, and use it there.

Give it anything that pip can install: a wheel, an sdist or a git URL. It needs only Python.
"""

import argparse
import filecmp
import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
import urllib.request
import venv
from contextlib import chdir
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "python/toolvane"
DATA = ["interpreter.bin", "ranking.json", "table.bin", "vocabulary.txt"]
REQUEST = "give a customer their money back"
TOOL = "payments/createRefund"

LIST_FILES = """
import importlib.metadata
print(*importlib.metadata.files("toolvane"), sep="\\n")
"""

ASK_GATEWAY = """
import asyncio, os, sys
from mcp import Client, StdioServerParameters

async def ask(command, query):
    server = StdioServerParameters(command=command, args=["serve"], env=dict(os.environ))
    async with Client(server) as client:
        print((await client.call_tool("search_tools", {"query": query})).content[0].text)

asyncio.run(ask(*sys.argv[1:]))
"""


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def check_files(python: Path) -> None:
    installed = set(run(python, "-c", LIST_FILES).splitlines())
    sources = {
        file.relative_to(PACKAGE.parent).as_posix()
        for file in PACKAGE.rglob("*")
        if file.is_file() and file.suffix not in (".pyc", ".pyd", ".so")
    }
    assert not sources - installed, f"not installed: {sorted(sources - installed)}"
    licences = {name.partition(".dist-info/licenses/")[2] for name in installed}
    assert licences >= {"LICENSE", "NOTICE", "THIRD-PARTY-LICENSES"}, licences
    extensions = [name for name in installed if name.endswith((".so", ".pyd"))]
    assert {"toolvane/_core.abi3.so", "toolvane/_core.pyd"} & set(extensions), extensions
    has_hooks = run(python, "-c", "from toolvane import _core; print(hasattr(_core, 'hooks'))")
    assert has_hooks.strip() == "False", "the hooks for training and benchmarks were shipped"


def check_data(python: Path) -> None:
    """The fitted files arrive byte for byte, which a change of line endings would break."""
    installed = Path(run(python, "-c", "import toolvane; print(*toolvane.__path__)").strip())
    for name in DATA:
        file = Path("data", name)
        assert filecmp.cmp(installed / file, PACKAGE / file, shallow=False), f"{name} differs"


def check_page(toolvane: Path) -> None:
    command = [toolvane, "serve", "--http", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            assert server.stderr
            words = (word for line in server.stderr for word in line.split())
            url = next(word for word in words if word.startswith("http://127.0.0.1:"))
            without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with without_proxy.open(url, timeout=60) as page:
                assert b"<title>" in page.read()
        finally:
            server.terminate()


def check(requirement: str, folder: Path) -> None:
    venv.create(folder / "env", with_pip=True)
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": str(folder / "env")}))
    python, toolvane = scripts / "python", scripts / "toolvane"
    pins = ["--constraint", str(ROOT / "constraints.txt")]
    run(python, "-m", "pip", "install", "--quiet", "--no-compile", *pins, requirement)
    check_files(python)
    check_data(python)

    shutil.copytree(ROOT / "examples/specs", "specs")
    run(toolvane, "build", "specs")
    hits = json.loads(run(toolvane, "search", REQUEST, "--json"))
    assert hits[0]["id"] == TOOL, hits
    assert TOOL in run(python, "-c", ASK_GATEWAY, toolvane, REQUEST)
    check_page(toolvane)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    source = parser.parse_args().source
    requirement = str(Path(source).resolve()) if Path(source).exists() else source
    for name in list(os.environ):
        if name.startswith("TOOLVANE_") or name in ("PYTHONPATH", "VIRTUAL_ENV", "PIP_CONSTRAINT"):
            del os.environ[name]
    os.environ |= {"HF_HUB_OFFLINE": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        # With no model at hand, the table in the package has to do the work.
        os.environ["HF_HUB_CACHE"] = str(Path(folder) / "no-models")
        check(requirement, Path(folder))
    print(f"{source} installs, builds a catalog, searches it and serves it.")


if __name__ == "__main__":
    main()
