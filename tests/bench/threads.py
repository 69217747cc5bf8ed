"""The modes wall and locks beside async-profiler, virtual threads, and the timeline's frame rate.

    cd tests && ../scripts/python -m bench.threads [wall] [locks] [deadlock] [virtual] [timeline]
"""

import functools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from collections.abc import Callable, Sequence

from bench.common import async_profiler, interleave, spread, table
from harness.java import Jdk, Jvm, agent_flags, all_jdks, default_jdk
from harness.product import BUILD, report, summary, wait_for
from harness.scenes import play

ROUNDS = int(os.environ.get("SONDE_ROUNDS", 5))


def start(main: str, flags: Sequence[str], jdk: Jdk | None = None,
          classpath: Sequence[object] = ()) -> Jvm:
    jvm = Jvm((jdk or default_jdk()).command(main, agent=None, flags=flags, classpath=classpath))
    jvm.expect("ready")
    return jvm


def profilers(folder: Path, ours: str, theirs: str) -> dict[str, list[str]]:
    return {
        "No agent": [],
        "Sonde": agent_flags(ours),
        "async-profiler": [f"-agentpath:{async_profiler()}=start,{theirs},file={folder}/a.jfr"],
    }


def cpu_seconds(pid: int) -> float:
    return time.clock_gettime((~pid << 3) | 2)  # the clock of a whole process


def idle_load(flags: Sequence[str]) -> float:
    jvm = start("Stalls", ["-Dthreads=2000", *flags])
    play(jvm, "idle")
    time.sleep(1)
    before, began = cpu_seconds(jvm.pid), time.monotonic()
    time.sleep(2)
    load = 100 * (cpu_seconds(jvm.pid) - before) / (time.monotonic() - began)
    if any("libsonde" in flag for flag in flags):
        print("Sonde's interval:", summary(jvm.pid)["wall_interval_ns"], "ns", file=sys.stderr)
    jvm.close()
    return load


def wall(folder: Path) -> None:
    rows = []
    for interval in ["10ms", "50ms"]:
        trials = profilers(folder, f"wall,interval={interval}", f"wall={interval}")
        loads = interleave(3, {name: functools.partial(idle_load, flags)
                               for name, flags in trials.items()})
        base, ours, theirs = (statistics.median(each) for each in loads.values())
        rows.append([interval, *map(spread, loads.values()),
                     f"{(ours - base) / (theirs - base):.2f}"])
    table(["% of a core", "No agent", "Sonde", "async-profiler", "Ratio of the added CPU"], rows)


def fight(scene: str, flags: Sequence[str]) -> float:
    jvm = start("Locks", ["-Dmillis=700", *flags])
    play(jvm, scene)
    before = cpu_seconds(jvm.pid)
    turns = int(play(jvm, scene)) + int(play(jvm, scene))
    used = cpu_seconds(jvm.pid) - before
    jvm.close()
    return used / turns * 1e6


def locks(folder: Path) -> None:
    rows = []
    trials = profilers(folder, "locks", "lock=0")
    for name, scene in [("A fair `ReentrantLock`", "fightOverFairLock"),
                        ("A monitor whose owner parks", "fightOverSlowMonitor"),
                        ("A monitor that is mostly had by spinning", "fightOverMonitor")]:
        results = interleave(ROUNDS, {who: functools.partial(fight, scene, flags)
                                      for who, flags in trials.items()})
        rows.append([name, *map(spread, results.values())])
    table(["Workload", "No agent", "Sonde", "async-profiler"], rows)


def seconds_to_find(file: Path, delay: float) -> float:
    """Asking the JVM would start a search, so this reads its recording."""
    jvm = start("Locks", agent_flags(f"file={file}"))
    time.sleep(1.5 + delay)
    play(jvm, "deadlocks")
    began = time.monotonic()
    wait_for(lambda: len(report(file, "deadlocks")) == 7)
    seconds = time.monotonic() - began
    jvm.close()
    return seconds


def deadlock(folder: Path) -> None:
    table(["Deadlocks", "Found after, s"],
          [["Three cycles, with no mode on",
            spread([seconds_to_find(folder / str(i), i / 10) for i in range(10)], 2)]])


def million(jdk: Jdk, classes: Path, flags: Sequence[str]) -> tuple[float, float]:
    jvm = start("Virtuals", ["-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC",
                             "-Djdk.virtualThreadScheduler.parallelism=1", "-Dthreads=10000",
                             *flags], jdk, [classes])
    for _ in range(50):
        play(jvm, "million")
    before = cpu_seconds(jvm.pid)
    seconds = sum(int(play(jvm, "million")) for _ in range(100)) / 1e9
    used = cpu_seconds(jvm.pid) - before
    jvm.close()
    return seconds, used


def virtual(folder: Path) -> None:
    rows = []
    trials = {"Empty agent": [f"-agentpath:{BUILD}/tests/libempty-agent.so"],
              "Sonde, idle": agent_flags("")}
    for jdk in [jdk for jdk in all_jdks().values() if jdk.version >= 21]:
        classes = jdk.compile("jdk21/Virtuals.java", folder / str(jdk.version))
        results = interleave(2 * ROUNDS, {name: functools.partial(million, jdk, classes, flags)
                                          for name, flags in trials.items()})
        for column, figure in enumerate(["Seconds", "CPU seconds"]):
            empty, ours = ([run[column] for run in runs] for runs in results.values())
            rows.append([jdk.version, figure, spread(empty, 2), spread(ours, 2),
                         f"{statistics.median(ours) / statistics.median(empty):.2f}"])
    table(["JDK", "Figure", "Empty agent", "Sonde, idle", "Ratio"], rows)


def timeline(folder: Path) -> None:
    from harness.lanes import AREA
    from harness.viewer import Viewer

    subprocess.run([BUILD / "tests" / "make-hour", folder / "hour.sonde"], check=True)
    stalls, rows = folder / "stalls", []
    window = Viewer(folder, "hour.sonde", "--page", "threads",
                    environment={"SONDE_STALLS": str(stalls)})
    window.description(AREA, "pool-")
    for layout in ["By pool", "Each thread"]:
        window.point(AREA, at=(0.6, 0.5))
        time.sleep(1)
        seen = len(stalls.read_text().splitlines())
        for turn in [("ctrl", 4, 20), ("shift", 5, 40), ("ctrl", 4, 60), ("ctrl", 5, 80)]:
            window.turn_wheel(*turn)
        turns = [int(line.split()[1]) / 1e6 for line in stalls.read_text().splitlines()[seen:]]
        rows.append([layout, len(turns), spread(turns or [0])])
        window.click("Group by Pool", "check box")
    window.close()
    table(["Lanes", "Frames over 5 ms, of 200", "Their length in ms"], rows)


def main() -> None:
    parts: list[Callable[[Path], None]] = [wall, locks, deadlock, virtual, timeline]
    for part in parts:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))


if __name__ == "__main__":
    main()
