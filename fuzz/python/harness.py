"""Running checks under Atheris. An input is a check's name and its arguments, as JSON.

Inputs are mutated as trees. A few are also run with a few characters of one string repeated
many times, which shows a pattern that takes quadratic time.
"""

import copy
import json
import os
import random
import signal
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import atheris

MAX_CPU_SECONDS = 2
STRETCHED_CHARACTERS = 40_000

_TEXTS = [*" \t\r\n\0\"'\\`,;:=&?#%@$*.-_+~/<>()[]{}|0é²İ名😀", "\ufeff", "\u2028", "%00", "1e999"]
_VALUES = [None, True, False, 0, 1, -1, 2**64, 1.5, 1e308, "", "0", "a", [], [[]], [None], {}]

Check = Callable[..., None]
# A list or an object, and one of its indexes or keys.
Place = tuple[Any, Any]


class Target:
    def __init__(self, tokens: list[str]) -> None:
        """`tokens` are put into strings, and used as keys."""
        self._tokens = tokens
        self._checks: dict[str, Check] = {}
        self._examples: dict[str, list[list[Any]]] = {}

    def check(self, *examples: list[Any]) -> Callable[[Check], Check]:
        """Register a check. Each argument keeps the type that it has in one of the examples."""

        def register(check: Check) -> Check:
            self._checks[check.__name__], self._examples[check.__name__] = check, list(examples)
            return check

        return register

    def main(self) -> None:
        """Take libFuzzer's arguments. The checks get an empty folder and environment."""
        with tempfile.TemporaryDirectory() as folder:
            os.environ.clear()
            os.environ["HOME"] = folder
            signal.signal(signal.SIGVTALRM, _too_slow)
            atheris.Setup(sys.argv, self.run, custom_mutator=self.mutate)
            atheris.Fuzz()

    def run(self, data: bytes) -> None:
        if not data.startswith(b"["):
            return
        name, *arguments = json.loads(data)
        self._run(name, arguments)
        rng = random.Random(zlib.crc32(data))
        texts = [(it, key) for it, key in _places(arguments) if isinstance(it[key], str)]
        if texts and rng.random() < 0.05:
            holder, key = rng.choice(texts)
            text, start = holder[key], rng.randrange(len(holder[key]) + 1)
            own = text[start : start + rng.randint(1, 4)] or " "
            part = rng.choice([own, rng.choice(_TEXTS), rng.choice(self._tokens)])
            holder[key] = text[:start] + part * (STRETCHED_CHARACTERS // len(part)) + text[start:]
            self._run(name, arguments)

    def _run(self, name: str, arguments: list[Any]) -> None:
        signal.setitimer(signal.ITIMER_VIRTUAL, MAX_CPU_SECONDS)
        try:
            self._checks[name](*arguments)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def mutate(self, data: bytes, max_size: int, seed: int) -> bytes:
        rng = random.Random(seed)
        if data.startswith(b"[") and rng.random() < 0.9:
            name, *arguments = json.loads(data)
        else:
            name = rng.choice(list(self._examples))
            arguments = copy.deepcopy(rng.choice(self._examples[name]))
        donors = [it[key] for it, key in _places(rng.choice(self._examples[name]))]
        for _ in range(rng.randint(1, 3)):
            holder, key = rng.choice(list(_places(arguments)))
            edited = self._edited(holder[key], copy.deepcopy(rng.choice(donors)), rng)
            if holder is not arguments or type(edited) is type(holder[key]):
                holder[key] = edited
        mutated = json.dumps([name, *arguments]).encode()
        return mutated if len(mutated) <= max_size else data

    def _edited(self, value: Any, donor: Any, rng: random.Random) -> Any:
        token = rng.choice(rng.choice([self._tokens, _TEXTS]))
        other = rng.choice([donor, token, copy.deepcopy(rng.choice(_VALUES))])
        match value, rng.randrange(8):
            case _, 0:
                return other
            case str(), kind:
                start = rng.randrange(len(value) + 1)
                end = rng.randint(start, len(value)) if kind < 3 else start
                piece = (
                    donor[rng.randrange(len(donor) + 1) :]
                    if kind == 3 and isinstance(donor, str)
                    else token
                )
                return value[:start] + piece * (kind != 1) + value[end:]
            case list(), kind:
                at = rng.randrange(len(value) + 1)
                return [*value[:at], *([other] if kind > 2 else []), *value[at + (kind < 5) :]]
            case dict(), kind:
                gone = rng.choice([*value, ""]) if kind < 4 else None
                kept = {key: it for key, it in value.items() if key != gone}
                added = (
                    donor
                    if kind > 5 and isinstance(donor, dict)
                    else {token: value.get(gone, other)}
                )
                return kept | (added if kind > 1 else {})
            case int(), 1 | 2 | 3 | 4:
                return rng.randrange(1 << rng.randrange(1, 13))
        return other


def _places(holder: Any) -> Iterator[Place]:
    if isinstance(holder, list | dict):
        for key in range(len(holder)) if isinstance(holder, list) else holder:
            yield holder, key
            yield from _places(holder[key])


def _too_slow(*_: object) -> None:
    # No `except Exception` of the code under test may take it.
    raise TooSlow(f"one input took more than {MAX_CPU_SECONDS} s")


class TooSlow(BaseException):
    pass


def written(name: str, content: str) -> Path:
    """A file in the checks' own folder."""
    path = Path.home() / name
    path.write_text(content, encoding="utf-8")
    return path
