"""Every exception that toolvane raises. Each message names its cause and reads on its own."""


class ToolvaneError(Exception):
    """The base of all of toolvane's errors."""


class UsageError(ToolvaneError, ValueError):
    """An argument can never be right, such as an unknown dialect or an empty request."""


class SourceError(ToolvaneError):
    """A source is missing or unreadable, or two sources claim the same id."""


class SpecError(ToolvaneError):
    """The input is unparsable or is not an API description."""


class OutputError(ToolvaneError):
    """A result cannot be written where it was asked for."""


class CatalogError(ToolvaneError):
    """A catalog is missing or damaged, or cannot be written."""


class ClusterError(ToolvaneError):
    """Ray is missing or out of reach, or one of its workers cannot do its part."""


class UnknownToolError(ToolvaneError, LookupError):
    """No tool has this id."""


class ModelError(ToolvaneError):
    """The embedding model that was asked for cannot be loaded."""
