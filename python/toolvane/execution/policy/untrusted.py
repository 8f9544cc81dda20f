"""A config that may be a stranger's: it starts nothing, uses no secret and writes no file."""

from dataclasses import dataclass
from pathlib import Path

from toolvane.execution.config import Config, ServerConfig

# The keys that reach no secret and no program. A new key needs trust until it is listed here.
_HARMLESS = {
    *("base_url", "allow", "deny", "ask", "read_only", "multi_segment", "trust_hints"),
    *("timeout", "retries", "max_bytes", "max_chars"),
}
_HARMLESS_WITHOUT_SECRETS = {"headers", "fixed"}


@dataclass(frozen=True)
class Untrusted:
    """The path of such a config."""

    path: Path
    advice: str
    """How the user can come to trust it."""

    def __fspath__(self) -> str:
        return str(self.path)


class UntrustedServer(ServerConfig):
    """What is left of one of its tables."""

    refusal: str
    closed: bool
    """Whether something was taken out, without which no call should be made."""


def restrict(config: Config, source: Untrusted) -> Config:
    """`config` without all that needs trust."""
    # Calls that should be logged are refused rather than made without a trace.
    wants_more = bool(config.model_fields_set - {"servers"})
    act = "write an audit log" if config.audit_log else "start a program or use a secret"
    refusal = f"{source.path} is not trusted to {act}: {source.advice}"

    def restricted(server: ServerConfig) -> UntrustedServer:
        has_secrets = any(server.secrets())
        allowed = _HARMLESS if has_secrets else _HARMLESS | _HARMLESS_WITHOUT_SECRETS
        kept = {key: getattr(server, key) for key in server.model_fields_set & allowed}
        closed = wants_more or has_secrets or len(kept) < len(server.model_fields_set)
        return UntrustedServer.model_construct(**kept, refusal=refusal, closed=closed)

    return Config.model_construct(servers={id: restricted(it) for id, it in config.servers.items()})


def refusal(server: ServerConfig | None, *, is_mcp: bool) -> str | None:
    """Why the server cannot be used for want of trust, if that is so."""
    if isinstance(server, UntrustedServer) and (server.closed or is_mcp):
        return server.refusal
    return None
