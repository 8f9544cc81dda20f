"""Routes made from the API's own OpenAPI document, which therefore cannot drift from them."""

import json
import re
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from toolvane import exact_json
from toolvane._core import __version__
from toolvane.conversion import convert
from toolvane.errors import ArgumentsError
from toolvane.schema import Tool, application
from toolvane.server.http.disconnects import while_connected
from toolvane.server.http.responses import json_response

Handler = Callable[..., Awaitable[Any]]

DOCUMENT = Path(__file__).with_name("openapi.yaml")


def routes(handlers: Mapping[str, Handler], *, is_secured: Callable[[], bool]) -> list[Route]:
    """A route for each of `handlers`, by operation id, and one for the document.

    A handler takes the operation's checked parameters and body fields as keywords, or the bytes
    of a spec and of the documents beside it, and returns JSON data.
    """
    document = convert(DOCUMENT)
    published = document.to_dict()
    published["info"]["version"] = __version__
    unsecured = {key: it for key, it in published.items() if key != "security"}

    async def publish(_request: Request) -> Response:
        return json_response(published if is_secured() else unsecured)

    tools = application(document).tools
    served = [_route(tool, handlers[tool.name]) for tool in tools if tool.name in handlers]
    return [*served, Route("/openapi.json", publish)]


def _route(tool: Tool, handler: Handler) -> Route:
    assert tool.method is not None
    assert tool.path is not None
    groups = tool.input_schema.get("properties", {})
    parameters = groups.get("query", {}).get("properties", {})
    takes_spec = tool.path.startswith("/api/spec/")
    is_read = tool.method == "get"

    async def endpoint(request: Request) -> Response:
        query = _query(request, parameters)
        given = {"path": request.path_params, "query": query}
        arguments: dict[str, Any] = {group: values for group, values in given.items() if values}
        keywords = {**request.path_params, **query}
        if takes_spec:
            # It may be YAML, or broken, which is for the handler to say.
            needed = {"spec", *groups["body"].get("required", ())}
            keywords |= await _documents(request, needed)
            arguments["body"] = dict.fromkeys(groups["body"].get("required", ()), "")
        elif "body" in groups:
            arguments["body"] = await _json(request)
        if problems := tool.validate(arguments):
            raise ArgumentsError(problems)
        work = handler(**keywords, **({} if takes_spec else arguments.get("body", {})))
        return json_response(await while_connected(request.receive, work, is_read=is_read))

    # Ids contain slashes.
    return Route(tool.path.replace("{id}", "{id:path}"), endpoint, methods=[tool.method])


def _query(request: Request, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Convert the parameters to their declared types. Bad values are left for validation."""
    query: dict[str, Any] = {}
    given = parse_qs(request.scope["query_string"].decode("latin-1"), keep_blank_values=True)
    for name, texts in given.items():
        kind = parameters.get(name, {}).get("type")
        if kind == "array" or len(texts) > 1:
            query[name] = texts
        elif kind == "integer" and re.fullmatch(r"-?[0-9]{1,18}", texts[0]):
            query[name] = int(texts[0])
        elif kind == "boolean":
            query[name] = {"true": True, "false": False}.get(texts[0].lower(), texts[0])
        else:
            query[name] = texts[0]
    return query


async def _bytes(request: Request) -> bytes:
    try:
        return await request.body()
    except ClientDisconnect:
        raise HTTPException(400, "the connection closed before the body's end") from None


async def _documents(request: Request, needed: set[str]) -> dict[str, bytes]:
    """The files of a form by their names, or else the whole body as `spec`."""
    documents = {"spec": await _bytes(request)}
    if request.headers.get("content-type", "").startswith("multipart/form-data"):
        async with request.form(max_part_size=len(documents["spec"])) as form:
            documents = {
                name: part.encode() if isinstance(part, str) else await part.read()
                for name, part in form.items()
            }
            if len(form.multi_items()) > len(documents):
                raise HTTPException(400, "the form has two parts of one name")
    if not needed <= documents.keys() <= needed | {"overlay"}:
        names = " and ".join(f"`{name}`" for name in sorted(needed))
        raise HTTPException(400, f"send a form with {names}, and nothing else but an `overlay`")
    return documents


async def _json(request: Request) -> Any:
    try:
        return json.loads(await _bytes(request), parse_float=exact_json.loads)
    except (ValueError, RecursionError) as error:
        raise HTTPException(400, f"the body is not JSON: {error}") from None
