"""Ask a hosted provider whether it accepts toolvane's definitions. Needs its SDK and your key.

    python examples/check_provider.py DIALECT MODEL [SPEC] [--strict] [--tools N]

It sends one short, paid request for each tool. No tool is ever called.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import toolvane as tv

PROMPT = "Reply with OK."

Send = Callable[[list[Any]], object]


def sender(dialect: str, model: str) -> tuple[Send, type[Exception]]:
    """How to send definitions with the provider's own SDK, and what it raises for a refusal."""
    messages: list[Any] = [{"role": "user", "content": PROMPT}]
    if dialect == "anthropic":
        import anthropic

        create = anthropic.Anthropic().messages.create
        return lambda tools: create(
            model=model, max_tokens=16, messages=messages, tools=tools
        ), anthropic.BadRequestError
    if dialect == "gemini":
        from google import genai

        google = genai.Client()
        return lambda tools: google.models.generate_content(
            model=model, contents=PROMPT, config={"tools": [{"function_declarations": tools}]}
        ), genai.errors.ClientError
    import openai

    client = openai.OpenAI()
    if dialect == "openai-responses":
        return lambda tools: client.responses.create(
            model=model, input=PROMPT, tools=tools
        ), openai.BadRequestError
    return lambda tools: client.chat.completions.create(
        model=model, messages=messages, tools=tools
    ), openai.BadRequestError


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "dialect", choices=["openai", "openai-responses", "anthropic", "gemini", "llama"]
    )
    parser.add_argument("model")
    parser.add_argument(
        "spec", nargs="?", type=Path, default=Path(__file__).parent / "specs/payments.json"
    )
    parser.add_argument("--strict", action="store_true")
    parser.add_argument("--tools", type=int, default=10, help="how many to try (default: 10)")
    arguments = parser.parse_args()

    send, refusal = sender(arguments.dialect, arguments.model)
    refused = 0
    for tool in tv.application(arguments.spec).tools[: arguments.tools]:
        try:
            send([tool.definition(arguments.dialect, strict=arguments.strict)])
        except refusal as error:
            refused += 1
            print(f"refused  {tool.id}: {error}")
        else:
            print(f"accepted {tool.id}")
    return 1 if refused else 0


if __name__ == "__main__":
    sys.exit(main())
