"""Which differences between schemas `diff` sees, and which of them break a caller."""

import pytest

import toolvane as tv

from .specs import NUMBER, TEXT, WHOLE, obj, posting, ref

CAT, DOG = (obj("kind", kind={"const": kind}, name=TEXT) for kind in ("cat", "dog"))
LIST = {"type": "array", "items": TEXT}

# The second takes fewer values than the first.
NARROWINGS = [
    (TEXT, TEXT | {"maxLength": 5}),
    (TEXT | {"minLength": 1}, TEXT | {"minLength": 2}),
    (TEXT, TEXT | {"pattern": "^a"}),
    (TEXT, TEXT | {"format": "uuid"}),
    (TEXT, TEXT | {"enum": ["a"]}),
    (TEXT | {"pattern": "^a"}, {"const": "ab"}),
    ({"enum": ["a", "b"]}, {"const": "a"}),
    ({"type": ["string", "null"]}, TEXT),
    ({"type": "boolean"}, {"const": True}),
    ({}, TEXT),
    (TEXT, False),
    (NUMBER, WHOLE),
    (NUMBER | {"minimum": 0}, NUMBER | {"exclusiveMinimum": 0}),
    (WHOLE | {"maximum": 2**63}, WHOLE | {"maximum": 2**63 - 1}),
    (WHOLE | {"format": "int64"}, WHOLE | {"format": "int32"}),
    (NUMBER | {"multipleOf": 0.01}, NUMBER | {"multipleOf": 0.1}),
    (LIST, LIST | {"uniqueItems": True}),
    (LIST, LIST | {"maxItems": 3}),
    (LIST, LIST | {"items": TEXT | {"maxLength": 1}}),
    (LIST, LIST | {"prefixItems": [{"const": "a"}]}),
    (LIST, LIST | {"contains": {"const": "a"}}),
    (obj(a=TEXT), obj(a=TEXT) | {"additionalProperties": False}),
    (obj(a=TEXT), obj(a=TEXT) | {"additionalProperties": TEXT}),
    (obj(a=TEXT, b=TEXT), obj(a=TEXT, b=TEXT) | {"dependentRequired": {"a": ["b"]}}),
    (obj(a=TEXT), obj(a=TEXT) | {"not": {"required": ["a"]}}),
    (obj(a=TEXT), obj("a", a=TEXT)),
    ({"oneOf": [CAT, DOG]}, DOG),
    ({"anyOf": [TEXT, LIST]}, LIST),
    ({"anyOf": [TEXT | {"maxLength": 1}, TEXT | {"maxLength": 9}]}, TEXT | {"maxLength": 5}),
]

SPELLINGS = [
    ({"enum": ["a", "b"]}, {"oneOf": [{"const": "b"}, {"type": "string", "enum": ["a"]}]}),
    ({"type": ["string", "null"]}, {"anyOf": [{"type": "null"}, TEXT]}),
    ({"type": "boolean"}, {"enum": [False, True]}),
    (WHOLE | {"exclusiveMinimum": 0}, WHOLE | {"minimum": 1.0}),
    (TEXT, TEXT | {"minLength": 0, "x-other": 1}),
    (LIST, LIST | {"uniqueItems": False, "minItems": 0}),
    (obj("a", "b", a=TEXT, b=WHOLE), obj("b", "a", b=WHOLE, a=TEXT)),
    (obj("a", a=TEXT, b=WHOLE), {"allOf": [obj("a", a=TEXT), obj(b=WHOLE)]}),
    (obj(a=TEXT), obj(a=TEXT) | {"additionalProperties": True}),
    ({"oneOf": [CAT, DOG]}, {"oneOf": [ref("Dog"), ref("Cat")]}),
    (TEXT | {"not": {"const": "a"}}, TEXT | {"not": {"enum": ["a"]}}),
    (TEXT | {"description": "A name"}, TEXT | {"description": " A\nname "}),
    (CAT, ref("Cat")),
]


def found(old, new):
    return [(it.code, it.pointer, it.breaking) for it in tv.diff(old, new)]


@pytest.mark.parametrize(("wide", "narrow"), NARROWINGS)
def test_arguments_break_as_they_narrow_and_results_as_they_widen(wide, narrow):
    def verdicts(side, old, new):
        changes = tv.diff(*(posting(**{side: obj(x=schema)}) for schema in (old, new)))
        assert all(it.pointer.split("/")[2] == "x" for it in changes)
        return {it.breaking for it in changes}

    assert True in verdicts("body", wide, narrow)
    assert verdicts("body", narrow, wide) == {False}
    assert True in verdicts("result", narrow, wide)
    assert verdicts("result", wide, narrow) == {False}


@pytest.mark.parametrize("spellings", SPELLINGS)
def test_two_spellings_of_one_meaning_are_no_difference(spellings):
    old, new = (posting(obj(x=it), obj(x=it), Cat=CAT, Dog=DOG) for it in spellings)
    assert tv.diff(old, new) == tv.diff(new, old) == []


def test_members_come_and_go():
    old, new = obj("a", a=TEXT, b=TEXT, c=TEXT), obj("b", "e", a=TEXT, b=TEXT, d=TEXT, e=TEXT)
    assert found(posting(old, old), posting(new, new)) == [
        ("argument-required", "/body/b", True),
        ("argument-removed", "/body/c", True),
        ("argument-required", "/body/e", True),
        ("argument-optional", "/body/a", False),
        ("argument-added", "/body/d", False),
        ("result-field-optional", "/(output)/a", True),
        ("result-field-removed", "/(output)/c", True),
        ("result-narrowed", "/(output)/b", False),
        ("result-field-added", "/(output)/d", False),
        ("result-field-added", "/(output)/e", False),
    ]


def test_a_new_field_breaks_a_result_that_allowed_no_other():
    closed = {"additionalProperties": False}
    old, new = (posting(result=it | closed) for it in (obj(a=TEXT), obj(a=TEXT, b=TEXT)))
    assert found(old, new) == [("result-widened", "/(output)/b", True)]


def test_a_property_that_is_not_sent_does_not_count():
    old, new = obj(a=TEXT), obj("id", a=TEXT, id=TEXT | {"readOnly": True})
    assert found(posting(old), posting(new)) == []


def test_a_changed_condition_breaks_either_way():
    old, new = (posting(TEXT | {"not": {"enum": it}}) for it in (["a"], ["b"]))
    assert found(old, new) == [("argument-narrowed", "/body", True)]


def test_a_change_in_a_branch_is_found_whatever_the_order():
    stricter = obj("kind", "name", **DOG["properties"])
    old, new = posting({"oneOf": [CAT, DOG]}), posting({"oneOf": [stricter, CAT]})
    assert found(old, new) == [("argument-required", "/body/name", True)]


def test_a_shared_schema_is_reported_at_each_place():
    body = obj(billing=ref("Address"), shipping=ref("Address"))
    old, new = (posting(body, Address=obj(*it, zip=TEXT)) for it in ([], ["zip"]))
    assert [it[1] for it in found(old, new)] == ["/body/billing/zip", "/body/shipping/zip"]


def test_recursive_schemas_end_and_their_names_do_not_matter():
    def tree(name, leaf):
        node = obj(leaf=leaf, children={"type": "array", "items": ref(name)})
        return posting(obj(root=ref(name)), **{name: node})

    assert found(tree("Node", TEXT), tree("Tree", TEXT)) == []
    assert found(tree("Node", TEXT), tree("Tree", WHOLE)) == [
        ("argument-narrowed", "/body/root/leaf", True)
    ]


def test_a_schema_with_countless_ways_to_its_leaf_is_compared_once():
    def doubling(leaf):
        levels = {f"L{n}": obj(a=ref(f"L{n + 1}"), b=ref(f"L{n + 1}")) for n in range(200)}
        return posting(ref("L0"), **levels, L200=leaf)

    assert found(doubling(TEXT), doubling(WHOLE))[0][1] == "/body" + "/a" * 200


def test_what_cannot_be_compared_or_listed_is_said():
    def product(bound):
        unions = [{"anyOf": [{"required": [f"{it}{n}"]} for it in "ab"]} for n in range(40)]
        return posting({"allOf": unions, "maxProperties": bound})

    assert found(product(9), product(9)) == []
    assert found(product(9), product(8)) == [("not-compared", "/body", True)]
    many = found(posting(obj(**{f"p{n}": TEXT for n in range(300)})), posting(obj()))
    assert (len(many), many[-1]) == (201, ("more-changes", "", True))
