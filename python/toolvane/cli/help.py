"""How `--help` looks: two plain columns, wrapped to the terminal."""

import re
from typing import TYPE_CHECKING, Any

from rich.console import Console, ConsoleOptions
from rich.text import Text

from toolvane.cli import output

if TYPE_CHECKING:
    from cyclopts.help import HelpEntry, HelpPanel

# Where a docstring's paragraph was wrapped. The examples are indented, and so keep their lines.
_WRAP = re.compile(r"(?<=\S)\n(?=\S)")


class Formatter:
    def __call__(self, console: Console, options: ConsoleOptions, panel: "HelpPanel") -> None:
        # Every command has a formatter, and few runs print help.
        from rich.padding import Padding
        from rich.table import Column, Table

        if not panel.entries:
            return
        rows = Table.grid(Column(style="cyan", no_wrap=True), Column(), padding=(0, 2))
        for entry in panel.entries:
            rows.add_row(" ".join(entry.display_labels_with_metavar), _explain(entry))
        listing = Padding.indent(rows, 2)
        output.show(Text(f"{panel.title}:", "bold"), listing, "")

    def render_usage(self, console: Console, options: ConsoleOptions, usage: Any) -> None:
        output.show(Text.assemble(("Usage: ", "bold"), str(usage).strip()), "")

    def render_description(self, console: Console, options: ConsoleOptions, words: Any) -> None:
        output.show(_unwrapped(words), "")


def _explain(entry: "HelpEntry") -> Text:
    facts = {
        "one of": ", ".join(entry.choices or ()),
        "env": ", ".join(entry.env_var or ()),
        "default": entry.default,
    }
    notes = [f" [{label}: {value}]" for label, value in facts.items() if value]
    notes += [" [required]"] * entry.required
    return Text.assemble(_unwrapped(entry.description), ("".join(notes), "dim"))


def _unwrapped(words: Any) -> str:
    return _WRAP.sub(" ", str(words.primary_renderable)).strip()
