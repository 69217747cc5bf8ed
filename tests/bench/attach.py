"""Attach to first sample beside async-profiler, and the bandwidth of a live connection."""

import os
import statistics
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from bench.common import async_profiler, interleave, spread, table
from harness.link import Link
from harness.product import SONDE, sonde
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
    """KB/s of TLS from a loaded Tomcat: over the first 5 s, and the next 15."""
    token = make_token(folder / "token")
    server = warm_tomcat(folder / "live", f"listen=127.0.0.1:0,token-file={token}")
    server.start_load()
    with Link(str(ask("status", server.pid)["listen"])) as link:
        marks: list[int] = []
        threading.Timer(5, lambda: marks.append(link.received)).start()
        sonde("record", link.address, "--token-file", token, "--duration", "20s", "-o", os.devnull)
        server.close()
        return [marks[0] / 5e3, (link.received - marks[0]) / 15e3]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        times = interleave(ROUNDS, {"Sonde": lambda: attach_ms(Path(name), "Sonde"),
                                    "async-profiler": lambda: attach_ms(Path(name), "peer")})
        ours = statistics.median(times["Sonde"])
        table(["Tool", "Attach to sampling, ms", "Ratio"],
              [[tool, spread(ms), f"{statistics.median(ms) / ours:.2f}"]
               for tool, ms in times.items()])
        table(["KB/s, first 5 s", "KB/s, next 15 s"], [[f"{x:.1f}" for x in bandwidth(Path(name))]])


if __name__ == "__main__":
    main()
