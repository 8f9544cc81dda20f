"""`diff` on real specs: against their own emended form, known edits and oasdiff."""

import json
import os
import random
import subprocess

import toolvane as tv
from harness import oasdiff
from harness.mutations import mutate
from harness.scrambling import scramble

from .specs import write

# oasdiff's errors that break no caller of a tool, by spec and rule. docs/checks.md has the reasons.
NOT_BREAKING = {
    # A failure, whose status the message leaves out
    ("clever-cloud.com", "response-body-became-nullable"),
    ("vhseker", "response-body-became-nullable"),
    # A result in another media type
    ("bigoven.com", "response-body-type-changed"),
    ("transport", "response-property-became-nullable"),
    ("transport", "response-property-became-optional"),
    ("transport", "response-property-min-length-unset"),
    ("transport", "response-property-type-generalized"),
    ("transporthr", "response-property-min-length-unset"),
    # The same values fit
    ("ghes-2.22", "request-property-enum-value-removed"),
    ("resources-links", "request-parameter-min-length-set"),
    ("sms", "request-property-type-changed"),
    # A property that was read-only
    ("sql-servers", "request-property-type-changed"),
    # A result that no value fits
    ("azsadmin-InfraRoleInstance", "response-property-type-changed"),
}


def sample(corpus, count):
    files = sorted(it for it in corpus.rglob("*.json") if it.stat().st_size < 200_000)
    return random.Random(21).sample(files, count)


def mutants(corpus, count, folder):
    for file in sample(corpus, count):
        changed, answers = mutate(json.loads(file.read_bytes()), random.Random(file.name))
        yield file, write(folder / file.relative_to(corpus), changed), answers


def test_a_spec_does_not_differ_from_its_emended_form(corpus, check_all):
    for file in sorted(corpus.rglob("*.json")) if check_all else sample(corpus, 100):
        assert tv.diff(file, tv.convert(file)) == [], file


def test_each_seeded_edit_is_found_and_nothing_else(corpus, check_all, tmp_path):
    for old, new, answers in mutants(corpus, 500 if check_all else 40, tmp_path):
        ids = {(tool.method, tool.path): tool.id for tool in tv.application(old)}
        expected = {(ids[it[:2]], *it[2:]) for it in answers if it[:2] in ids}
        found = {(it.tool, it.code, it.pointer, it.breaking) for it in tv.diff(old, new)}
        assert expected - found == set(), old
        # Renaming one of two tools that shared a name frees the other of its hash.
        assert {it[1] for it in found - expected} <= {"tool-renamed"}, old


def test_github_enterprise_renames_a_tool(corpus):
    changes = tv.diff(*(corpus / f"github.com/ghes-{it}.json" for it in ("2.22", "3.0")))
    assert [it.breaking for it in changes if it.code == "tool-renamed"] == [True]


# Building oasdiff takes minutes, so this test exists only in `make check-all`.
if os.environ.get("TOOLVANE_CHECK_ALL") == "1":

    def test_no_error_of_oasdiff_is_missed(corpus, tmp_path):
        edited = [(old, new) for old, new, _ in mutants(corpus, 100, tmp_path)]
        for file in sample(corpus, 100):
            changed = scramble(json.loads(file.read_bytes()), random.Random(file.name))
            copy = write(tmp_path / "scrambled" / file.relative_to(corpus), changed)
            edited.append((file, copy))
        judged, missed = 0, set()
        for old, new in [*oasdiff.PAIRS, *edited]:
            # It refuses some specs that toolvane repairs, and then prints nothing.
            done = subprocess.run(oasdiff.command(old, new), capture_output=True, text=True)
            errors = oasdiff.errors(done.stdout)
            judged += len(errors)
            missed |= {(new.stem, error["id"]) for error in oasdiff.missed(old, new, errors)}
        assert judged > 2000
        assert missed == NOT_BREAKING
