"""Heap analysis, beside hprof-analyzer. Each run starts with an empty cache, and with the dump in
the page cache. --folder keeps the dumps for the next time."""

import argparse
import os
import shutil
import statistics
import tempfile
from pathlib import Path
from collections.abc import Callable, Iterable

from bench.common import Cost, hprof_analyzer, interleave, measure, spread, table
from harness.java import default_jdk
from harness.product import SONDE, sonde
from harness.tomcat import Tomcat

MB = 1 << 20


class Bench:
    def __init__(self, folder: Path, rounds: int, only: str) -> None:
        self.folder, self.rounds, self.only = folder, rounds, only
        self.environment = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache")}

    def made_up(self, shape: str, count: int) -> Path:
        path = self.folder / f"{shape}-{count}.hprof"
        if not path.exists():
            measure(default_jdk().command("BigHeaps", shape, count, path, agent=None,
                                          flags=["-Xms3g", "-Xmx12g"]))
        return self.warmed(path)

    def tomcat(self) -> Path:
        path = self.folder / "tomcat.hprof"
        if not path.exists():
            server = Tomcat(self.folder / "tomcat")
            try:
                for _ in range(20):
                    server.get("/products")
                sonde("snapshot", server.pid, "--kind", "hprof", "-o", path)
            finally:
                server.close()
        return self.warmed(path)

    def compiler(self) -> Path:
        path = self.folder / "javac.hprof"
        if not path.exists():
            measure(default_jdk().command("BigHeaps", "javac", 4000, path, agent=None,
                                          flags=["-Xmx4g"]))
        return self.warmed(path)

    @staticmethod
    def warmed(path: Path) -> Path:
        measure(["cat", path])
        return path

    def reopen(self, path: Path, *options: str) -> Cost:
        return measure([SONDE, "report", path, "dominators", "--limit", 20, *options],
                       env=self.environment)

    def analyse(self, path: Path, *options: str) -> Cost:
        shutil.rmtree(self.folder / "cache", ignore_errors=True)
        return self.reopen(path, *options)

    def peer(self, path: Path) -> Cost:
        return measure([hprof_analyzer(), path, "--format", "json", "--detail", "minimal"])

    def costs(self, **trials: Callable[[], Cost]) -> list[list[Cost]]:
        return list(interleave(self.rounds, trials).values())


def seconds(costs: Iterable[Cost]) -> float:
    return statistics.median(cost.seconds for cost in costs)


def figures(costs: list[Cost]) -> list[object]:
    return [spread([cost.seconds for cost in costs], 2),
            max(cost.peak_bytes for cost in costs) // MB]


def peer_row(bench: Bench, name: str, path: Path) -> list[object]:
    """A hypervisor may take idle memory away, so Sonde runs twice in a row, both from nothing."""
    repeats = []

    def twice() -> Cost:
        first = bench.analyse(path)
        repeats.append(bench.analyse(path))
        return first

    ours, theirs = bench.costs(ours=twice, theirs=lambda: bench.peer(path))
    return [name, path.stat().st_size // MB, *figures(theirs), *figures(ours),
            f"{seconds(theirs) / seconds(ours):.1f}×", figures(repeats)[0],
            f"{seconds(theirs) / seconds(repeats):.1f}×"]


def beside_peer(bench: Bench) -> None:
    heaps: dict[str, Callable[[], Path]] = {
        "20 million small objects": lambda: bench.made_up("customers", 2_000_000),
        "A list 10 million long": lambda: bench.made_up("list", 10_000_000),
        "javac at work": bench.compiler,
        "The demo's Tomcat": bench.tomcat,
    }
    table(["Heap", "File, MB", "hprof-analyzer, s", "MB", "Sonde, s", "MB", "Ratio",
           "Sonde repeated, s", "Ratio"],
          (peer_row(bench, name, make()) for name, make in heaps.items() if bench.only in name))


def arrays(bench: Bench) -> None:
    path = bench.made_up("arrays", 4)
    ours, read = bench.costs(ours=lambda: bench.analyse(path), read=lambda: measure(["cat", path]))
    table(["Arrays", "Sonde, s", "MB", "cat, s", "Ratio"],
          [["4 of 256 MB", *figures(ours), figures(read)[0],
            f"{seconds(ours) / seconds(read):.2f}"]])


def scale(bench: Bench) -> None:
    rows = []
    for count in 200_000, 2_000_000:
        path = bench.made_up("customers", count)
        (costs,) = bench.costs(ours=lambda: bench.analyse(path))
        rows.append([count // 100_000, path.stat().st_size // MB, *figures(costs),
                     f"{bench.reopen(path).seconds:.2f}"])
    table(["Objects, millions", "File, MB", "Sonde, s", "MB", "From the cache, s"], rows)


def limit(bench: Bench) -> None:
    path = bench.made_up("customers", 2_000_000)
    table(["--memory-limit", "Sonde, s", "MB"],
          [[size, *figures([bench.analyse(path, "--memory-limit", size)])]
           for size in ("2g", "400m", "200m")])


PARTS: dict[str, Callable[[Bench], None]] = {
    "peer": beside_peer,
    "arrays": arrays,
    "scale": scale,
    "limit": limit,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="part of the name of one heap")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/var/tmp") as scratch:
        for part in options.parts:
            PARTS[part](Bench(options.folder or Path(scratch), options.rounds, options.only))


if __name__ == "__main__":
    main()
