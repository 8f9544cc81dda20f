"""The list of commands, and how their errors become messages and exit codes."""

import shlex
from collections.abc import Sequence
from importlib import import_module
from typing import Literal

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

import toolvane as tv
from toolvane.cli import output
from toolvane.cli.advice import with_advice
from toolvane.cli.help import Formatter

# In the order of `--help`. Each is the function of that name in the module of that name.
COMMANDS = (
    "build",
    "add",
    "login",
    "logout",
    "search",
    "eval",
    "show",
    "call",
    "agent",
    "serve",
    "doctor",
    "trust",
    "info",
    "tools",
    "export",
    "remove",
    "merge",
    "verify",
    "convert",
    "validate",
    "lint",
    "diff",
)

HELP = """Turn API specs into tools that a language model can find and call.

For example:
  toolvane build specs/
  toolvane search "refund a charge"
  toolvane show payments/createRefund --dialect openai
  toolvane serve --http

Run `toolvane COMMAND --help` for a command's options.
"""


def run(tokens: list[str]) -> int:
    output.set_up()
    if tokens[:1] in (["help"], ["version"]):
        tokens = [*tokens[1:], f"--{tokens[0]}"]
    named = [name for name in tokens[:1] if name in COMMANDS]
    try:
        code: int = create_app(named or COMMANDS)(tokens)
    except CycloptsError as error:
        from toolvane._core import redact_urls
        from toolvane.text import encodable

        # It may quote an argument that is a URL with a key.
        output.error(redact_urls(encodable(_misuse(error, tokens))))
        output.remark(f"Run `{' '.join(['toolvane', *named])} --help` for usage.")
        return 2
    except UnicodeEncodeError as error:
        # Only a path can be bytes that are not text.
        if not any(error.object in token for token in tokens):
            raise
        output.error(f"the argument {error.object} is not valid UTF-8")
        return 2
    except tv.ToolvaneError as error:
        output.error(with_advice(error))
        return 2 if isinstance(error, tv.UsageError) else 1
    return code


def create_app(commands: Sequence[str] = COMMANDS) -> App:
    """The command line with these commands alone, since each takes time to import."""
    app = App(
        name="toolvane",
        help=HELP,
        # Markdown would slow help down, by loading a parser and a highlighter.
        help_format="plaintext",
        help_formatter=Formatter(),
        version=lambda: f"toolvane {tv.__version__}",
        version_flags=["--version", "-V"],
        default_parameter=Parameter(negative=()),
        console=output.stdout,
        error_console=output.stderr,
        print_error=False,
        exit_on_error=False,
        suppress_keyboard_interrupt=False,
        result_action="return_int_as_exit_code_else_zero",
    )
    for position, name in enumerate(commands):
        module = import_module(f"toolvane.cli.commands.{name}")
        app.command(getattr(module, name), sort_key=position)
    app.command(completion, sort_key=len(commands))
    return app


def completion(shell: Literal["bash", "zsh", "fish", "powershell"], /) -> None:
    """Print the script that completes commands and options in a shell.

    For example, in ~/.bashrc:
      eval "$(toolvane completion bash)"

    Parameters
    ----------
    shell
        The shell to write it for.
    """
    print(create_app().generate_completion(shell=shell))


def _misuse(error: CycloptsError, tokens: list[str]) -> str:
    if isinstance(error, UnusedCliTokensError):
        return f"Too many arguments: {shlex.join(error.unused_tokens or ())}"
    if tokens[0].startswith("-") and (command := next((t for t in tokens if t in COMMANDS), None)):
        return f"The command goes before its options: toolvane {command} {tokens[0]} ..."
    return str(error)
