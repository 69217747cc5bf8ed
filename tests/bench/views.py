"""Every view through the command line, saved and live, on small and large inputs.

    cd tests && ../scripts/python -m bench.views [--folder INPUTS] [saved] [live] [heaps]

The folder keeps the inputs for the next time.
"""

import argparse
import functools
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from collections.abc import Callable, Sequence

from bench.common import Cost, measure, table
from bench.inputs import INPUTS, saved
from harness.product import CACHE, SONDE, report, sonde

RECORDINGS = ["tomcat-minute", "tomcat-hour", "methods-10k", "methods-100k", "traced-100k",
              "threads-200", "threads-2000"]
RUNNING = ["tomcat-minute", "methods-100k", "threads-2000"]
HEAPS = ["heap-10m.hprof", "heap-100m.hprof", "heap-10m.sonde"]
FOR_BOTH = ["findings", "summary", "leaks"]

# What stands in for a view that needs an option, or has several forms. M is the hottest method.
FORMS = {
    "tree": ["tree", "tree --by-thread", "tree --invert", "tree --measure wall"],
    "callers": ["callers --method M"],
    "callees": ["callees --method M"],
    "inlining": ["inlining --method M"],
    "dominators": ["dominators", "dominators --merge"],
    "objects": ["objects --class Integer", "objects --string customer-77"],
    "paths": ["paths --class Runtime", "paths --class Integer"],
    "retained": ["retained --class ArrayList"],
}


@functools.cache
def is_for_heaps() -> dict[str, bool]:
    names = re.findall(r"^  ([a-z][a-z-]+)  ", sonde("report", "--help").stdout, re.M)
    return {name: "--memory-limit" in sonde("report", name, "--help").stdout for name in names}


def commands(heaps: bool) -> list[str]:
    return [form for name, for_heaps in is_for_heaps().items()
            if for_heaps == heaps or name in FOR_BOTH for form in FORMS.get(name, [name])]


def run(source: object, command: str, method: str = "") -> Cost:
    words = [method if word == "M" else word for word in command.split()]
    return measure([SONDE, "report", source, *words, "--limit", 1000], stderr=subprocess.DEVNULL)


def costs_of(source: object, wanted: Sequence[str]) -> list[Cost]:
    method = report(source, "methods", "--sort", "own_ns", "--limit", 1)[0]["method"]
    return [run(source, command, method) for command in wanted]


def heap_costs(file: Path) -> list[Cost]:
    """The first fills the cache, which the others use."""
    measure(["cat", file])
    costs = [run(file, command) for command in ["dominators", *commands(heaps=True)]]
    shutil.rmtree(Path(os.environ["XDG_CACHE_HOME"]) / "sonde")
    return costs


def rows(labels: Sequence[str], columns: Sequence[Sequence[Cost]]) -> list[list[object]]:
    return [*([label, *(f"{cost.seconds:.2f}" for cost in costs)]
              for label, *costs in zip(labels, *columns)),
            ["Most memory, MB", *(max(cost.peak_bytes for cost in each) >> 20 for each in columns)]]


def quoted(wanted: Sequence[str]) -> list[str]:
    return [f"`{command}`" for command in wanted]


def live_commands() -> list[str]:
    return list(dict.fromkeys(commands(heaps=False) + commands(heaps=True)))


def time_saved(folder: Path) -> None:
    wanted = commands(heaps=False)
    columns = [costs_of(saved(folder, name), wanted) for name in RECORDINGS]
    table(["Saved, s", *RECORDINGS], rows(quoted(wanted), columns))


def time_live(folder: Path) -> None:
    columns = []
    for name in RUNNING:
        with tempfile.TemporaryDirectory() as scratch, INPUTS[name](Path(scratch) / "a") as jvm:
            columns.append(costs_of(jvm.pid, live_commands()))
    table(["Live, s", *RUNNING], rows(quoted(live_commands()), columns))


def time_heaps(folder: Path) -> None:
    for name in HEAPS:
        saved(folder, Path(name).stem)
    columns = [heap_costs(folder / name) for name in HEAPS]
    table(["Heap, s", *HEAPS],
          rows(["The first opening", *quoted(commands(heaps=True))], columns))


PARTS: dict[str, Callable[[Path], None]] = {
    "saved": time_saved, "live": time_live, "heaps": time_heaps}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--folder", type=Path, default=CACHE / "bench")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir="/var/tmp") as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        for part in options.parts:
            PARTS[part](options.folder)


if __name__ == "__main__":
    main()
