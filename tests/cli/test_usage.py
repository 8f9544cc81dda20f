"""What holds for every command: help, exit codes, start-up and pipes."""

import os
import subprocess
import sys

import pytest

import toolvane as tv
from toolvane.cli.app import COMMANDS

HEAVY = {"httpx2", "huggingface_hub", "mcp", "numpy", "onnxruntime"}


def test_version(cli):
    outcome = cli("--version")
    assert (outcome.code, outcome.stdout) == (0, f"toolvane {tv.__version__}\n")


def test_help_lists_every_command(cli):
    outcome = cli("--help")
    assert outcome.code == 0
    listed = {line.strip("│ ").partition(" ")[0] for line in outcome.stdout.splitlines()}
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
