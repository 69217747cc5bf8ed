"""How often `diff --fail-over` errs, on real runs of one program and of a slower twin.

    python3 -m bench.comparing [real] [simulated]
"""

import random
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from collections.abc import Sequence

from bench.common import table
from harness.java import default_jdk
from harness.product import BUILD, report, sonde

SAME_RUNS, SLOWER_RUNS, RUNS_A_SIDE, TRIALS = 20, 10, 5, 100
SEED = "R02S5eed5eed5eed5eed5eed5eed5eed5eed"
JDK = default_jdk()


def record(folder: Path, percent: int, number: int) -> Path:
    stem = folder / f"{percent}-{number}"
    # Inlined, this loop gets its caller's debug information, in any profiler.
    flags = ["-Xmx64m", "-XX:+UseSerialGC", "-XX:CompileCommand=dontinline,Busy::hot"]
    JDK.run("Scaled", percent, agent=f"cpu,alloc,file={stem}.sonde", flags=flags)
    JDK.run("Scaled", percent, f"{stem}.hprof", agent=None, flags=flags)
    return stem


def raises_alarm(before: Sequence[Path], after: Sequence[Path], words: Sequence[str]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        sides = [Path(folder) / "before", Path(folder) / "after"]
        for side, runs in zip(sides, (before, after)):
            side.mkdir()
            for run in runs:
                (side / run.name).symlink_to(run)
        result = sonde("diff", *sides, *words, "--fail-over", "10%", "--limit", 1, status=None)
    assert result.returncode in (0, 3), result.stderr
    return result.returncode == 3


def judge(same: list[Path], slower: list[Path], column: str, words: Sequence[str]) -> list[object]:
    chance = random.Random(1)
    figures = [max(row[column] for row in report(run, *words)) for run in same]
    false_alarms = found = 0
    for _ in range(TRIALS):
        drawn = chance.sample(same, 2 * RUNS_A_SIDE)
        false_alarms += raises_alarm(drawn[:RUNS_A_SIDE], drawn[RUNS_A_SIDE:], words)
        found += raises_alarm(drawn[:RUNS_A_SIDE], chance.sample(slower, RUNS_A_SIDE), words)
    return [f"`{' '.join(words)}`", f"{statistics.stdev(figures) / statistics.mean(figures):.1%}",
            false_alarms, found]


def real() -> None:
    with tempfile.TemporaryDirectory() as folder:
        order = [100] * SAME_RUNS + [120] * SLOWER_RUNS
        random.Random(1).shuffle(order)
        stems = [(percent, record(Path(folder), percent, i)) for i, percent in enumerate(order)]

        def runs(percent: int, ending: str) -> list[Path]:
            return [stem.with_suffix(ending) for each, stem in stems if each == percent]

        table(["View", "Spread of runs", f"False alarms in {TRIALS}", f"Found in {TRIALS}"], [
            judge(runs(100, ending), runs(120, ending), column, words.split())
            for ending, column, words in [
                (".sonde", "time_ns", "methods"),
                (".sonde", "time_ns", "methods --method Busy.hot"),
                (".sonde", "bytes", "methods --measure alloc"),
                (".hprof", "retained_bytes", "classes --class Scaled"),
            ]
        ])


def simulated() -> None:
    """The unit test draws the runs, and tells what it counted."""
    output = subprocess.check_output([BUILD / "tests" / "test-compare", f"--seed={SEED}"],
                                     text=True)
    alarms: dict[tuple[str, str, str], dict[bool, str]] = {}
    for runs, spread, samples, growth, count in re.findall(
            r"(\d+) runs, spread (\S+), (\d+) samples, growth (\S+): (\d+) alarms", output):
        key = runs, f"{float(spread):.0%}", f"{int(samples):,}"
        alarms.setdefault(key, {}).setdefault(float(growth) > 0, count)
    table(["Runs a side", "Spread", "Samples a run", "False alarms", "Found"],
          [[*key, counts[False], counts.get(True, "not tried")] for key, counts in alarms.items()])


if __name__ == "__main__":
    for part in real, simulated:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
