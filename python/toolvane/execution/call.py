"""What the steps of one call share."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

from toolvane.errors import ConfigError
from toolvane.execution.config import ServerConfig
from toolvane.execution.secret import Secret
from toolvane.execution.waiting import Waiter
from toolvane.masking import MASK, Mask, secrets_in
from toolvane.schema import Tool

before_change: ContextVar[Callable[[], None]] = ContextVar("before_change", default=lambda: None)
"""Called at the last moment at which a call that changes things can be dropped without effect."""


@dataclass(frozen=True)
class Call:
    tool: Tool
    server: ServerConfig
    waiter: Waiter
    mask: Mask
    dry_run: bool
    notes: list[str] = field(default_factory=list)
    """What the result should say besides its body."""

    async def reveal(self, value: str | Secret | None) -> str:
        """The text of a configured value. A credential is masked from here on."""
        if not isinstance(value, Secret):
            return value or ""
        if problem := value.missing:
            raise ConfigError(problem)
        if value.provider is None:
            text = value.peek()
        elif self.dry_run:
            text = MASK
        elif (given := await self.waiter.user(value.provider)) is None:
            raise ConfigError("a function that should give a secret returned None")
        else:
            text = str(given).strip()
        if value.confidential:
            self.mask.add(text, name=value.name)
        else:
            self.mask.add(*secrets_in("", text))
        return text
