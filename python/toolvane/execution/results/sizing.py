"""Making a value small enough for a model, while it stays JSON and says what it lacks."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

from toolvane import exact_json

CUT_MARKER = re.compile(r"… [\d,]+ more (?:items|characters|members)\b|^… a long number$")
"""Finds what `shorten` leaves at a cut."""

_MARKER_ROOM = 42
_SMALLEST_SHARE = 60
_FIELDS_LISTED = 40

_Wanted = dict[str, "_Wanted"]


def compact(value: Any) -> str:
    return exact_json.dumps(value)


def shorten(value: Any, room: int) -> Any:
    """`value` itself if its JSON fits in `room` characters, and else a copy that does.

    Lists keep their first items whole. Objects keep their small members whole, and the large ones
    share what is left. Each cut leaves a marker that starts with `…`.
    """
    return value if len(compact(value)) <= room else _shorten(value, room, _Sizes(room))


class _Sizes:
    """The length of a value's JSON, or some number over `limit` if it is longer than that.

    Each list and object is measured once, so that shortening is linear however deep they lie.
    """

    def __init__(self, limit: int) -> None:
        self._limit = max(limit, _SMALLEST_SHARE)
        # The value is held too, so that no other can get its id.
        self._known: dict[int, tuple[int, Any]] = {}

    def of(self, value: Any) -> int:
        if not isinstance(value, list | dict) or not value:
            return len(compact(value[: self._limit] if isinstance(value, str) else value))
        if id(value) not in self._known:
            size = 1
            for part in chain(value, value.values()) if isinstance(value, dict) else value:
                size += self.of(part) + 1
                if size > self._limit:
                    break
            self._known[id(value)] = size, value
        return self._known[id(value)][0]


def _shorten(value: Any, room: int, sizes: _Sizes) -> Any:
    if sizes.of(value) <= room:
        return value
    room -= _MARKER_ROOM
    match value:
        case str():
            kept = value[: max(room, 0)]
            while kept and (excess := len(compact(kept)) - room) > 0:
                kept = kept[: -max(excess // 6, 1)]
            return f"{kept}… {len(value) - len(kept):,} more characters"
        case list():
            return _shorten_list(value, room, sizes)
        case dict():
            return _shorten_object(value, room, sizes)
    return "… a long number"


def _shorten_list(items: list[Any], room: int, sizes: _Sizes) -> list[Any]:
    kept: list[Any] = []
    used = 1
    for item in items:
        size = sizes.of(item) + 1
        if size > room:
            # A list that starts with large items still shows one of them.
            if room >= max(_SMALLEST_SHARE, used):
                kept.append(_shorten(item, room, sizes))
            break
        kept.append(item)
        room -= size
        used += size
    left = len(items) - len(kept)
    return [*kept, f"… {left:,} more items"] if left else kept


def _shorten_object(members: dict[str, Any], room: int, sizes: _Sizes) -> dict[str, Any]:
    wanted: dict[str, int] = {}
    promised = 0
    for key, member in members.items():
        size, label = sizes.of(member), sizes.of(key) + 2
        if promised + min(size, _SMALLEST_SHARE) + label > room:
            break
        wanted[key] = size
        promised += min(size, _SMALLEST_SHARE)
        room -= label
    kept = dict.fromkeys(wanted)
    for done, key in enumerate(sorted(wanted, key=wanted.__getitem__)):
        share = room // (len(wanted) - done)
        kept[key] = _shorten(members[key], max(share, _SMALLEST_SHARE), sizes)
        room -= sizes.of(kept[key])
    left = len(members) - len(kept)
    return kept | {"…": f"… {left:,} more members"} if left else kept


def select(value: Any, fields: Iterable[str]) -> tuple[Any, list[str]]:
    """Keep only `fields`, such as `items.owner.login`, which reach through lists.

    Returns what is left, and a note for each field that is nowhere.
    """
    wanted: _Wanted = {}
    # A field that is wanted whole comes last, and replaces its parts.
    for field in sorted(fields, key=len, reverse=True):
        *parents, last = field.replace("[]", "").split(".")
        branch = wanted
        for step in parents:
            branch = branch.setdefault(step, {})
        branch[last] = {}
    return _pick(value, wanted), _absent([value], wanted, "")


def _pick(value: Any, wanted: _Wanted) -> Any:
    if wanted and isinstance(value, list):
        return [_pick(item, wanted) for item in value]
    if wanted and isinstance(value, dict):
        return {key: _pick(item, wanted[key]) for key, item in value.items() if key in wanted}
    return value


def _absent(values: list[Any], wanted: _Wanted, prefix: str) -> list[str]:
    while any(isinstance(value, list) for value in values):
        values = [item for v in values for item in (v if isinstance(v, list) else [v])]
    objects = [value for value in values if isinstance(value, dict)]
    present = dict.fromkeys(key for each in objects for key in each)
    notes = []
    for name, below in wanted.items() if objects else ():
        if name in present:
            notes += _absent([each.get(name) for each in objects], below, f"{prefix}{name}.")
        else:
            listed = ", ".join(key[:_SMALLEST_SHARE] for key in list(present)[:_FIELDS_LISTED])
            notes.append(f"There is no field {prefix}{name}. The fields there are: {listed}.")
    return notes
