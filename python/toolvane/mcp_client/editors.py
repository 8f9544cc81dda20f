"""What editors add to an MCP entry: their own variables, `~`, and a file of settings."""

import io
import os
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from toolvane.errors import ConfigError
from toolvane.text import decode

_VARIABLE = re.compile(r"\$\{(?:env:)?([^}:]+(?::(?!-)[^}]*)?)(?::-([^}]*))?\}")
"""`${NAME}`, `${env:NAME}` or `${NAME:-default}`. Its groups are the name and the default."""

_MAX_ENV_FILE_BYTES = 1 << 20
# The folders of a project in which editors keep their `mcp.json`.
_SETTINGS_FOLDERS = (".vscode", ".cursor", ".roo", ".gemini", ".amazonq", ".trae", ".kilocode")
_ONLY_IN_EDITORS = ("input:", "command:", "config:")


def workspace(folder: Path) -> Path:
    """The project that a config in `folder` belongs to."""
    if folder.parts[-2:] == (".kiro", "settings"):
        return folder.parent.parent
    return folder.parent if folder.name in _SETTINGS_FOLDERS else folder


def fill(text: str, folder: Path) -> str:
    """`text` with the values of its variables, for a config in `folder`."""

    def value(found: re.Match[str]) -> str:
        name = found[1]
        own = None if found[0].startswith("${env:") else _editor_variable(name, folder)
        if (given := own or os.environ.get(name) or found[2]) is not None:
            return given
        if name.startswith(_ONLY_IN_EDITORS):
            raise ConfigError(f"only an editor can fill in {found[0]}: write ${{env:NAME}} instead")
        raise ConfigError(f"the environment variable {name} is not set")

    return replace_variables(text, value)


def variables(text: str) -> list[re.Match[str]]:
    return list(_VARIABLE.finditer(text, 0, _closed(text)))


def replace_variables(text: str, value: Callable[[re.Match[str]], str]) -> str:
    end = _closed(text)
    return _VARIABLE.sub(value, text[:end]) + text[end:]


def _closed(text: str) -> int:
    """Where the last variable can end. Each `${` after that would be read to the text's end."""
    return text.rfind("}") + 1


def at_home(text: str) -> str:
    """`text` with the home folder for a leading `~`."""
    return f"{Path.home()}{text[1:]}" if text[:2] in ("~", "~/", "~\\") else text


def env_file(written: object, folder: Path) -> dict[str, str]:
    """The variables that an entry's `envFile` sets. Their values are taken as they are."""
    if not written:
        return {}
    if not isinstance(written, str):
        raise ConfigError("`envFile` should hold text")
    path = workspace(folder) / at_home(fill(written, folder))
    try:
        if not path.is_file() or path.stat().st_size > _MAX_ENV_FILE_BYTES:
            raise ConfigError(f"its `envFile` {path} is missing, or is no file of at most 1 MiB")
        text = decode(path.read_bytes())
    except OSError as error:
        raise ConfigError(f"its `envFile` {path} cannot be read: {error.strerror}") from None
    if text is None:
        raise ConfigError(f"its `envFile` {path} is not text")
    return dict(_parse_env(text))


@lru_cache(maxsize=64)
def _parse_env(text: str) -> dict[str, str]:
    from dotenv import dotenv_values

    values = dotenv_values(stream=io.StringIO(text, newline=None), interpolate=False)
    return {name: value for name, value in values.items() if value is not None}


def _editor_variable(name: str, folder: Path) -> str | None:
    root = workspace(folder).absolute()
    match name.partition(":")[0]:
        case "workspaceFolder" if ":" in name:
            # In a workspace of several folders, only this one's place is known.
            return str(root) if name == f"workspaceFolder:{root.name}" else None
        case "workspaceFolder" | "workspaceRoot" | "workspacePath" | "cwd":
            return str(root)
        case "workspaceFolderBasename" | "workspaceRootFolderName":
            return root.name
        case "userHome":
            return str(Path.home())
        case "pathSeparator" | "/":
            return os.sep
    return None
