"""Files as people save them give what clean ones do."""

import json

import pytest

import toolvane as tv

YAML = """\
openapi: 3.0.3
info: {title: Café, version: "1"}
paths:
  /pets:
    get:
      operationId: listPets
      description: |
        Two lines
        of text.
      responses:
        "200": {description: OK}
"""
TOOLS = [{"name": name, "description": "Café", "inputSchema": {"type": "object"}} for name in "ab"]
SOURCES = {
    "yaml": YAML,
    "json": json.dumps(tv.convert(YAML.encode()).to_dict(), indent=2, ensure_ascii=False) + "\n",
    "list": json.dumps({"tools": TOOLS}, indent=2, ensure_ascii=False) + "\n",
    "lines": "".join(json.dumps(tool, ensure_ascii=False) + "\n" for tool in TOOLS),
}
FORMS = {
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "blank lines around": lambda text: f"\n\n{text}\n \n".encode(),
    "no last line break": lambda text: text.rstrip().encode(),
}


def definitions(source):
    application = tv.application(source)
    assert application.tools
    assert not application.errors
    return [tool.definition("mcp") for tool in application.tools]


@pytest.mark.parametrize("save", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("text", SOURCES.values(), ids=SOURCES)
def test_a_saved_form_gives_the_same_tools(text, save):
    assert definitions(save(text)) == definitions(text.encode())


@pytest.mark.parametrize("text", SOURCES.values(), ids=SOURCES)
def test_a_legacy_encoding_is_named(text):
    with pytest.raises(tv.SpecError, match=r"not UTF-8.* line \d"):
        tv.application(text.encode("cp1252"))


def test_control_characters_from_a_wrong_decoding_are_kept_in_yaml():
    text = YAML.replace("Café", "It\x92s, \x93a\x94: 1").encode()
    assert tv.convert(text).to_dict()["info"]["title"] == "It\x92s"
    [problem] = tv.validate(text)
    assert (problem.pointer, problem.line, problem.column) == ("/info/\x93a\x94", 2, 21)


CONFIG = '[servers.pets]\nbase_url = "http://127.0.0.1:9/api"\n'


def planned_url(config):
    with tv.Executor(tv.application(YAML.encode(), server="pets"), config) as executor:
        return executor.call("pets/listPets", {}, dry_run=True).request.url


@pytest.mark.parametrize("form", ["windows", "powershell"])
def test_a_config_from_windows_is_read(tmp_path, form):
    (tmp_path / "config").write_bytes(FORMS[form](CONFIG))
    assert planned_url(tmp_path / "config") == "http://127.0.0.1:9/api/pets"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"# café\n{CONFIG}".encode("cp1252"), "not UTF-8"),
        (f"```toml\n{CONFIG}```".encode(), "remove the ``` lines"),
        (CONFIG.replace(" ", "\xa0").encode(), "line 2.*no-break space"),
    ],
)
def test_a_config_that_is_not_toml_names_the_cause(tmp_path, content, cause):
    (tmp_path / "config").write_bytes(content)
    with pytest.raises(tv.ConfigError, match=cause):
        planned_url(tmp_path / "config")
