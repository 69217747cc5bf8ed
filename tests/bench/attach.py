"""Attach to first sample beside async-profiler, and the bandwidth of a live connection."""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from bench.common import async_profiler, interleave, spread, table
from harness.link import Link
from harness.product import SONDE
from harness.steering import ask, make_token
from harness.tomcat import Tomcat

ROUNDS = 5


def warm_tomcat(folder: Path, agent: str | None) -> Tomcat:
    server = Tomcat(folder, agent=agent)
    for _ in range(150):
        server.get("/products")
    return server


def timed(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    return (time.perf_counter() - start) * 1000


def attach_ms(folder: Path, tool: str) -> float:
    """From the command's start until it returns with the sampler running, on a new JVM."""
    server = warm_tomcat(Path(tempfile.mkdtemp(dir=folder)), None)
    try:
        time.sleep(1)
        if tool == "Sonde":
            return timed(SONDE, "start", server.pid, "cpu")
        return timed("jattach", server.pid, "load", async_profiler(), "true", "start,event=cpu")
    finally:
        server.close()


def bandwidth(folder: Path) -> list[float]:
    """KB/s of TLS from a loaded Tomcat, in each of the first 40 seconds of sampling."""
    token = make_token(folder / "token")
    server = warm_tomcat(folder / "live", f"listen=127.0.0.1:0,token-file={token}")
    server.start_load()
    with Link(str(ask("status", server.pid)["listen"])) as link, subprocess.Popen(
            [SONDE, "record", link.address, "--token-file", token, "-o", os.devnull]):
        marks = [0]
        for _ in range(40):
            time.sleep(1)
            marks.append(link.received)
        server.close()
    return [(after - before) / 1000 for before, after in zip(marks, marks[1:])]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        times = interleave(ROUNDS, {"Sonde": lambda: attach_ms(Path(name), "Sonde"),
                                    "async-profiler": lambda: attach_ms(Path(name), "peer")})
        ours = statistics.median(times["Sonde"])
        table(["Tool", "Attach to sampling, ms", "Ratio"],
              [[tool, spread(ms), f"{statistics.median(ms) / ours:.2f}"]
               for tool, ms in times.items()])
        rates = bandwidth(Path(name))
        table(["Live sampling", "KB/s"], [
            ["Mean", f"{statistics.mean(rates):.1f}"],
            ["Median second", f"{statistics.median(rates):.1f}"],
            ["Busiest 10 s", f"{max(sum(rates[i:i + 10]) for i in range(len(rates))) / 10:.1f}"]])


if __name__ == "__main__":
    main()
