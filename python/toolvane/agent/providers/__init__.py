"""The providers' wire formats, by dialect."""

from toolvane.agent.providers.anthropic import Anthropic
from toolvane.agent.providers.base import Provider
from toolvane.agent.providers.chat import Chat
from toolvane.agent.providers.gemini import Gemini
from toolvane.agent.providers.responses import Responses
from toolvane.errors import UsageError

__all__ = ["PROVIDERS", "Provider", "provider"]

# An SDK's first dialect is its default, except at OpenAI's own address.
PROVIDERS: dict[str, Provider] = {
    "openai": Chat(),
    "chatgpt": Chat(),
    "llama": Chat(),
    "openai-responses": Responses(),
    "anthropic": Anthropic(),
    "claude": Anthropic(),
    "gemini": Gemini(),
}


def provider(dialect: str) -> Provider:
    if dialect not in PROVIDERS:
        raise UsageError(f"no model speaks {dialect!r}; use one of {', '.join(PROVIDERS)}")
    return PROVIDERS[dialect]
