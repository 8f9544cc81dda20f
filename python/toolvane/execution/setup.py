"""A config as one executor uses it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self

from toolvane.execution import team
from toolvane.execution.config import Config, ConfigSource, load
from toolvane.execution.policy import untrusted


@dataclass(frozen=True)
class Setup:
    config: Config
    folder: Path
    """What its paths are relative to."""
    team_secrets: Callable[[], Iterable[str]] = field(compare=False)
    """Gives other callers' secrets, which are masked too."""
    user: str | None = None
    """Who is calling, for the audit log."""

    @classmethod
    def load(cls, source: ConfigSource) -> Self:
        config, folder = load(source)
        if isinstance(source, untrusted.Untrusted):
            config = untrusted.restrict(config, source)
        return cls(config, folder, partial(team.secrets, config, folder))

    @property
    def audit_log(self) -> Path | None:
        return self.config.audit_log and self.folder / self.config.audit_log.expanduser()
