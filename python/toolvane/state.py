"""Where toolvane keeps what belongs to one user: tokens, and the files that they trust."""

from pathlib import Path

import platformdirs


def folder() -> Path:
    """`$XDG_STATE_HOME/toolvane` on Linux. It is made on first use, for the user alone.

    Raises:
        OSError: It cannot be made.
    """
    path = platformdirs.user_state_path("toolvane", appauthor=False)
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path
