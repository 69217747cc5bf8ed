"""How the window keeps up: with a million samples, on large inputs, and left connected.

    cd tests && ../scripts/python -m bench.window [--folder INPUTS] [PART...]
"""

import argparse
import contextlib
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from collections.abc import Callable, Iterator

from bench.common import spread, table
from bench.inputs import INPUTS, running, saved
from harness.java import default_jdk
from harness.product import BUILD, CACHE, summary
from harness.tomcat import Tomcat
from harness.viewer import Viewer

SAVED = ["tomcat-minute", "tomcat-hour", "methods-100k", "threads-2000", "heap-10m", "heap-100m"]
RUNNING = ["methods-100k", "threads-2000"]
WATCHED = ["Overview", "CPU/Flame Graph", "CPU/Call Tree", "CPU/Methods", "Threads/Timeline",
           "Threads/Totals", "Threads/Locks", "Memory/Allocations", "Memory/Leaks", "Memory/Ledger",
           "GC", "JIT", "Telemetry", "Summary"]
ROUNDS, WATCH_SECONDS = 10, 8
ENDLESS_MINUTES = 6


def cpu_seconds(window: Viewer) -> float:
    fields = Path(f"/proc/{window.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_mb(window: Viewer) -> int:
    status = Path(f"/proc/{window.process.pid}/status").read_text()
    return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) >> 10


def busy_ns(window: Viewer) -> int:
    """How long its threads have run, or waited to."""
    total = 0
    for path in Path(f"/proc/{window.process.pid}/task").glob("*/schedstat"):
        with contextlib.suppress(OSError):
            total += sum(map(int, path.read_text().split()[:2]))
    return total


def settle(window: Viewer) -> float:
    """Waits until the window has been all but idle for a while, and returns when that began."""
    last_busy, before = time.monotonic(), busy_ns(window)
    while time.monotonic() < last_busy + 0.25:
        time.sleep(0.02)
        now = busy_ns(window)
        if abs(now - before) > 4e6:
            last_busy = time.monotonic()
        before = now
    return last_busy


def longest_stall(log: Path, since_ns: int) -> list[str]:
    """In milliseconds: on the clock, and of the main thread's CPU time."""
    turns = [list(map(int, line.split())) for line in log.read_text().splitlines()]
    return [f"{max((turn[i] for turn in turns if turn[0] > since_ns), default=5e6) / 1e6:.0f}"
            for i in (1, 2)]


def steps(window: Viewer) -> Iterator[tuple[str, Callable[[], object]]]:
    def search(text: str) -> None:
        window.press("ctrl+f")
        window.type(text)
        settle(window)
        window.press("Return", "Escape")

    def expand() -> None:
        window.click("Call Tree", "table", at=(0.3, 0.5))
        window.press("Home", "asterisk", "End")

    def zoom() -> None:
        window.click("Flame graph", "drawing area", times=2, at=(0.3, 0.8))

    yield "Drag a range", lambda: window.drag("Timeline", 0.3, 0.9)
    yield "Clear it", lambda: window.press("Escape")
    yield "Search the flame graph", lambda: search("step12")
    yield "Zoom into a frame", zoom
    yield "Open the call tree", lambda: window.page("Call Tree")
    yield "Expand it", expand
    yield "Search it", lambda: search("Service2499")
    yield "Invert it", lambda: window.press("i")
    yield "Open the methods", lambda: window.page("Methods")
    yield "Sort them by name", lambda: window.sort("Methods", "Method")
    yield "Search them", lambda: search("step12")
    yield "Open the inverted flame graph", lambda: window.page("Flame Graph")
    yield "Open the overview", lambda: window.page("Overview")
    yield "Close the tab", lambda: window.press("ctrl+w")


def snapshot(folder: Path, inputs: Path) -> None:
    path, log = folder / "million.sonde", folder / "stalls"
    with path.open("w") as file:
        subprocess.run([BUILD / "tests" / "make-snapshot", "1000000"], stdout=file, check=True)

    def open_window(page: str) -> contextlib.closing[Viewer]:
        return contextlib.closing(
            Viewer(folder, path, "--page", page, environment={"SONDE_STALLS": str(log)}))

    def time_opening(page: str) -> float:
        with open_window(page) as window:
            window.rows("Hot Spots", 1)
            if page == "cpu":
                window.description("Flame graph", "All")
            return time.monotonic() - window.started

    table(["From the start of the program to", "Seconds"],
          [[name, spread([time_opening(page) for _ in range(5)], 2)]
           for name, page in [("The overview", "overview"), ("The flame graph", "cpu")]])

    log.unlink()
    with open_window("cpu") as window:
        window.description("Flame graph", "All")
        rows = [["Start and open", *longest_stall(log, 0)]]
        for name, step in steps(window):
            since_ns = time.monotonic_ns()
            step()
            settle(window)
            rows.append([name, *longest_stall(log, since_ns)])
    table(["Step", "Longest stall, ms", "Of CPU time, ms"], rows)


def time_pages(folder: Path, source: object) -> dict[str, str]:
    """For each page, the seconds from the key that first turns to it until all its work is done."""
    log = folder / "page-stalls"
    log.write_text("")
    environment = {"SONDE_STALLS": str(log), "XDG_CACHE_HOME": tempfile.mkdtemp(dir=folder)}
    with contextlib.closing(Viewer(folder, source, environment=environment)) as window:
        pages = window.find("Pages", "page tab list")
        costs = {"Start, and the overview": f"{settle(window) - window.started:.2f}"}

        def turn(key: str, path: str) -> None:
            start = time.monotonic()
            window.press(key)
            costs[path] = f"{settle(window) - start:.2f}"

        for number, page in list(enumerate(window.tabs(pages), 1))[1:]:
            turn(f"ctrl+{number}", page.name)
            if window.shows("Views", "page tab list", page):
                first, *others = window.tabs(window.find("Views", "page tab list", page))
                costs[f"{page.name}: {first.name}"] = costs.pop(page.name)
                for inner, view in enumerate(others, 2):
                    turn(f"alt+{inner}", f"{page.name}: {view.name}")
        return {**costs, "Longest stall, ms": longest_stall(log, 0)[0],
                "Resident at the end, MB": str(resident_mb(window))}


def page_rows(columns: list[dict[str, str]]) -> list[list[str]]:
    order = ["Start", "CPU", "Threads", "Memory", "GC", "JIT", "Telemetry", "Summary", "Longest",
             "Resident"]
    paths = sorted(dict.fromkeys(path for column in columns for path in column),
                   key=lambda path: order.index(re.split(r"\W", path)[0]))
    return [[path, *(column.get(path, "") for column in columns)] for path in paths]


def time_saved(folder: Path, inputs: Path) -> None:
    table(["Saved, seconds", *SAVED],
          page_rows([time_pages(folder, saved(inputs, name)) for name in SAVED]))


def time_live(folder: Path, inputs: Path) -> None:
    columns = []
    for name in RUNNING:
        with INPUTS[name](folder / f"{name}.sonde") as jvm:
            columns.append(time_pages(folder, jvm.pid))
    table(["Live, seconds", *RUNNING], page_rows(columns))


def watch(window: Viewer, path: str) -> float:
    """Returns the share of a core that the window takes on that page, in percent."""
    window.page(*path.split("/"))
    settle(window)
    start, before = time.monotonic(), cpu_seconds(window)
    time.sleep(WATCH_SECONDS)
    return 100 * (cpu_seconds(window) - before) / (time.monotonic() - start)


def connected(folder: Path, inputs: Path) -> None:
    agent = "cpu,wall,locks,alloc,interval=1ms,history=2m"
    rounds, sizes = [], []
    with contextlib.closing(Tomcat(folder / "tomcat", agent=agent)) as shop, \
            contextlib.closing(Viewer(folder, shop.pid)) as window:
        shop.start_load()
        for _ in range(ROUNDS):
            rounds.append([watch(window, path) for path in WATCHED])
            samples = summary(shop.pid)["wall_samples"] / 1e6
            sizes.append([f"{(time.monotonic() - window.started) / 60:.0f}", f"{samples:.1f}",
                          resident_mb(window)])
        first_visits = time_pages(folder, shop.pid)
    table(["Page of a second window", "Seconds"], page_rows([first_visits]))
    table(["Minutes connected", "Wall samples, millions", "Resident, MB"], sizes)
    table(["Live page", "Share of a core, %"],
          [[path.replace("/", ": "), spread(each)] for path, *each in zip(WATCHED, *rounds)])


def endless(folder: Path, inputs: Path) -> None:
    rows = []
    with running(default_jdk().command("Maze", 50, agent="cpu,interval=1ms")) as jvm, \
            contextlib.closing(Viewer(folder, jvm.pid, "--page", "cpu")) as window:
        for minute in range(1, ENDLESS_MINUTES + 1):
            sizes, before = [], cpu_seconds(window)
            for _ in range(60):
                time.sleep(1)
                sizes.append(resident_mb(window))
            rows.append([minute, spread(sizes, 0), f"{(cpu_seconds(window) - before) / 0.6:.1f}"])
    table(["Minute", "Resident, MB", "Share of a core, %"], rows)


PARTS = {"snapshot": snapshot, "saved": time_saved, "live": time_live, "connected": connected,
         "endless": endless}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--folder", type=Path, default=CACHE / "bench")
    parser.add_argument("parts", nargs="*")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for part in options.parts or PARTS:
            PARTS[part](Path(scratch), options.folder.resolve())
