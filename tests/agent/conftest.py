from pathlib import Path

import pytest

import toolvane as tv

from .scripted import FORMATS, Model


@pytest.fixture(params=FORMATS)
def dialect(request):
    return request.param


@pytest.fixture
def scripted():
    """Starts a model that plays a script. Every request must be in order, and every step used."""
    models = []

    def start(*script, dialect="openai"):
        models.append(Model(dialect, script))
        return models[-1]

    yield start
    for model in models:
        model.shutdown()
        model.server_close()
        for fault in model.faults:
            raise fault
        assert not model.script


@pytest.fixture
def agent(scripted):
    """`agent(script, tools, **options)` gives an agent and its scripted model."""

    def make(script, tools=(), *, dialect="openai", awaited=False, **options):
        model = scripted(*script, dialect=dialect)
        client = model.client(awaited=awaited)
        return tv.Agent(client, "scripted", tools, dialect=dialect, **options), model

    return make


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def catalog(examples, tmp_path_factory):
    """31 tools, of which no test lets one reach its server."""
    sources = [examples / "specs", examples / "debugging/other-tools.jsonl"]
    return tv.Catalog.build(sources, tmp_path_factory.mktemp("agent") / "apis")
