"""The files in a result: images, audio and other bytes."""

import mimetypes
import re
from dataclasses import dataclass, field

from toolvane.execution.results.headers import parameter

UNKNOWN_TYPE = "application/octet-stream"
# Providers take up to 5 MB of base64.
MAX_IMAGE_BYTES = 3_750_000

_SIGNATURES = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
}


@dataclass(frozen=True, slots=True)
class Media:
    """An image, a sound or another file."""

    type: str
    """Its media type, such as `image/png`."""
    data: bytes = field(repr=False)
    name: str = ""
    """Its file name, if the server gave one."""
    uri: str = ""
    """Its address, if it came as an MCP resource."""

    @property
    def is_image(self) -> bool:
        """Whether it is an image of a format and a size that model providers take."""
        return image_type(self.data) == self.type and len(self.data) <= MAX_IMAGE_BYTES


def image_type(data: bytes) -> str | None:
    """By the signature. Servers mislabel images, and a provider then refuses the whole request."""
    return next((type for type, start in _SIGNATURES.items() if start.match(data)), None)


def binary_body(data: bytes, type: str, disposition: str) -> Media:
    return Media(image_type(data) or type or UNKNOWN_TYPE, data, file_name(disposition))


def file_name(disposition: str) -> str:
    """The name in a `Content-Disposition` header, without any folders."""
    return re.split(r"[/\\]", parameter(disposition, "filename"))[-1]


def default_name(type: str) -> str:
    """For a file without a name, since many servers judge an upload by its extension."""
    return "file" + (mimetypes.guess_extension(type) or "")
