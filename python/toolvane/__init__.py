"""Turn API specs and MCP tool lists into tools that a language model can find and call.

What this module, `toolvane.agent`, `toolvane.integrations` and `toolvane.openapi` export keeps
working in later releases. Every other module is private.
"""

from importlib import import_module as _import_module

# Type checkers take this for true. Importing `typing` would be most of this module's time.
TYPE_CHECKING = False

# Each public name, and the module that is imported when the name is first used.
_HOMES = {
    "Agent": "agent",
    "Application": "schema",
    "ArgumentsError": "errors",
    "BuildReport": "retrieval",
    "CallError": "errors",
    "Catalog": "retrieval",
    "CatalogError": "errors",
    "CatalogInfo": "retrieval",
    "Change": "review.comparing",
    "ClusterError": "errors",
    "ConfigError": "errors",
    "Conversion": "conversion",
    "Document": "conversion",
    "Embedder": "embedding.embedder",
    "Executor": "execution",
    "Explanation": "retrieval",
    "Finding": "execution",
    "Hit": "retrieval",
    "Inline": "sources.source",
    "Knowledge": "knowledge",
    "LimitError": "errors",
    "ModelError": "errors",
    "Node": "conversion.walking",
    "Note": "conversion",
    "OnnxEmbedder": "embedding.onnx_embedder",
    "OpenAIEmbedder": "embedding.openai_embedder",
    "OperationNode": "conversion.walking",
    "OutputError": "errors",
    "Parameter": "schema",
    "Passage": "knowledge",
    "Permission": "execution",
    "PolicyError": "errors",
    "Problem": "problems",
    "ProviderError": "errors",
    "ReplySchema": "schema",
    "Request": "schema",
    "Result": "execution",
    "Run": "agent",
    "SearchOptions": "retrieval.searching",
    "Server": "retrieval",
    "ServerHit": "retrieval",
    "Skipped": "problems",
    "SourceError": "errors",
    "SpecError": "errors",
    "Tool": "schema",
    "Toolbox": "agent",
    "Toolset": "schema",
    "ToolvaneError": "errors",
    "UnknownToolError": "errors",
    "UsageError": "errors",
    "Validation": "conversion.validation",
    "__version__": "_core",
    "application": "schema",
    "convert": "conversion",
    "convert_all": "conversion",
    "diff": "review.comparing",
    "lint": "review.linting",
    "parameters": "schema",
    "rag": "knowledge",
    "validate": "conversion.validation",
    "validate_all": "conversion.validation",
    "walk_operations": "conversion.walking",
    "walk_schemas": "conversion.walking",
}

if TYPE_CHECKING:
    from toolvane._core import __version__ as __version__
    from toolvane.agent import Agent as Agent
    from toolvane.agent import Run as Run
    from toolvane.agent import Toolbox as Toolbox
    from toolvane.conversion import Conversion as Conversion
    from toolvane.conversion import Document as Document
    from toolvane.conversion import Note as Note
    from toolvane.conversion import convert as convert
    from toolvane.conversion import convert_all as convert_all
    from toolvane.conversion.validation import Validation as Validation
    from toolvane.conversion.validation import validate as validate
    from toolvane.conversion.validation import validate_all as validate_all
    from toolvane.conversion.walking import Node as Node
    from toolvane.conversion.walking import OperationNode as OperationNode
    from toolvane.conversion.walking import walk_operations as walk_operations
    from toolvane.conversion.walking import walk_schemas as walk_schemas
    from toolvane.embedding.embedder import Embedder as Embedder
    from toolvane.embedding.onnx_embedder import OnnxEmbedder as OnnxEmbedder
    from toolvane.embedding.openai_embedder import OpenAIEmbedder as OpenAIEmbedder
    from toolvane.errors import ArgumentsError as ArgumentsError
    from toolvane.errors import CallError as CallError
    from toolvane.errors import CatalogError as CatalogError
    from toolvane.errors import ClusterError as ClusterError
    from toolvane.errors import ConfigError as ConfigError
    from toolvane.errors import LimitError as LimitError
    from toolvane.errors import ModelError as ModelError
    from toolvane.errors import OutputError as OutputError
    from toolvane.errors import PolicyError as PolicyError
    from toolvane.errors import ProviderError as ProviderError
    from toolvane.errors import SourceError as SourceError
    from toolvane.errors import SpecError as SpecError
    from toolvane.errors import ToolvaneError as ToolvaneError
    from toolvane.errors import UnknownToolError as UnknownToolError
    from toolvane.errors import UsageError as UsageError
    from toolvane.execution import Executor as Executor
    from toolvane.execution import Finding as Finding
    from toolvane.execution import Permission as Permission
    from toolvane.execution import Result as Result
    from toolvane.knowledge import Knowledge as Knowledge
    from toolvane.knowledge import Passage as Passage
    from toolvane.knowledge import rag as rag
    from toolvane.problems import Problem as Problem
    from toolvane.problems import Skipped as Skipped
    from toolvane.retrieval import BuildReport as BuildReport
    from toolvane.retrieval import Catalog as Catalog
    from toolvane.retrieval import CatalogInfo as CatalogInfo
    from toolvane.retrieval import Explanation as Explanation
    from toolvane.retrieval import Hit as Hit
    from toolvane.retrieval import Server as Server
    from toolvane.retrieval import ServerHit as ServerHit
    from toolvane.retrieval.searching import SearchOptions as SearchOptions
    from toolvane.review.comparing import Change as Change
    from toolvane.review.comparing import diff as diff
    from toolvane.review.linting import lint as lint
    from toolvane.schema import Application as Application
    from toolvane.schema import Parameter as Parameter
    from toolvane.schema import ReplySchema as ReplySchema
    from toolvane.schema import Request as Request
    from toolvane.schema import Tool as Tool
    from toolvane.schema import Toolset as Toolset
    from toolvane.schema import application as application
    from toolvane.schema import parameters as parameters
    from toolvane.sources.source import Inline as Inline
else:
    # Hidden from type checkers, which would otherwise accept any misspelt name.
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = getattr(_import_module(f"{__name__}.{_HOMES[name]}"), name)
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return list(__all__)
