import base64
import json

import pytest

from toolvane.masking import MASK

KEY = "made-up/key+0b7e55d1"


def test_a_program_gets_what_came_and_a_model_gets_it_masked(notes, api):
    api.reply(body=(echo := {"echo": KEY, KEY: [f"a {KEY}"], "state": "active"}), X_Echo=KEY)
    result = notes(auth={"Header": KEY}).call("notes/listNotes")
    assert result.unwrap() == result.data == json.loads(result.raw) == echo
    assert result.body == {"echo": MASK, MASK: [f"a {MASK}"], "state": "active"}
    assert result.headers["x-echo"] == MASK
    assert "stands for a secret" in result.notes[0]
    assert KEY not in result.text + repr(result)


def test_a_short_password_leaves_ordinary_words_alone(notes, api):
    api.reply(body=(user := {"role": "admin", "is_admin": True, "admin": "administration"}))
    login = {"username": "operator", "password": "admin"}
    result = notes(auth={"Basic": login}).call("notes/listNotes")
    assert (result.body, result.notes) == (user, ())
    api.reply(body=["signed in as operator:admin"])
    assert notes(auth={"Basic": login}).call("notes/listNotes").body == [f"signed in as {MASK}"]


@pytest.mark.parametrize(
    "title",
    [
        MASK,
        f"https://hooks.test/in?key={MASK}&v=2",
        base64.b64encode(f"TOKEN={MASK}\n".encode()).decode(),
        "the start… 1,950 more characters",
    ],
)
def test_a_change_cannot_write_a_marker_back(notes, api, title):
    executor = notes(allow="*")
    result = executor.call("notes/addNote", {"body": {"title": title}})
    assert [(p.code, p.pointer) for p in result.error.problems] == [("placeholder", "/body/title")]
    assert not api.seen
    assert executor.call("notes/listNotes", {"query": {"filters": {"q": title}}}).ok


@pytest.mark.parametrize("space", ["\t", "\n"])
def test_a_short_secret_is_masked_after_any_white_space(notes, api, space):
    api.reply(body=f"password:{space}admin".encode(), Content_Type="text/plain")
    result = notes(auth={"Header": "admin"}).call("notes/listNotes")
    assert result.body == f"password:{space}{MASK}"
