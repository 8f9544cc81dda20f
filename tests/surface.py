"""List the public surface. Run this to write `surface.txt` again."""

import ast
import asyncio
import inspect
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import is_typeddict

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from numpy.typing import ArrayLike

import toolvane as tv
import toolvane.agent
import toolvane.openapi
from toolvane.cli.app import create_app
from toolvane.execution.config import SECRET_SOURCES, Auth, Config, Group, Oidc, ServerConfig, User
from toolvane.schema import DIALECTS

LISTING = Path(__file__).with_name("surface.txt")
EXAMPLE_SPECS = Path(__file__).parents[1] / "examples/specs"

# Users get the instances of every other class from toolvane.
CONSTRUCTED = {
    *("Agent", "ArgumentsError", "Executor", "Inline", "Knowledge", "OnnxEmbedder"),
    *("OpenAIEmbedder", "Request", "Toolbox", "Toolset"),
}
PROTOCOLS = {"__aenter__", "__call__", "__contains__", "__enter__", "__iter__", "__len__"}
FRAMEWORKS = ["langchain", "openai_agents", "pydantic_ai"]
UNDOCUMENTED_ROUTES = ["/", "/openapi.json"]


def short(annotation):
    if annotation is ArrayLike:
        return "ArrayLike"
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    text = re.sub(r"\*<class '(.*?)'>", r"Unpack[\1]", text)
    return re.sub(r"\b(?:[a-z_]\w*\.)+(?=\w)|~", "", text)


class Spelt(str):
    __repr__ = str.__str__


def signature(name, function, *, returns=True):
    parameters = [
        it.replace(
            annotation=Spelt(short(it.annotation)),
            default=Spelt("...") if inspect.isfunction(it.default) else it.default,
        )
        for it in inspect.signature(function).parameters.values()
        if it.name != "self"
    ]
    name = "async " * inspect.iscoroutinefunction(function) + name
    result = f" -> {short(inspect.signature(function).return_annotation)}" if returns else ""
    if len(line := f"{name}{inspect.Signature(parameters)}{result}") <= 100:
        return [line]
    kinds = [it.kind for it in parameters]
    lines = [f"  {it}" for it in parameters]
    if inspect.Parameter.KEYWORD_ONLY in kinds and inspect.Parameter.VAR_POSITIONAL not in kinds:
        lines.insert(kinds.index(inspect.Parameter.KEYWORD_ONLY), "  *")
    return [f"{name}(", *lines, f"){result}"]


def assigned_attributes(cls):
    tree = ast.parse(textwrap.dedent(inspect.getsource(cls)))
    stored = (it for it in ast.walk(tree) if isinstance(getattr(it, "ctx", None), ast.Store))
    return [it.attr for it in stored if ast.unparse(it).startswith("self.")]


def members(cls):
    found = {}
    for base in reversed(cls.__mro__):
        if not base.__module__.startswith("toolvane."):
            continue
        found |= {name: [name] for name in assigned_attributes(base)}
        for name, value in vars(base).items():
            if name.startswith("_") and name not in PROTOCOLS:
                continue
            if isinstance(value, property | cached_property):
                getter = value.fget if isinstance(value, property) else value.func
                found[name] = [f"{name}: {short(getter.__annotations__['return'])}"]
            elif inspect.isroutine(value):
                static = "static " * isinstance(value, classmethod | staticmethod)
                found[name] = signature(static + name, getattr(cls, name))
            else:
                found[name] = [name]
        found |= {k: [f"{k}: {short(v)}"] for k, v in inspect.get_annotations(base).items()}
    public = (name for name in found if name in PROTOCOLS or not name.startswith("_"))
    return [line for name in sorted(public) for line in found[name]]


def describe(name, value):
    if inspect.isfunction(value):
        return signature(name, value)
    if not inspect.isclass(value):
        return [name if isinstance(value, str) else f"{name} = {short(value)}"]
    bases = [it.__name__ for it in value.__bases__ if it is dict or issubclass(it, Exception)]
    bases = ["TypedDict"] if is_typeddict(value) else bases
    lines = signature("new", value, returns=False) if name in CONSTRUCTED else []
    lines += members(value)
    heading = f"class {name}" + f"({', '.join(bases)})" * bool(bases)
    return [heading, *(f"  {line}" for line in lines)]


def python():
    for module in tv, toolvane.agent:
        yield f"\n## {module.__name__}\n"
        for name in module.__all__:
            if module is not tv and name in tv.__all__:
                yield f"{name} = toolvane.{name}"
            else:
                yield from describe(name, getattr(module, name))
    yield "\n## toolvane.integrations\n"
    for framework in FRAMEWORKS:
        module = import_module(f"toolvane.integrations.{framework}")
        for name in module.__all__:
            yield from signature(f"{framework}.{name}", getattr(module, name), returns=False)
    # tests/conversion/validation/test_types.py holds their fields to the standards.
    for version in toolvane.openapi.__all__:
        yield f"\n## toolvane.openapi.{version}\n"
        types = vars(getattr(toolvane.openapi, version)).items()
        names = sorted(name for name, it in types if is_typeddict(it) and name[0] != "_")
        yield textwrap.fill(" ".join(names), 100)


def commands():
    yield "\n## Commands\n"
    app = create_app()
    for name in sorted(app):
        yield f"toolvane {name}"
        if name.startswith("-"):
            continue
        for argument in app[name].assemble_argument_collection(
            default_parameter=app.default_parameter
        ):
            if argument.names == ("*",):
                continue  # A group of options, which follow.
            default = argument.field_info.default
            facts = [
                *argument.names,
                "|".join(argument.get_choices() or ()),
                "required" if argument.required else f"= {default}" * (default is not None),
                *(f"${variable}" for variable in argument.parameter.env_var or ()),
            ]
            yield "  " + " ".join(filter(None, facts))


def settings():
    yield "\n## toolvane.toml\n"
    tables = {"groups.NAME": Group, "oidc": Oidc, "users.NAME": User}
    yield from sorted(Config.model_fields.keys() - {"servers", "groups", "oidc", "users"})
    yield from (
        f"{at}.{name}" for at, table in tables.items() for name in sorted(table.model_fields)
    )
    yield from (f"servers.ID.{name}" for name in sorted(ServerConfig.model_fields))
    # A file spells `value` by where it is.
    auth = sorted({*SECRET_SOURCES, *Auth.model_fields} - {"value"})
    yield from (f"servers.ID.auth.SCHEME.{name}" for name in auth)


def dialects():
    yield "\n## Dialects\n"
    yield from sorted(DIALECTS)


def arguments(schema, prefix=""):
    for name, member in schema.get("properties", {}).items():
        if not prefix and name in ("path", "query", "body") and "properties" in member:
            yield from arguments(member, f"{name}.")
        else:
            required = " required" * (name in schema.get("required", ()))
            yield f"  {prefix}{name}: {member.get('type', 'any')}{required}"


async def served(url):
    lines = ["\n## HTTP routes\n"]
    async with httpx2.AsyncClient(base_url=url, trust_env=False, timeout=60) as http:
        lines += [f"GET {it}" for it in UNDOCUMENTED_ROUTES if (await http.get(it)).is_success]
        for tool in tv.application((await http.get("/openapi.json")).content).tools:
            lines += [f"{tool.method.upper()} {tool.path}", *arguments(tool.input_schema)]
        lines.append("\n## MCP tools, on stdio and at /mcp\n")
        async with Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client:
            for tool in (await client.list_tools()).tools:
                lines += [tool.name, *arguments(tool.input_schema)]
    return lines


def server():
    env = {name: value for name, value in os.environ.items() if not name.startswith("TOOLVANE_")}
    env["HF_HUB_OFFLINE"] = "1"
    command = [sys.executable, "-m", "toolvane", "serve", "--http", "--port", "0"]
    with tempfile.TemporaryDirectory() as folder:
        tv.Catalog.build(EXAMPLE_SPECS, Path(folder, ".toolvane"))
        with subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.PIPE) as process:
            try:
                urls = (re.search(r"http://[\d.:]+", line.decode()) for line in process.stderr)
                return asyncio.run(served(next(filter(None, urls))[0]))
            finally:
                process.terminate()


def listing():
    heading = "# What later releases keep working. tests/surface.py writes this file."
    return "\n".join([heading, *python(), *dialects(), *commands(), *settings(), *server()]) + "\n"


if __name__ == "__main__":
    LISTING.write_text(listing())
