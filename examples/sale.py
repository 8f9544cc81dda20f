"""A sale created on a shop's API from a product description, ending in a typed result."""

import json
from dataclasses import dataclass
from pathlib import Path

from local_model import connect
from shop import server

import toolvane as tv

DESCRIPTION = """\
Put this on sale: the Heron gooseneck kettle, 0.9 l, with a thermostat. We have 12 in black at
€79.00 and 4 in copper at €94.50."""


@dataclass
class Listed:
    sale_id: int
    variants: int


shop = tv.application(Path(__file__).parent / "shop/openapi.yaml")
rules = {
    "base_url": server.start(),
    "allow": ["createSale"],
    # The model never sees this argument, so it cannot sell in another's name.
    "fixed": {"path": {"seller": "brew-co"}},
}

client, model, options = connect()
config = {"servers": {"shop": rules}}
with tv.Agent(client, model, shop, config=config, output=Listed, **options) as agent:
    print(agent.run(DESCRIPTION).output)
print(json.dumps(server.SALES))
