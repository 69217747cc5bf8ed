"""How fast recordings open: Sonde's snapshots, and JFR files beside the other readers.

Run from tests/: python3 -m bench.reading [snapshot] [jdk] [jdk-allocations] [async-profiler]
The JFR files are kept in the cache, since recording them takes a minute.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Mapping, Sequence

from bench.common import async_profiler, interleave, measure, spread, table
from harness.java import all_jdks
from harness.product import BUILD, CACHE, SONDE, summary
from harness.tomcat import Tomcat

JFR_BYTES = 100_000_000
RECORDED_SECONDS = {"jdk": 20, "jdk-allocations": 60, "async-profiler": 20}
JDK = all_jdks()[25]


def compare(rounds: int, commands: Mapping[str, Sequence[object]]) -> None:
    costs = interleave(rounds, {name: partial(measure, words) for name, words in commands.items()})
    first = statistics.median(cost.seconds for cost in next(iter(costs.values())))
    table(["", "Seconds", "Times the first", "Peak memory, MB"], [
        [name, spread([cost.seconds for cost in runs], 2),
         f"{statistics.median(cost.seconds for cost in runs) / first:.1f}",
         max(cost.peak_bytes for cost in runs) >> 20]
        for name, runs in costs.items()
    ])


def snapshot() -> None:
    with tempfile.NamedTemporaryFile(suffix=".sonde") as file:
        subprocess.run([BUILD / "tests" / "make-snapshot", "1000000"], stdout=file, check=True)
        print(f"A snapshot of 1,000,000 samples, {Path(file.name).stat().st_size >> 20} MB\n")
        views = ["methods", "tree --limit 1000", "tree --by-thread --limit 1000", "lines",
                 "tree --invert --limit 1000", "callers --method step1 --limit 1000", "findings"]
        compare(5, {f"`{view}`": [SONDE, "report", file.name, *view.split()] for view in views})


def flags_for(writer: str, path: Path) -> list[str]:
    jfr = f"-XX:StartFlightRecording=filename={path},settings=profile,maxsize=100m"
    return {
        "jdk": [f"{jfr},jdk.ExecutionSample#period=1ms"],
        "jdk-allocations": [f"{jfr},jdk.ObjectAllocationInNewTLAB#enabled=true", "-XX:TLABSize=4k",
                            "-XX:-ResizeTLAB"],
        "async-profiler": [
            f"-agentpath:{async_profiler()}=start,event=cpu,interval=250us,file={path}"],
    }[writer]


def recording(writer: str) -> Path:
    """The loaded shop's recording, repeated until the file is large enough."""
    large = CACHE / "bench" / f"{writer}.jfr"
    if large.exists():
        return large
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "shop.jfr"
        shop = Tomcat(Path(folder) / "tomcat", agent=None, flags=flags_for(writer, path), jdk=JDK)
        try:
            shop.start_load()
            time.sleep(RECORDED_SECONDS[writer])
        finally:
            shop.close()
        data = path.read_bytes()
    large.parent.mkdir(exist_ok=True)
    large.write_bytes(data * max(round(JFR_BYTES / len(data)), 1))
    return large


def jfr(writer: str) -> None:
    path = recording(writer)
    facts = summary(path)
    print(f"Written by {writer}: {path.stat().st_size / 1e6:.0f} MB, {facts['chunks']} chunks, "
          f"{facts['cpu_samples']:,} CPU samples\n")
    compare(3, {
        "`sonde report FILE methods`": [SONDE, "report", path, "methods"],
        "`jfr view hot-methods FILE`": [JDK.tool("jfr"), "view", "hot-methods", path],
    })


if __name__ == "__main__":
    for part in sys.argv[1:] or ["snapshot", "jdk", "jdk-allocations", "async-profiler"]:
        snapshot() if part == "snapshot" else jfr(part)
