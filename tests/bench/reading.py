"""How fast recordings open: Sonde's snapshots, and JFR files beside the other readers.

Run from tests/: python3 -m bench.reading [snapshot] [jfr]
The JFR files are kept in the cache, since recording them takes a minute.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from collections.abc import Mapping, Sequence

from bench.common import Cost, async_profiler, interleave, measure, spread, table
from harness.java import all_jdks
from harness.product import BUILD, CACHE, SONDE, summary
from harness.tomcat import Tomcat

JFR_BYTES = 100_000_000
RECORDED_SECONDS = {"jdk": 20, "jdk-allocations": 60, "async-profiler": 20}
WRITERS = {
    "jdk-allocations": "The JDK's, mostly allocation events",
    "jdk": "The JDK's, sampling each millisecond",
    "async-profiler": "async-profiler's, sampling each 250 µs",
}
JDK = all_jdks()[25]


def costs(rounds: int, commands: Mapping[str, Sequence[object]]) -> dict[str, list[Cost]]:
    return interleave(rounds, {name: partial(measure, words) for name, words in commands.items()})


def snapshot() -> None:
    views = ["findings", "methods", "lines", "tree --limit 1000", "tree --invert --limit 1000",
             "callers --method step1 --limit 1000", "tree --by-thread --limit 1000"]
    with tempfile.NamedTemporaryFile(suffix=".sonde") as file:
        subprocess.run([BUILD / "tests" / "make-snapshot", "1000000"], stdout=file, check=True)
        results = costs(5, {view: [SONDE, "report", file.name, *view.split()] for view in views})
    table(["`sonde report FILE …`", "Seconds", "Peak memory, MB"],
          [[f"`{view}`", spread([cost.seconds for cost in runs], 2),
            max(cost.peak_bytes for cost in runs) >> 20] for view, runs in results.items()])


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


def jfr_row(writer: str) -> list[object]:
    path = recording(writer)
    facts = summary(path)
    theirs, ours = ([cost.seconds for cost in runs] for runs in costs(3, {
        "jfr": [JDK.tool("jfr"), "view", "hot-methods", path],
        "sonde": [SONDE, "report", path, "methods"],
    }).values())
    return [WRITERS[writer], facts["chunks"], f"{facts['cpu_samples']:,}", spread(theirs, 2),
            spread(ours, 2), f"{statistics.median(theirs) / statistics.median(ours):.1f}×"]


def jfr() -> None:
    table(["Recording", "Chunks", "CPU samples", "`jfr`, s", "Sonde, s", "Ratio"],
          map(jfr_row, WRITERS))


if __name__ == "__main__":
    for part in snapshot, jfr:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
