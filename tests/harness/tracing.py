"""Reading traced profiles, and the libraries that tests instrument."""

from pathlib import Path
from typing import Any
from collections.abc import Iterator, Sequence

import pytest

from harness.java import Jdk
from harness.product import CACHE, ROOT, Row, report

MODES = ["counting", "tracing", "lines"]
WORKLOADS = ROOT / "tests" / "workloads"


def library(name: str) -> Path:
    path = CACHE / "libraries" / f"{name}.jar"
    if not path.exists():
        pytest.skip(f"{path} is missing. Run scripts/install-libraries.")
    return path


def record(jdk: Jdk, folder: Path, options: str, main: str, *arguments: object,
           **more: Any) -> Path:
    """Runs a workload to its end, and returns its snapshot."""
    snapshot = folder / f"{len(list(folder.glob('*.sonde')))}.sonde"
    jdk.run(main, *arguments, agent=f"{options},file={snapshot}", **more)
    return snapshot


def calls(source: object, *arguments: object) -> dict[str, int]:
    """By method, with overloads together."""
    found: dict[str, int] = {}
    for row in report(source, "methods", *arguments):
        found[row["method"]] = found.get(row["method"], 0) + (row["calls"] or 0)
    return found


def _walk(rows: Sequence[Row], above: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Row]]:
    for row in rows:
        path = (*above, row["method"])
        yield path, row
        yield from _walk(row.get("children", []), path)


def paths(source: object, *arguments: object) -> dict[tuple[str, ...], Row]:
    """The call tree's rows, by the methods from its root."""
    return dict(_walk(report(source, "tree", *arguments), ()))


def known_shares(jdk: Jdk, folder: Path, unit: int,
                 milliseconds: int) -> tuple[list[float], list[float]]:
    """The percentages measured for three methods and three lines, which take 10, 30 and 60."""
    traced, timed = (
        record(jdk, folder, f"{mode},exclude=KnownCost.spin", "KnownCost", unit, milliseconds)
        for mode in ("tracing", "lines"))
    methods = {row["method"]: row["time_ns"] for row in report(traced, "methods")}
    lines = report(timed, "lines", "--method", "KnownCost.lines", "--source", WORKLOADS)
    whole = sum(row["time_ns"] or 0 for row in lines)
    return ([100 * methods[f"KnownCost.{name}"] / methods["KnownCost.methods"]
             for name in ("tenth", "threeTenths", "sixTenths")],
            [100 * row["time_ns"] / whole for row in sorted(lines, key=lambda row: row["line"])
             if "// share" in row["source"]])
