"""Runs the benchmarks, all or those named, and writes their tables into docs/benchmarks.

    python3 -m bench [NAME[:PART,PART...]...]
"""

import subprocess
import sys
from pathlib import Path

from bench.pages import headers, pages, rewrite


def run(name: str, parts: list[str], page: Path) -> list[str]:
    """Returns what went wrong. The tables that came before a failure are written all the same."""
    result = subprocess.run([sys.executable, "-m", f"bench.{name}", *parts], text=True,
                            cwd=Path(__file__).parents[1], stdout=subprocess.PIPE)
    print(f"## {name}\n\n{result.stdout}", flush=True)
    page.write_text(rewrite(page.read_text(), result.stdout))

    printed, placed = set(headers(result.stdout)), set(headers(page.read_text()))
    return [*([f"{name} failed."] if result.returncode else []),
            *([] if printed else [f"{name} printed no table."]),
            *(f"{page.name} has no place for the table {each}." for each in printed - placed),
            *(f"{name} did not print the table {each}." for each in placed - printed if not parts)]


def main() -> None:
    known = pages()
    wanted = [word.replace(":", ",").split(",") for word in sys.argv[1:] or known]
    if any(name not in known for name, *_ in wanted):
        sys.exit(f"The benchmarks are: {', '.join(known)}.")
    faults = [fault for name, *parts in wanted for fault in run(name, parts, known[name])]
    sys.exit("\n".join(faults) or None)


main()
