"""How the window keeps up: with a million samples, and left connected to a loaded Tomcat.

Run from tests/: python3 -m bench.window [snapshot] [live]
"""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, Iterator

from bench.common import spread, table
from harness.product import BUILD
from harness.tomcat import Tomcat
from harness.viewer import Viewer

LIVE_SECONDS = 10


def cpu_seconds(window: Viewer) -> float:
    fields = Path(f"/proc/{window.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_mb(window: Viewer) -> int:
    status = Path(f"/proc/{window.process.pid}/status").read_text()
    return int(re.findall(r"VmRSS:\s*(\d+)", status)[0]) >> 10


def settle(window: Viewer) -> None:
    before = -1.0
    while (now := cpu_seconds(window)) - before > 0.011:
        before = now
        time.sleep(0.25)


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


def snapshot(folder: Path) -> None:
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


def live(folder: Path) -> None:
    log, rows = folder / "live-stalls", []
    with contextlib.closing(Tomcat(folder / "tomcat", agent="cpu")) as shop, contextlib.closing(
            Viewer(folder, shop.pid, environment={"SONDE_STALLS": str(log)})) as window:
        shop.start_load()
        for page in ("Overview", "CPU", "Telemetry"):
            window.page(page)
            time.sleep(2)
            since_ns, before = time.monotonic_ns(), cpu_seconds(window)
            time.sleep(LIVE_SECONDS)
            rows.append([page, f"{100 * (cpu_seconds(window) - before) / LIVE_SECONDS:.1f}",
                         longest_stall(log, since_ns)[0], str(resident_mb(window))])
    table(["Live page", "Share of a core, %", "Longest stall, ms", "Resident, MB"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (snapshot, live):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(scratch))
