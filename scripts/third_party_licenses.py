"""Print the licences of all that is linked into the extension, on any platform we release for.

Whole crates are searched, since the C and C++ libraries that they carry have their own.
"""

import json
import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import Any

TARGETS = [
    "aarch64-apple-darwin",
    "aarch64-unknown-linux-gnu",
    "x86_64-pc-windows-msvc",
    "x86_64-unknown-linux-gnu",
]
LICENCE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
# Zstandard is under BSD or GPL, and we take it under BSD. A crate's test data is not linked.
IRRELEVANT = ["zstd/COPYING", "test_data/*"]
RULE = "=" * 100

PREFACE = """\
toolvane's extension module is linked with the Rust standard library (MIT OR Apache-2.0, by the Rust
Project Developers) and with the crates below. Some carry C or C++: usearch, numkong, cxx, zstd-sys
(Zstandard) and libmimalloc-sys (mimalloc). Their licence files follow the list, each text once. A
crate that ships none is credited in the list, and its licence's text is among the others.

`make licenses` writes this file.
"""


def cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--locked"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def linked_crates() -> list[dict[str, Any]]:
    options = "--package=toolvane-py", "--edges=normal,no-proc-macro", "--prefix=none"
    tree = cargo("tree", *options, *(f"--target={target}" for target in TARGETS))
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates = json.loads(cargo("metadata", "--format-version=1"))["packages"]
    return [it for it in crates if it["source"] and (it["name"], f"v{it['version']}") in linked]


def licence_files(folder: Path) -> list[Path]:
    named = (file for file in folder.rglob("*") if LICENCE_FILE.match(file.name))
    texts = (file for file in named if file.is_file() and file.suffix != ".rs")
    return sorted(file for file in texts if not any(map(file.match, IRRELEVANT)))


def main() -> None:
    listing: dict[str, None] = {}
    texts: dict[str, str] = {}
    holders: dict[str, set[str]] = defaultdict(set)
    for crate in sorted(linked_crates(), key=lambda it: (it["name"], it["version"])):
        folder = Path(crate["manifest_path"]).parent
        files = licence_files(folder)
        authors = ", ".join(author.partition(" <")[0] for author in crate["authors"])
        credit = "" if files else f", by {authors or 'its authors'} ({crate['repository']})"
        listing[f"{crate['name']}: {crate['license']}{credit}"] = None
        for file in files:
            text = file.read_text(encoding="utf-8", errors="replace")
            words = " ".join(text.split())
            texts.setdefault(words, "\n".join(map(str.rstrip, text.strip("\n").splitlines())))
            holders[words].add(f"{crate['name']}/{file.relative_to(folder).as_posix()}")

    parts = [PREFACE, "\n".join(listing) + "\n"]
    for words, text in texts.items():
        heading = textwrap.fill(", ".join(sorted(holders[words])), 100, break_on_hyphens=False)
        parts.append(f"{RULE}\n{heading}\n{RULE}\n{text}\n")
    sys.stdout.buffer.write("\n".join(parts).encode())


if __name__ == "__main__":
    main()
