"""API descriptions in the emended form: one at a time, or whole folders in parallel."""

from toolvane.conversion.batch import Conversion, convert_all
from toolvane.conversion.document import Document, Note, convert

__all__ = ["Conversion", "Document", "Note", "convert", "convert_all"]
