import os
import sys
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter
from rich.text import Text

import toolvane as tv
from toolvane import exact_json
from toolvane.cli import output
from toolvane.cli.options import (
    DEFAULT_CATALOG,
    CatalogPath,
    ConfigPath,
    Count,
    Json,
    config_or_default,
)
from toolvane.extras import require

if TYPE_CHECKING:
    from toolvane.agent import Event, Run

_PREVIEW_CHARS = 200
_STOPPED = {
    "max_steps": "it reached --max-steps",
    "max_total_tokens": "it reached --max-total-tokens",
    "truncated": "the model's reply was cut off",
    "refused": "the model or its provider refused",
}


def agent(
    words: Annotated[list[str], Parameter(name="TASK")],
    /,
    *,
    base_url: Annotated[str, Parameter(metavar="URL")],
    model: str,
    protocol: Literal["native", "tags"] = "native",
    dialect: Literal["openai", "openai-responses", "llama", "anthropic", "gemini"] | None = None,
    offer: Literal["on-demand", "load", "retrieve", "all"] = "on-demand",
    catalog: CatalogPath = DEFAULT_CATALOG,
    config: ConfigPath = None,
    knowledge: list[Path] | None = None,
    max_steps: Count = 20,
    max_total_tokens: Count | None = None,
    json: Json = False,
) -> int:
    """Let a model work on a task with the catalog's tools.

    It asks you before any change that toolvane.toml does not allow. The key, if the server needs
    one, is read from OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY.

    For example:
      toolvane agent "close issue 7" --base-url http://127.0.0.1:11434/v1 --model qwen3 \\
        --dialect llama

    Parameters
    ----------
    words
        What to do, in your own words.
    base_url
        The address of the model's API.
    model
        The model's name.
    protocol
        `tags` is for models without function calling.
    dialect
        The API that the server speaks: llama for Ollama and llama.cpp. By default
        openai-responses at OpenAI's own address, and otherwise openai.
    offer
        Let the model search, also load what it finds as definitions, search once for the task,
        or put all tools in the prompt.
    knowledge
        A text or Markdown file, or a folder of them, whose best passages join the task.
    max_steps
        The most replies of the model.
    max_total_tokens
        Stop once this many tokens are used.
    """
    runner: tv.Agent[None] = tv.Agent(
        _client(dialect, base_url),
        model,
        tv.Catalog.open(catalog),
        protocol=protocol,
        dialect=dialect,
        offer=offer,
        config=config_or_default(config),
        approve=_approve,
        knowledge=tv.Knowledge(knowledge) if knowledge else None,
        max_steps=max_steps,
        max_total_tokens=max_total_tokens,
    )
    with runner:
        try:
            for event in runner.stream(" ".join(words)):
                _show(event)
        except tv.ProviderError as error:
            if json:
                _show_json(error.run)
            raise
    assert isinstance(event, tv.Run)
    return _report(event, json)


def _client(dialect: str | None, base_url: str) -> Any:
    from toolvane.execution.config import address

    extra = dialect if dialect in ("anthropic", "gemini") else "openai"
    try:
        base_url = address(base_url)
    except ValueError as error:
        raise tv.UsageError(f"--base-url: {error}") from None
    with require(extra, tv.ProviderError):
        sdk = import_module("google.genai" if extra == "gemini" else extra)
    # A local server needs no key, but the SDKs insist on one.
    key = os.environ.get(f"{extra.upper()}_API_KEY") or "none"
    if extra == "gemini":
        http = {"base_url": base_url, "retry_options": {"attempts": 3}}
        return sdk.Client(api_key=key, vertexai=False, http_options=http)
    return sdk.Client(api_key=key, base_url=base_url)


def _approve(tool: "tv.Tool", arguments: dict[str, Any]) -> bool:
    from toolvane.execution.policy.approval import shown_arguments, shown_summary, visible

    lines = [shown_summary(tool.summary)] if tool.summary else []
    lines.append(shown_arguments(tool.id, arguments))
    output.stderr.print(output.paragraphs("\n".join(lines)), soft_wrap=True)
    question = output.text(f"Allow {visible(tool.id)} with these arguments? [y/N] ", "bold yellow")
    output.stderr.print(question, end="", soft_wrap=True)
    answer = sys.stdin.readline()
    if not (answer and sys.stdin.isatty()):
        output.stderr.print()
    return answer.strip().lower() in ("y", "yes")


def _show(event: "Event") -> None:
    from toolvane.agent import Called, Calling, Corrected, Replied, Retrieved, Searched

    match event:
        case Retrieved(passages):
            _line("read", "blue", ", ".join(f"{it.source}:{it.line}" for it in passages))
        case Replied(step, text, usage, final):
            output.remark(f"step {step}: {usage.input:,} tokens in, {usage.output:,} out")
            if text and not final:
                output.stderr.print(output.paragraphs(text), soft_wrap=True)
        case Searched(query, server, tools):
            _line("search", "blue", _preview(f"{query} ({server})" if server else query))
            _line("found", "blue", ", ".join(tool.id for tool in tools) or "nothing")
        case Calling(tool, arguments):
            _line("call", "cyan", f"{tool.id} {_preview(exact_json.dumps(arguments))}")
        case Called(_, _, result):
            label, colour = ("ok", "green") if result.ok else ("failed", "red")
            _line(label, colour, _preview(result.text))
        case Corrected(feedback):
            _line("retry", "yellow", _preview(feedback))


def _line(label: str, colour: str, text: str) -> None:
    line = Text.assemble((f"  {label:<7}", f"bold {colour}"), output.text(text))
    output.stderr.print(line, soft_wrap=True)


def _preview(text: str) -> str:
    return text if len(text) <= _PREVIEW_CHARS else text[:_PREVIEW_CHARS] + "…"


def _show_json(run: "Run[Any] | None") -> None:
    # `output.show_json` would round the long decimals in the model's calls.
    output.show_json_text(exact_json.dumps(run and asdict(run), indent=True))


def _report(run: "Run[None]", json: bool) -> int:
    if json:
        _show_json(run)
    elif run.text:
        output.show(output.paragraphs(run.text))
    about = "about " * run.usage.estimated
    output.remark(f"{output.count(run.steps, 'step')}, {about}{run.usage.total:,} tokens")
    if run.reason != "done":
        output.error(f"the run stopped early ({run.reason}): {_STOPPED[run.reason]}")
    return 0 if run.reason == "done" else 1
