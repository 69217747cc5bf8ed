"""The pages of docs/benchmarks. Each names its benchmark; its tables differ by their headers."""

import re
from pathlib import Path

from harness.product import ROOT

TABLE = re.compile(r"(?:^\|.*\|\n)+", re.M)

Header = tuple[str, ...]


def pages() -> dict[str, Path]:
    """By the name of the benchmark."""
    return {re.findall(r"`scripts/bench (\w+)`", page.read_text())[0]: page
            for page in sorted((ROOT / "docs" / "benchmarks").glob("*.md"))
            if page.stem != "README"}


def header(table: str) -> Header:
    return tuple(cell.strip() for cell in table.splitlines()[0].split("|")[1:-1])


def headers(text: str) -> list[Header]:
    return [header(table) for table in TABLE.findall(text)]


def rewrite(text: str, output: str) -> str:
    """Puts each table of a benchmark's output in the place of the one with its header."""
    new = {header(table): table for table in TABLE.findall(output)}
    return TABLE.sub(lambda old: str(new.get(header(old[0]), old[0])), text)
