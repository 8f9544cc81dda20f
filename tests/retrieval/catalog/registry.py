"""Made-up specs, and all that a user can see of a catalog made from them."""

import json

import toolvane as tv

VERBS = ["list", "create", "cancel", "refund", "ship", "archive", "rename", "export"]
NOUNS = ["order", "invoice", "parcel", "ticket", "song", "recipe", "meeting", "sensor", "photo"]
TITLES = ["Harbour", "Harbour v2", "Orchard", "Lantern", "Quarry", "Meadow", "Summit"]
REQUESTS = [
    ("refund an order", None),
    ("send the parcel and archive its invoice", "Harbour"),
    ("what meetings do I have", None),
    ("export", "Lantern photos"),
]


def write_spec(file, rng, most_tools=12):
    pairs = rng.sample([(v, n) for v in VERBS for n in NOUNS], rng.randint(1, most_tools))
    body = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Item"}}}}
    paths = {
        f"/{noun}s/{verb}": {
            "post": {
                "operationId": f"{verb}{noun.title()}",
                "summary": f"{verb.title()} a {noun}",
                "description": " ".join(rng.choices(NOUNS, k=rng.randint(0, 6))),
                "requestBody": body,
            }
        }
        for verb, noun in pairs
    }
    item = {"properties": {noun: {"type": "string"} for noun in rng.sample(NOUNS, 3)}}
    spec = {
        "openapi": "3.1.0",
        "info": {"title": rng.choice(TITLES), "version": "1"},
        "paths": paths,
        "components": {"schemas": {"Item": item}},
    }
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(spec))


def write_specs(folder, rng, count):
    for number in range(count):
        write_spec(folder / f"s{number:02}.json", rng)
    return folder


def contents(catalog):
    """Every tool and the results of some searches, all from one commit."""
    view = catalog.snapshot()
    tools = [(tool.id, tool.description, tool.input_schema) for tool in view.tools()]
    return tools, [view.search(text, server=hint, k=8) for text, hint in REQUESTS]


def fresh_contents(sources, folder):
    return contents(tv.Catalog.build(sources, folder))


def stray_files(folder):
    """The files in a catalog that its manifest does not account for."""
    manifest = (folder / "catalog.manifest").read_text()
    names = {file.name for file in folder.iterdir()} - {"catalog.manifest", "toolvane.lock"}
    return {name for name in names if f'"{name}"' not in manifest}
