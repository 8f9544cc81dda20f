"""A model behind the client of an official SDK."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from toolvane.agent.driving import Steps, wait
from toolvane.agent.events import Message, Usage
from toolvane.agent.providers import provider
from toolvane.agent.providers.base import plain, sendable
from toolvane.agent.turns import Turn
from toolvane.errors import ProviderError, UsageError

# By the package of a client's class. The first dialect is the default.
_DIALECTS = {
    "openai": ("openai", "chatgpt", "llama", "openai-responses"),
    "anthropic": ("anthropic", "claude"),
    "google": ("gemini",),
}
_BYTES_A_TOKEN = 4


class Model:
    def __init__(
        self, client: Any, name: str, dialect: str | None, options: Mapping[str, Any]
    ) -> None:
        own = next((cls for cls in type(client).__mro__ if _package(cls) in _DIALECTS), None)
        if own is None:
            raise UsageError(
                f"expected a client of openai, anthropic or google-genai, not {client!r:.80}"
            )
        spoken = _DIALECTS[_package(own)]
        self.dialect = dialect or spoken[0]
        if self.dialect not in spoken:
            raise UsageError(f"{own.__name__} speaks {', '.join(spoken)}, not {dialect!r}")
        if options.get("stream"):
            raise UsageError("an agent reads whole replies: leave `stream` out of its options")
        self.provider = provider(self.dialect)
        self.is_async = own.__name__.startswith("Async")
        self._client = client
        self._name = name
        self._options = dict(options)

    def ask(self, system: str, messages: list[Message], definitions: list[Any]) -> Steps[Turn]:
        """Raises `ProviderError` once the client's own retries are spent."""
        options = dict(self._options)
        # The caller may have added the provider's own tools, such as its web search.
        tools = [*self.provider.tools(definitions), *options.pop("tools", ())]
        request = self.provider.request(sendable(system), sendable(messages), tools, options)
        send = partial(self.provider.endpoint(self._client), model=self._name, **request)
        try:
            reply = yield from wait(send, send if self.is_async else None)
        except Exception as error:  # The SDKs and their HTTP clients share no base class.
            cause = f" ({error.__cause__})" if str(error.__cause__ or "") else ""
            raise ProviderError(f"the request to {self._name} failed: {error}{cause}") from error
        try:
            turn = self.provider.turn(plain(reply))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise ProviderError(
                f"{self._name} gave no reply in the {self.dialect} format: {reply!r:.600}"
            ) from error
        if turn.usage is None:
            guess = Usage(_tokens(request), _tokens(turn.messages), estimated=True)
            return replace(turn, usage=guess)
        return turn


def _package(cls: type) -> str:
    return cls.__module__.partition(".")[0]


def _tokens(value: object) -> int:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return len(text.encode(errors="replace")) // _BYTES_A_TOKEN
