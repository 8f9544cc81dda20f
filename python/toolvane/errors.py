"""Every exception that toolvane raises. Each message names its cause and reads on its own."""

from collections.abc import Iterable
from typing import Any

from toolvane.problems import Problem

# Feedback goes into a prompt, so it is bounded whatever the arguments were.
_PROBLEMS_TOLD = 50
_POINTER_CHARS = 300


class ToolvaneError(Exception):
    """The base of all of toolvane's errors."""

    _code = ""
    """Names the cause, where the command line has advice for it."""


class UsageError(ToolvaneError, ValueError):
    """An argument can never be right, such as an unknown dialect or an empty request."""


class SourceError(ToolvaneError):
    """A source is missing or unreadable, or two sources claim the same id."""


class SpecError(ToolvaneError):
    """The input is unparsable or is not an API description."""


class OutputError(ToolvaneError):
    """A result cannot be written where it was asked for."""


class CatalogError(ToolvaneError):
    """A catalog is missing or damaged, or cannot be written."""


class ClusterError(ToolvaneError):
    """Ray is missing or out of reach, or one of its workers cannot do its part."""


class UnknownToolError(ToolvaneError, LookupError):
    """No tool has this id."""


class LimitError(ToolvaneError):
    """Tool definitions cannot be made to fit a budget or a provider's limit."""


class ModelError(ToolvaneError):
    """The embedding model that was asked for cannot be loaded."""


class ConfigError(ToolvaneError):
    """A config is unreadable, has a mistake, or names a variable that is not set."""


class PolicyError(ToolvaneError):
    """A call was refused: by the config, by the user, or for the address that it would go to."""


class CallError(ToolvaneError):
    """A call failed. `status` is that of its HTTP reply, if one came."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class ProviderError(ToolvaneError):
    """A request to a language model failed."""

    run: Any = None
    """The `Run` that it ended, with the transcript so far."""


class ArgumentsError(ToolvaneError, ValueError):
    """A tool's arguments are wrong. The message is feedback to hand to the model as it is."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        count = len(self.problems)
        lines = [f"The arguments have {count} problem{'s' * (count != 1)}. Correct and try again."]
        for problem in self.problems[:_PROBLEMS_TOLD]:
            place = problem.pointer or "the arguments"
            if not place.isprintable() or len(place) > _POINTER_CHARS:
                place = repr(place[:_POINTER_CHARS])
            lines.append(f"- {place}: {problem.message}")
        if count > _PROBLEMS_TOLD:
            lines.append(f"- and {count - _PROBLEMS_TOLD} more")
        return "\n".join(lines)
