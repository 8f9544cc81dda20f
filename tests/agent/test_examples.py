"""Each example as a user runs it. Only the model is scripted."""

import json
import re
import subprocess
import sys

import pytest

from .scripted import Say, call


@pytest.fixture
def example(examples, tmp_path):
    def run(name, model, *options, stdin=""):
        command = [sys.executable, examples / name, "--base-url", model.url, *options]
        done = subprocess.run(
            command, cwd=tmp_path, input=stdin, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_weather(example, scripted):
    calls = [("get_weather", {"city": city}) for city in ("Lisbon", "Oslo")]
    model = scripted(Say(calls=calls), lambda seen: "; ".join(seen.results))
    assert (
        example("weather.py", model) == "21 degrees celsius, sunny; -3 degrees celsius, snowing\n"
    )


def test_sale(example, scripted):
    variants = [
        {"name": "black", "price_cents": 7900, "stock": 12},
        {"name": "copper", "price_cents": 9450, "stock": 4},
    ]
    sale = {"title": "Heron gooseneck kettle", "category": "kt-01", "variants": variants}
    in_euros = sale | {"variants": [variants[1] | {"price_cents": 94.5}]}

    def finish(seen):
        made = json.loads(seen.results[0].splitlines()[-1])
        return call("final_answer", answer={"sale_id": made["id"], "variants": 2})

    model = scripted(
        call("listCategories"),
        call("createSale", body=in_euros),
        call("createSale", body=sale),
        finish,
    )
    listed, sales = example("sale.py", model).splitlines()
    assert listed == "Listed(sale_id=1, variants=2)"
    assert json.loads(sales) == [{"id": 1, "seller": "brew-co", **sale}]
    assert "seller" not in json.dumps(model.seen[0].tools)
    assert "kt-01" in model.seen[1].results[0]
    assert "/body/variants/0/price_cents" in model.seen[2].results[0]


@pytest.mark.services  # The second passage is found by MiniLM, which comes from the hub.
def test_rag(example, scripted):
    model = scripted(lambda seen: " ".join(sorted(re.findall(r'source="(\w+)"', seen.text))))
    assert example("rag.py", model) == "refunds returns\n"


@pytest.mark.parametrize("protocol", ["native", "tags"])
def test_debugging(example, examples, scripted, tmp_path, protocol):
    def ask(server, tool):
        if protocol == "native":
            return call("search_tools", query=tool, server=server)
        return f"<tool_assistant>\nserver: {server}\ntool: {tool}\n</tool_assistant>"

    def use_best(**arguments):
        """The script knows no tool's name: it takes whichever the search put first."""

        def step(seen):
            if protocol == "native":
                best = json.loads(seen.results[0])["tools"][0]
                assert best["input_schema"]["properties"].keys() == arguments.keys()
                return call("call_tool", id=best["id"], arguments=arguments)
            best = json.loads(seen.text.splitlines()[2])
            made = {"name": best["name"], "arguments": arguments}
            return f"<function_call>{json.dumps(made)}</function_call>"

        return step

    path = "src/train.py"
    model = scripted(
        ask("File system", "Read file by filename"),
        use_best(path=path),
        ask("File system", "Edit the code in a file"),
        use_best(path=path, old="weight +=", new="weight -="),
        ask("Terminal", "Execute a Python script"),
        use_best(path=path),
        "The step went up the gradient.",
    )
    printed = example("debug.py", model, "--protocol", protocol, stdin="y\ny\n")

    told = ["".join(seen.results) + seen.text for seen in model.seen]
    assert told[0] == "Debug my code: src/train.py"
    assert "weight += 0.05 * gradient" in told[2]
    assert "converged: the weight is 3.00" in told[6]
    assert printed.startswith("35 tools on 12 servers\n")
    assert re.findall(r"Allow (\S+)", printed) == ["files/edit_file", "terminal/run_python"]
    for project, code in [(examples / "debugging", 1), (tmp_path / "debugging-run", 0)]:
        script = project / "project" / path
        assert subprocess.run([sys.executable, script], capture_output=True).returncode == code
