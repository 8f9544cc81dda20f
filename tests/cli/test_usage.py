"""What holds for every command: help, exit codes, start-up and pipes."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

import toolvane as tv
from toolvane.agent.providers import PROVIDERS
from toolvane.cli.app import COMMANDS
from toolvane.cli.commands.agent import agent
from toolvane.schema import DIALECTS

HEAVY = {"httpx2", "huggingface_hub", "mcp", "numpy", "onnxruntime"}


@pytest.mark.parametrize("word", ["--version", "-V", "version"])
def test_version(cli, word):
    outcome = cli(word)
    assert (outcome.code, outcome.stdout) == (0, f"toolvane {tv.__version__}\n")


def test_help_lists_every_command(cli):
    outcome = cli("help")
    assert outcome.code == 0
    listed = {line.strip().partition(" ")[0] for line in outcome.stdout.splitlines()}
    assert listed >= set(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_shows_an_example(cli, command):
    outcome = cli(command, "--help")
    assert outcome.code == 0
    assert any(
        line.strip().startswith(f"toolvane {command}") for line in outcome.stdout.splitlines()
    )


@pytest.mark.parametrize(
    "code",
    ["import toolvane", "from toolvane.cli.app import run; run(['--help'])"],
)
def test_start_up_loads_nothing_heavy(code):
    report = "; import sys; print(*sys.modules, file=sys.stderr)"
    run = subprocess.run([sys.executable, "-c", code + report], capture_output=True, text=True)
    loaded = set(run.stderr.split())
    assert "toolvane" in loaded, run.stderr
    assert not loaded & HEAVY


@pytest.mark.parametrize("command", [["convert", "-o", "out"], ["validate"]])
def test_work_on_files_loads_only_what_it_uses(command, tmp_path):
    spec = '{"openapi": "3.1.0", "info": {"title": "t", "version": "1"}, "paths": {}}'
    (tmp_path / "spec.json").write_text(spec)
    code = "import sys; from toolvane.cli.app import run; assert not run(sys.argv[1:]); "
    run = subprocess.run(
        [sys.executable, "-c", code + "print(*sys.modules)", *command, "spec.json"],
        capture_output=True,
        text=True,
        cwd=tmp_path,
    )
    assert run.returncode == 0, run.stderr
    unused = {"asyncio", "cyclopts.help", "socket", "tarfile", "xml", "zipfile"}
    assert not set(run.stdout.split()) & (HEAVY | unused)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["serach"], "search"),
        (["build"], "SOURCE"),
        (["build", "specs", "--index", "fuzzy"], "hnsw"),
        (["build", "specs", "--threads", "0"], "--threads"),
        (["search"], "TEXT"),
        (["search", "refund", "-k", "0"], "-k"),
        (["search", "refund", "-k", "many"], "many"),
        (["info", "--colour"], "--colour"),
        (["-c", "apis", "info"], "toolvane info -c"),
        (["call", "a/b", '{"c": 1}'], """Too many arguments: '{"c": 1}'"""),
        (["call", "a/b", "--args", "{'c': 1}"], "Give it as --args '{"),
        (["build", ""], "SOURCE is empty"),
        (["validate", ".", "--threads", "9" * 30], "--threads"),
        (["show", "a/b", "--dialect", "\udcff"], "not valid UTF-8"),
        (["search", "refund", "--find", "servers", "--rerank"], "--find servers"),
        (["convert", "a.json", "b.json"], "--out"),
        (["convert", "."], "--out"),
        (["convert", "a.json", "--froce-one-of", "-o", "out"], "--froce-one-of"),
    ],
)
def test_wrong_usage_exits_with_2_and_names_the_cause(cli, arguments, cause):
    outcome = cli(*arguments)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert cause in outcome.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["info"], ["info", "--json"]])
def test_a_closed_pipe_makes_no_noise(cli, apis, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    outcome = cli(*arguments, stdout=writer, env={"TOOLVANE_CATALOG": str(apis)})
    os.close(writer)
    assert (outcome.code, outcome.stderr) == (0, "")


@pytest.mark.parametrize(
    ("descriptor", "arguments", "code"),
    [(0, ["convert", "-"], 1), (0, ["call", "a/b", "--args", "-"], 2), (1, ["info"], 0)],
)
def test_a_closed_stream_is_an_empty_one(cli, apis, descriptor, arguments, code):
    env = {"TOOLVANE_CATALOG": str(apis)}
    assert cli(*arguments, env=env, preexec_fn=lambda: os.close(descriptor)).code == code


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full")
def test_a_full_disk_is_one_error(cli, apis):
    with Path("/dev/full").open("w") as full:
        outcome = cli("info", "-c", apis, stdout=full)
    assert (outcome.code, outcome.stderr) == (1, "error: No space left on device\n")


def test_a_tilde_is_the_home_folder_without_a_shell(cli, apis, tmp_path):
    (tmp_path / "policy.toml").write_text("[servers.weather]")
    (tmp_path / "linked").symlink_to(apis)
    env = {"HOME": str(tmp_path), "TOOLVANE_CONFIG": "~/policy.toml"}
    findings = cli("doctor", "-c", "~/linked", "--json", env=env).json()
    assert [finding["server"] for finding in findings] == ["weather"]


def test_help_names_every_dialect(cli):
    named = set(re.findall(r"[\w.-]*\w", cli("show", "--help").stdout))
    assert set(DIALECTS) - named <= {"chatgpt", "claude"}


def test_the_agent_offers_every_dialect_that_a_model_speaks():
    # A `Literal` cannot be computed, so this is the one list that is typed out.
    offered, _default = get_args(get_type_hints(agent)["dialect"])
    assert set(get_args(offered)) == set(DIALECTS) & PROVIDERS.keys()
