"""What one caller may call: the executor's policy, narrowed if the caller is anonymous."""

from toolvane.execution import Executor, Permission
from toolvane.execution.introspection import privilege_used
from toolvane.schema import Tool


class Access:
    """One caller's permissions.

    Args:
        anonymous: Anybody may be calling, so no call may use credentials or a local program.
        token_advice: A sentence on how to set up a token, which such a refusal ends with.
        can_ask: Whether there is a user to ask. If not, what needs approval is denied.
    """

    def __init__(
        self,
        executor: Executor,
        *,
        anonymous: bool = False,
        token_advice: str = "",
        can_ask: bool = True,
    ) -> None:
        self.executor = executor
        self.anonymous = anonymous
        self.can_ask = can_ask
        self._token_advice = token_advice

    @property
    def servers(self) -> tuple[str, ...]:
        """The ids of the configured servers. No other server's tools can be called."""
        return self.executor.servers

    def permission(self, tool: Tool) -> Permission:
        """Whether a call would be made, need approval or be refused, and why."""
        permission = self.executor.permission(tool)
        reason = permission.verdict != "deny" and self.token_refusal(tool)
        if not reason and permission.verdict == "ask" and not self.can_ask:
            reason = f"this client cannot ask the user for approval: {permission.reason}"
        return Permission("deny", reason) if reason else permission

    def is_blocked(self, tool: Tool) -> bool:
        """Whether its server is configured, and the tool is denied all the same."""
        return tool.server in self.servers and self.permission(tool).verdict == "deny"

    def token_refusal(self, tool: Tool) -> str | None:
        """Why only an authenticated caller may call the tool, if this caller is not one."""
        if not self.anonymous or tool.server not in self.servers:
            return None
        if (privilege := privilege_used(self.executor, tool)) is None:
            return None
        reason = f"it {privilege}, and this server has no token to tell who is calling"
        return f"{reason}. {self._token_advice}" if self._token_advice else reason
