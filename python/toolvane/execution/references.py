"""Arguments that hold the content of earlier results.

The content is sent. The audit log and whoever approves the call get a label in its place, which
says where it came from and how large it is.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from toolvane.errors import ToolvaneError

Place = tuple[str | int, ...]


class Prepared(dict[str, Any]):
    """A model's arguments, with the content that they referred to put in."""

    def __init__(
        self,
        arguments: Mapping[str, Any],
        labels: Mapping[Place, Mapping[str, Any]] | None = None,
        refusal: ToolvaneError | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        super().__init__(arguments)
        self.labels = labels or {}
        self.notes = notes
        """What the call's result should say about the content."""
        self.refusal = refusal
        """Why the call cannot be made. The executor raises it, so that it is masked and audited."""


def labelled(given: Any, arguments: Any = None) -> Any:
    """`given` with its labels in place of its content. `arguments` is a completed copy to use."""
    shown = given if arguments is None else arguments
    if isinstance(given, Prepared):
        for place, label in given.labels.items():
            shown = replaced(shown, place, dict(label))
    return shown


def replaced(tree: Any, place: Place, value: Any) -> Any:
    """`tree` with `value` at `place`, if it has that place. Only the path to it is copied."""
    if not place:
        return value
    step, rest = place[0], place[1:]
    if isinstance(tree, Mapping) and step in tree:
        return {**tree, step: replaced(tree[step], rest, value)}
    if isinstance(tree, list) and isinstance(step, int) and step < len(tree):
        return [*tree[:step], replaced(tree[step], rest, value), *tree[step + 1 :]]
    return tree
