"""A `Reply` as MCP content blocks."""

import base64

import mcp_types as types

from toolvane.discovery import Reply
from toolvane.discovery.results.store import Content
from toolvane.errors import PolicyError
from toolvane.execution.results.media import Media
from toolvane.execution.results.sizing import compact


def blocks(reply: Reply) -> list[types.ContentBlock]:
    text, resources = reply.text, list[types.ContentBlock]()
    for block in reply.resources:
        if block["type"] == "resource_link":
            resources.append(types.ResourceLink.model_validate(block))
        else:
            resources.append(types.EmbeddedResource.model_validate(block))
            # The model need not read it twice. A short one could also be a part of other text.
            own, label = block["resource"]["text"], f"[resource: {block['resource']['uri']}]"
            if len(own) > len(label) and text.count(own) == 1:
                text = text.replace(own, label)
    return [types.TextContent(text=text), *map(_block, reply.media), *resources]


def resource(uri: str, content: Content) -> types.TextResourceContents | types.BlobResourceContents:
    """For a client that follows a resource link by itself."""
    if not content.is_binary:
        text = content.value if isinstance(content.value, str) else compact(content.value)
        return types.TextResourceContents(uri=uri, text=text)
    if content.file is None:
        raise PolicyError("this file holds a configured secret, so it is not passed on")
    blob = base64.b64encode(content.file).decode()
    return types.BlobResourceContents(uri=uri, mime_type=content.type, blob=blob)


def _block(file: Media) -> types.ContentBlock:
    data = base64.b64encode(file.data).decode()
    if file.uri:
        contents = types.BlobResourceContents(uri=file.uri, mime_type=file.type, blob=data)
        return types.EmbeddedResource(resource=contents)
    if file.type.startswith("audio/"):
        return types.AudioContent(data=data, mime_type=file.type)
    return types.ImageContent(data=data, mime_type=file.type)
