"""The patterns of the policy, search filters and `serve`, judged by the standard library's."""

from fnmatch import fnmatchcase
from itertools import product

import pytest

from toolvane import _core


def texts(alphabet, longest):
    return ["".join(it) for size in range(longest + 1) for it in product(alphabet, repeat=size)]


def test_every_short_pattern_matches_itself_and_what_fnmatch_does():
    names = [*texts("a/[]!-", 2), "A", "é", ".a", "a\n", "a/a/a"]
    for pattern in [*texts("a/*?[]!-", 4), "[a-c]*", "[!a-c]", "[]-a]", "[c-a]", "a/**/a", "[é]"]:
        wildcard = _core.Wildcard(pattern)
        assert wildcard.matches(pattern)
        expected = [name for name in names if name == pattern or fnmatchcase(name, pattern)]
        assert list(filter(wildcard.matches, names)) == expected, pattern


@pytest.mark.parametrize(
    ("pattern", "prefix"),
    [("a/b", "a/b"), ("a/*", "a/"), ("é?*", "é"), ("a[bc]", "a"), ("a[b", "a[b"), ("a[]", "a[]")],
)
def test_the_prefix_ends_at_the_first_wildcard(pattern, prefix):
    assert _core.Wildcard(pattern).prefix == prefix
