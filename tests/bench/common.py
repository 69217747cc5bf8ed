"""What the benchmarks share: the peers, timing, and Markdown tables."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from collections.abc import Callable, Iterable, Mapping, Sequence

from harness.product import CACHE


def _peer(name: str) -> Path:
    path = CACHE / "peers" / name
    if not path.exists():
        sys.exit(f"{path} is missing. Run scripts/install-peers.")
    return path


def async_profiler() -> Path:
    return _peer("libasyncProfiler.so")


def hprof_analyzer() -> Path:
    return _peer("bin/hprof-analyzer")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def measure(command: Sequence[object], **options: Any) -> Cost:
    """Runs a command, which must succeed, and drops its output."""
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, **options
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, f"{command}: {process.returncode}"
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def interleave[T](rounds: int, trials: Mapping[str, Callable[[], T]]) -> dict[str, list[T]]:
    """Runs the trials in turn, each round from another one, so that drift hits all alike."""
    names = list(trials)
    results: dict[str, list[T]] = {name: [] for name in names}
    for turn in range(rounds):
        first = turn % len(names)
        for name in names[first:] + names[:first]:
            results[name].append(trials[name]())
    return results


def spread(values: Sequence[float], digits: int = 1) -> str:
    """The median, and the range of several."""
    if len(values) == 1:
        return f"{values[0]:.{digits}f}"
    low, middle, high = min(values), statistics.median(values), max(values)
    return f"{middle:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
