"""What probes cost beside JFR's method timing, and how true their times are.

    python3 -m bench.tracing [calls] [javac] [truth]
"""

import statistics
import subprocess
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path
from collections.abc import Sequence

from bench.common import interleave, measure, spread, table
from harness.java import agent_flags, all_jdks
from harness.product import summary
from harness.tracing import MODES, known_shares, library

JDK = all_jdks()[25]
TREE = "CallCost$Tree"


def calls(folder: Path) -> None:
    def cost(threads: int, agent: str | None, flags: Sequence[str] = ()) -> float:
        return float(JDK.run("CallCost", threads, agent=agent, flags=flags).split()[-1])

    jfr = [f"-XX:StartFlightRecording:method-timing={TREE},filename={folder}/a.jfr"]
    columns = []
    for threads in (1, 2, 8):
        trials = {"plain": partial(cost, threads, None), "JFR": partial(cost, threads, None, jfr)}
        trials |= {f"`{mode}`": partial(cost, threads, f"{mode},include={TREE}") for mode in MODES}
        results = interleave(3 if threads < 8 else 1, trials)
        plain = statistics.median(results.pop("plain"))
        columns.append({name: [each - plain for each in costs] for name, costs in results.items()})
    alone = {name: statistics.median(costs) for name, costs in columns[0].items()}
    table(["ns added per call", "1 thread", "2 threads", "8 threads", "Against JFR, 1 thread"],
          [[name, *(spread(column[name], 2) for column in columns), f"{added / alone['JFR']:.3f}"]
           for name, added in alone.items()])


def javac(folder: Path) -> None:
    zipfile.ZipFile(library("commons-math3-sources")).extractall(folder)
    (folder / "files").write_text("\n".join(map(str, sorted(folder.rglob("*.java")))))

    def seconds(mode: str | None) -> float:
        (folder / "a.sonde").unlink(missing_ok=True)
        agent = mode and f"{mode},include=com.sun.tools.javac.*,file={folder}/a.sonde"
        cost = measure([JDK.tool("javac"), *(f"-J{flag}" for flag in agent_flags(agent)), "-nowarn",
                        "-Xlint:none", "-d", folder / "classes", f"@{folder}/files"],
                       stderr=subprocess.DEVNULL)
        assert not mode or summary(folder / "a.sonde")["instrumented_methods"] > 5000
        return cost.seconds

    results = interleave(3, {mode or "plain": partial(seconds, mode)
                             for mode in (None, "counting", "tracing")})
    plain = statistics.median(results["plain"])
    table(["javac", "Seconds", "Against plain"],
          [(name, spread(each, 2), f"{statistics.median(each) / plain:.2f}")
           for name, each in results.items()])


def truth(folder: Path) -> None:
    rows = []
    for unit in (1, 5, 20, 200, 20_000):
        methods, lines = known_shares(JDK, folder, unit, 3000)
        rows.append((unit, *(" / ".join(f"{share:.1f}" for share in each)
                             for each in (methods, lines))))
    table(["Steps in the cheapest", "Methods, % (10 / 30 / 60)", "Lines, % (10 / 30 / 60)"], rows)


if __name__ == "__main__":
    for part in (calls, javac, truth):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
