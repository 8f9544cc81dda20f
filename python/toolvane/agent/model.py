"""A model behind the client of an official SDK."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

from toolvane.agent.events import Message, Usage
from toolvane.agent.providers import PROVIDERS
from toolvane.agent.providers.base import to_json, without_surrogates
from toolvane.agent.turns import Turn
from toolvane.discovery.steps import Steps, wait
from toolvane.errors import ProviderError, UsageError

_BYTES_PER_TOKEN = 4
# Keywords of the SDKs that the loop would overrule or cannot work with.
_RESERVED = {
    **dict.fromkeys(["system", "instructions", "system_instruction"], "use `instructions=`"),
    **dict.fromkeys(["messages", "input", "contents"], "give a run its `history=`"),
    **dict.fromkeys(["stream", "background"], "an agent waits for whole replies"),
    "model": "it is the agent's second argument",
}


class Model:
    def __init__(
        self, client: Any, name: str, dialect: str | None, options: Mapping[str, Any]
    ) -> None:
        packages = {it.package for it in PROVIDERS.values()}
        own = next((cls for cls in type(client).__mro__ if _package(cls) in packages), object)
        dialects = [known for known, it in PROVIDERS.items() if it.package == _package(own)]
        if not dialects:
            raise UsageError(
                f"expected a client of openai, anthropic or google-genai, not {client!r:.80}"
            )
        is_at_openai = _package(own) == "openai" and _is_at_openai(client)
        self.dialect = dialect or ("openai-responses" if is_at_openai else dialects[0])
        if self.dialect not in dialects:
            raise UsageError(f"{own.__name__} speaks {', '.join(dialects)}, not {dialect!r}")
        self.provider = PROVIDERS[self.dialect]
        self.is_async = own.__name__.startswith("Async")
        self._client = client
        self._name = name
        self._options = _checked(options)

    def complete(
        self, system: str, messages: list[Message], definitions: list[Any], *, loads: bool
    ) -> Steps[Turn]:
        """Raises `ProviderError` once the client's own retries are exhausted.

        Args:
            loads: Searches are answered with definitions in the provider's own form.
        """
        options = self.provider.defaults(self._client, self._options, loads=loads)
        # The caller may have added the provider's own tools, such as its web search.
        tools = [*self.provider.tools(definitions, loads=loads), *options.pop("tools", ())]
        request = self.provider.request(
            without_surrogates(system), without_surrogates(messages), tools, options
        )
        try:
            client = self.provider.client_for(self._client, request)
            endpoint = attrgetter(self.provider.endpoint)(client)
            send = partial(endpoint, model=self._name, **request)
            reply = yield from wait(send, send if self.is_async else None)
        except Exception as error:  # The SDKs and their HTTP clients share no base class.
            raise self._failed(error) from error
        turn = self._read(reply)
        if turn.usage is None:
            guess = Usage(
                _estimate_tokens(request), _estimate_tokens(turn.messages), estimated=True
            )
            return replace(turn, usage=guess)
        return turn

    def _read(self, reply: Any) -> Turn:
        try:
            data = to_json(reply)
            if failure := data.get("error"):
                raise ProviderError(failure["message"] if isinstance(failure, dict) else failure)
            return self.provider.turn(data)
        except ProviderError as error:
            raise self._failed(error) from None
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            given = reply.http_response.text if hasattr(reply, "http_response") else reply
            raise ProviderError(
                f"{self._name} gave no reply in the {self.dialect} format: {given!r:.600}"
            ) from error

    def _failed(self, error: Exception) -> ProviderError:
        cause = f" ({error.__cause__})" if str(error.__cause__ or "") else ""
        return ProviderError(f"the request to {self._name} failed: {error}{cause}")


def _is_at_openai(client: Any) -> bool:
    """Its current models refuse tools in Chat Completions. Other servers may lack Responses."""
    host = getattr(getattr(client, "base_url", None), "host", "")
    return f".{host}".endswith(".api.openai.com")


def _checked(options: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(options, Mapping):
        raise UsageError(f"`request` should be a dict, not a {type(options).__name__}")
    for name, advice in _RESERVED.items():
        if options.get(name):
            raise UsageError(f"leave `{name}` out of `request`: {advice}")
    return dict(options)


def _package(cls: type) -> str:
    return cls.__module__.partition(".")[0]


def _estimate_tokens(value: object) -> int:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return len(text.encode(errors="replace")) // _BYTES_PER_TOKEN
