import json
import re

OK = {"responses": {"200": {"description": "Fine"}}}


def test_a_clean_folder(cli, example_specs):
    outcome = cli("validate", example_specs, "--strict")
    assert (outcome.code, outcome.stderr) == (0, "")
    assert outcome.stdout == "Checked 3 specs (0 invalid): 0 errors, 0 warnings\n"


def test_each_problem_is_one_line_in_a_pipe(cli, tmp_path):
    text = "openapi: 3.1.0\ninfo: {title: t, version: '1'}\npaths: {}\nsevers: []\n"
    (tmp_path / "a.yaml").write_text(text)
    message = '"severs" is not a field of an OpenAPI document; did you mean "servers"?'
    for source in "a.yaml", "-":
        outcome = cli("validate", source, stdin=text)
        assert outcome.code == 1
        problem, summary = outcome.stdout.splitlines()
        assert problem.endswith(f":4:1: error: {message} (at #/severs) [unknown-field]")
        assert summary == "Checked 1 spec: 1 error, 0 warnings"


def test_warnings_fail_only_when_strict(cli, write_spec):
    write_spec("pets.json", {"/pets/{id}": {"get": OK}})
    assert cli("validate", "pets.json").code == 0
    assert cli("validate", "pets.json", "--strict").code == 1


def test_json_reports_on_every_file(cli, write_spec, tmp_path):
    write_spec("specs/good.json", {})
    (tmp_path / "specs/cut.json").write_text('{\n"openapi": ')
    (tmp_path / "specs/link.json").symlink_to("nowhere")
    outcome = cli("validate", "specs", "--json")
    assert outcome.code == 1
    cut, good, link = json.loads(outcome.stdout)
    assert good == {"source": "specs/good.json", "valid": True, "problems": []}
    assert [(p["file"], p["line"]) for p in cut["problems"]] == [("specs/cut.json", 2)]
    assert [p["code"] for p in link["problems"]] == ["unreadable"]


def test_a_terminal_shows_the_source_line_as_text(on_terminal, tmp_path):
    (tmp_path / "a.yaml").write_text(
        "openapi: 3.1.0\ninfo: {title: t, version: '1'}\n"
        'components: {schemas: {"A": {title: "[red]猫\u202e", nullable: true}}}\n'
    )
    screen = re.sub(r"\x1b\[[\d;]*m", "", on_terminal("validate", "a.yaml"))
    pointer, source, marks = screen[screen.index("a.yaml:3:") :].splitlines()[1:4]
    assert pointer == "    at #/components/schemas/A/nullable"
    assert source.endswith(r'{title: "[red]猫\u202e", nullable: true}}}')
    # The cat is two columns wide.
    assert marks == "    │".ljust(source.index("nullable") + 1) + "^" * len("nullable")


def test_mistakes_are_named(cli):
    for argument, code in [("gone.yaml", 1), ("--strcit", 2)]:
        outcome = cli("validate", argument)
        assert (outcome.code, outcome.stdout) == (code, "")
        assert argument in outcome.stderr


def test_a_folder_may_hold_tool_lists(cli, write_spec, tmp_path):
    write_spec("specs/pets.json", {})
    (tmp_path / "specs/tools.json").write_text('{"tools": [{"name": "ping"}]}')
    done = cli("validate", "specs")
    assert (done.code, done.stdout) == (0, "Checked 1 spec: 0 errors, 0 warnings\n")
    assert cli("validate", "specs/tools.json").code == 1
