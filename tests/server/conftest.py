"""`toolvane serve` in front of the notes service."""

import pytest

from notes_site import own_site, running_service, service, site
from untidy_registry import untidy_server, untidy_site

__all__ = ["own_site", "running_service", "service", "site", "untidy_server", "untidy_site"]


@pytest.fixture(scope="session")
def api(site):
    with site.serve("--no-auth") as client:
        yield client


@pytest.fixture(scope="session")
def guarded(site):
    """A server that wants a token, takes two calls at once, and has a proxy's name."""
    options = ["--max-requests", "2", "--allow-host", "tools.test"]
    with site.serve(*options, TOOLVANE_TOKEN="client-token-51c2") as client:
        client.token = "client-token-51c2"
        client.headers["authorization"] = f"Bearer {client.token}"
        yield client
