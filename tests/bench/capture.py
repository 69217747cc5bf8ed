"""Memory snapshots beside `jcmd GC.heap_dump`: the application's pause, the time and the size."""

import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from collections.abc import Callable, Sequence

from bench.common import interleave, measure, spread, table
from harness.java import Jvm, default_jdk
from harness.product import SONDE, summary
from harness.tomcat import Tomcat

ROUNDS = 5
CUSTOMERS = 2_820_000  # 20 million objects


@dataclass(frozen=True)
class Capture:
    pause_ms: float
    seconds: float
    megabytes: float


def take(jvm: Jvm, command: Sequence[object], path: Path, longest: Callable[[], float]) -> Capture:
    time.sleep(0.3)
    longest()
    seconds = measure([*command, path]).seconds
    capture = Capture(longest(), seconds, path.stat().st_size / 1e6)
    assert command[0] != SONDE or summary(path)["capture_method"] == "fork"
    path.unlink()
    return capture


def snapshot_command(jvm: Jvm) -> list[object]:
    return [SONDE, "snapshot", jvm.pid, "--kind", "memory", "-o"]


def compare(jvm: Jvm, folder: Path, longest: Callable[[], float]) -> list[list[str]]:
    dump = [default_jdk().tool("jcmd"), jvm.pid, "GC.heap_dump"]
    results = interleave(
        ROUNDS,
        {
            "jcmd": lambda: take(jvm, dump, folder / "a.hprof", longest),
            "Sonde": lambda: take(jvm, snapshot_command(jvm), folder / "a.sonde", longest),
        },
    )
    rows = []
    for label, name, digits in [
        ("Longest pause, ms", "pause_ms", 1),
        ("Whole capture, s", "seconds", 2),
        ("File, MB", "megabytes", 1),
    ]:
        theirs, ours = ([getattr(c, name) for c in results[who]] for who in ("jcmd", "Sonde"))
        ratio = statistics.median(theirs) / statistics.median(ours)
        rows.append([label, spread(theirs, digits), spread(ours, digits), f"{ratio:.1f}×"])
    return rows


def customers(count: int, *flags: str) -> tuple[Jvm, Callable[[], float]]:
    jvm = Jvm(default_jdk().command("Customers", count, flags=["-XX:+UseG1GC", *flags]))
    jvm.expect("ready")
    jvm.ask("gc")
    jvm.ask("watch")
    return jvm, lambda: int(jvm.ask("pause")) / 1e6


def private_megabytes_of_child(jvm: Jvm, path: Path) -> float:
    """The peak of what the child has that its parent lacks."""
    client = subprocess.Popen(list(map(str, [*snapshot_command(jvm), path])))
    peak = 0
    while client.poll() is None:
        try:
            for children in Path(f"/proc/{jvm.pid}/task").glob("*/children"):
                for child in children.read_text().split():
                    rollup = Path(f"/proc/{child}/smaps_rollup").read_text()
                    peak = max(peak, int(rollup.split("Private_Dirty:")[1].split()[0]))
        except (OSError, IndexError):
            continue
    return peak * 1024 / 1e6


def large(folder: Path) -> None:
    jvm, longest = customers(CUSTOMERS, "-Xmx2g")
    table(["20 million objects", "jcmd", "Sonde", "Ratio"], compare(jvm, folder, longest))
    own = private_megabytes_of_child(jvm, folder / "b.sonde")
    heap = summary(folder / "b.sonde")
    print(
        f"The child's own memory: {own:.0f} MB, {own * 1e8 / heap['heap_total_bytes']:.1f}% "
        f"of a heap with {heap['heap_objects']:,} objects.\n"
    )
    jvm.close()


def tomcat(folder: Path) -> None:
    """Here the JVM's log gives the pauses: a thread of the test would wait for a core as well."""
    log = folder / "safepoints"
    server = Tomcat(folder / "tomcat", flags=["-XX:+UseG1GC", f"-Xlog:safepoint:file={log}"])
    server.start_load()
    time.sleep(8)
    with log.open() as lines:
        rows = compare(
            server,
            folder,
            lambda: max(
                (
                    int(line.split("Total: ")[1].split()[0]) / 1e6
                    for line in lines
                    if "Total: " in line
                ),
                default=0,
            ),
        )
    server.close()
    table(["Tomcat under load", "jcmd", "Sonde", "Ratio"], rows)


def growth(folder: Path) -> None:
    rows = []
    for gigabytes in 1, 4, 16:
        row: list[object] = [gigabytes]
        for pages in "-XX:-UseTransparentHugePages", "-XX:+UseTransparentHugePages":
            size = f"{gigabytes}g"
            jvm, longest = customers(
                1000, f"-Xms{size}", f"-Xmx{size}", "-XX:+AlwaysPreTouch", pages
            )
            command = [*snapshot_command(jvm)[:-1], "--fork", "-o"]
            row.append(
                spread([take(jvm, command, folder / "a", longest).pause_ms for _ in range(3)])
            )
            jvm.close()
        rows.append(row)
    table(["Resident heap, GB", "Pause with 4 KB pages, ms",
           "With `-XX:+UseTransparentHugePages`, ms"], rows)


def main() -> None:
    for part in large, tomcat, growth:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))


if __name__ == "__main__":
    main()
