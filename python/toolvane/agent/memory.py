"""What a conversation has found: as data to save, and as read back from a transcript."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from toolvane import exact_json
from toolvane.errors import UsageError
from toolvane.knowledge.prompting import without_context

_FORMAT = 1


class Loaded(NamedTuple):
    """A found tool that has a definition of its own."""

    id: str
    name: str
    strict: bool


@dataclass(frozen=True, slots=True)
class Memory:
    found: list[str] = field(default_factory=list)
    """The ids that the model was told of."""
    loaded: list[Loaded] = field(default_factory=list)
    by_recency: list[str] = field(default_factory=list)
    """The ids of the loaded tools, the last to be evicted first."""
    results_key: str = ""
    """What its handles belong to."""

    def to_json(self) -> dict[str, Any]:
        loaded = [{"id": id, "name": name, "strict": strict} for id, name, strict in self.loaded]
        tools = {"found": self.found, "loaded": loaded, "recent": self.by_recency}
        return {"format": _FORMAT, **tools, "results": self.results_key}

    @classmethod
    def from_json(cls, state: Any) -> Self:
        match state:
            case {"format": int(format)} if format > _FORMAT:
                raise UsageError("`state` was saved by a later release of toolvane")
            case {"format": 1, "found": list(found), "loaded": list(rows), "recent": list(recent)}:
                loaded = [it for row in rows if (it := _loaded(row))]
                if len(loaded) == len(rows) and all(isinstance(id, str) for id in found + recent):
                    return cls(found, loaded, recent, str(state.get("results") or ""))
        raise UsageError(f"`state` should be the `state` of a toolbox, not {state!r:.80}")


def searches_in(transcript: Any) -> Iterator[list[str]]:
    """The ids that each search gave, from messages in any format.

    A tool's result could imitate a search's. That would name tools, and allow none.
    """
    if isinstance(transcript, Mapping | list):
        for part in transcript.values() if isinstance(transcript, Mapping) else transcript:
            yield from searches_in(part)
    elif isinstance(transcript, str):
        for line in transcript.split("\n"):
            if line.startswith('{"tools":[{'):
                yield _ids(line)


def first_task(history: Iterable[Any]) -> str:
    """The user's first words, without the passages that were put before them."""
    for message in history:
        if isinstance(message, Mapping) and message.get("role") == "user":
            content = message.get("content") or message.get("parts") or ""
            parts = [{"text": content}] if isinstance(content, str) else content
            text = "".join(it.get("text") or "" for it in parts if isinstance(it, Mapping))
            if task := without_context(text).strip():
                return task
    return ""


def _ids(reply: str) -> list[str]:
    try:
        rows = exact_json.loads(reply)["tools"]
        return [row["id"] for row in rows if isinstance(row["id"], str)]
    except (ValueError, LookupError, TypeError):
        return []


def _loaded(row: Any) -> Loaded | None:
    match row:
        case {"id": str(id), "name": str(name), "strict": bool(strict)}:
            return Loaded(id, name, strict)
    return None
