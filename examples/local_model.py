"""The model that the examples talk to: any OpenAI-compatible server on this machine."""

import argparse

from openai import OpenAI


def connect() -> tuple[OpenAI, str, dict[str, str]]:
    """Return the client, the model's name and the agent's options, from the command line."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--base-url", default="http://127.0.0.1:11434/v1", help="default: Ollama's")
    parser.add_argument("--model", default="qwen3")
    parser.add_argument("--protocol", choices=["native", "tags"], default="native")
    given = parser.parse_args()
    # The `llama` dialect keeps to the schema keywords that Ollama and llama.cpp understand.
    options = {"protocol": given.protocol, "dialect": "llama"}
    return OpenAI(base_url=given.base_url, api_key="none"), given.model, options
