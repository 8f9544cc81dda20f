import base64
import json
import random

import pytest

from toolvane.masking import MASK, Mask


@pytest.mark.parametrize(
    ("template", "masked"),
    [
        ("password=%s&a=1", True),
        ('{"apiKey": "%s"}', True),
        (r"{\"token\":\"%s\"}", True),
        ("Authorization: Bearer %s", True),
        ("<Password>%s</Password>", True),
        ("the key is '%s'.", True),
        ("postgres://app:%s@db/shop", True),
        ("/x?appid=%s", True),
        ("密码: %s", True),
        ("size=%s", False),
        ("max_tokens=%s", False),
        ("token=%s0", False),
        ("token: 1.%s", False),
        ("%s", False),
    ],
)
def test_a_short_secret_is_masked_where_it_stands_as_a_credential(template, masked):
    mask = Mask()
    mask.add("4096", name="appid")
    assert mask.text(template % "4096") == template % (MASK if masked else "4096")


def test_numbers_are_masked_whole_or_not_at_all():
    value = {"password": 4096, "size": 4096, "a": 12345678, "b": 912345678}
    assert Mask(["4096", "12345678"]).json(value) == value | {"password": MASK, "a": MASK}


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes])
def test_base64_is_masked_at_every_alignment_and_across_lines(encode):
    rng = random.Random(0)
    for offset in range(60):
        secret = "".join(rng.choices("abc>?~123", k=rng.randrange(8, 40)))
        text = encode(b"x" * offset + secret.encode() + b"y" * rng.randrange(3)).decode()
        for form in text, json.dumps(text):
            masked = Mask([secret]).text(form)
            assert len(form) - len(masked.replace(MASK, "")) >= len(secret) * 4 // 3 - 1


def test_a_secret_with_a_run_of_backslashes_is_masked_at_once():
    secret = "open" + "\\" * 60 + "sesame"
    once = json.dumps(secret)[1:-1]
    for form in secret, once, json.dumps(once)[1:-1], secret.replace("\\", "%5C"):
        assert Mask([secret]).text(f"<{form}>") == f"<{MASK}>"


def test_a_secret_with_white_space_is_masked_in_json_text():
    secret = "open\tsesame\r\nnow"
    assert Mask([secret]).text(json.dumps(secret)) == f'"{MASK}"'
