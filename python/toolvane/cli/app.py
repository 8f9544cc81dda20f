"""The list of commands, and how their errors become messages and exit codes."""

from importlib import import_module

from cyclopts import App, CycloptsError, Parameter

import toolvane as tv
from toolvane.cli import output

# In the order of `--help`. Each is the function of that name in the module of that name.
COMMANDS = (
    "build",
    "search",
    "show",
    "call",
    "agent",
    "serve",
    "doctor",
    "info",
    "tools",
    "remove",
    "merge",
    "verify",
    "convert",
    "validate",
)

HELP = """Turn API specs into tools that a language model can find and call.

For example:
  toolvane build specs/
  toolvane search "refund a charge"
  toolvane show payments/createRefund --dialect openai
"""


def run(tokens: list[str]) -> int:
    output.set_up()
    named = [name for name in tokens[:1] if name in COMMANDS]
    try:
        code: int = _app(named or list(COMMANDS))(tokens)
    except CycloptsError as error:
        output.error(str(error))
        output.remark(f"Run `{' '.join(['toolvane', *named])} --help` for usage.")
        return 2
    except BrokenPipeError:
        raise
    except (tv.ToolvaneError, OSError) as error:
        output.error(str(error))
        return 2 if isinstance(error, tv.UsageError) else 1
    return code


def _app(commands: list[str]) -> App:
    app = App(
        name="toolvane",
        help=HELP,
        # Markdown would slow help down, by loading a parser and a highlighter.
        help_format="plaintext",
        version=lambda: f"toolvane {tv.__version__}",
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
    return app
