"""Runs the benchmarks, all or those named, and writes their tables into docs/benchmarks.

A table replaces the one there that has the same header and the same first column.
"""

import re
import subprocess
import sys
from pathlib import Path

from harness.product import ROOT

TABLE = re.compile(r"(?:^\|.*\|\n)+", re.MULTILINE)
published: list[list[str]] = []


def cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")[1:-1]]


def identity(table: str) -> list[str]:
    header, _, *rows = table.splitlines()
    return cells(header) + [cells(row)[0] for row in rows]


def publish(table: str) -> bool:
    """Tables that are alike take their places in the order in which they come."""
    turn = published.count(identity(table))
    published.append(identity(table))
    for page in sorted((ROOT / "docs" / "benchmarks").glob("*.md")):
        text = page.read_text()
        places = [old for old in TABLE.finditer(text) if identity(old[0]) == identity(table)]
        if turn < len(places):
            begin, end = places[turn].span()
            page.write_text(text[:begin] + table + text[end:])
            return True
    return False


def main() -> None:
    here = Path(__file__).parent
    known = sorted(path.stem for path in here.glob("[a-z]*.py")
                   if path.stem not in ("common", "inputs"))
    if not set(sys.argv[1:]) <= set(known):
        sys.exit(f"The benchmarks are: {', '.join(known)}.")
    for name in sys.argv[1:] or known:
        command = [sys.executable, "-m", f"bench.{name}"]
        output = subprocess.check_output(command, cwd=here.parent, text=True)
        print(f"## {name}\n\n{output}", flush=True)
        for table in TABLE.findall(output):
            if not publish(table):
                print(f"No page has the table {table.splitlines()[0]}", file=sys.stderr)


main()
