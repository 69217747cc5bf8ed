"""Runs Torment while clients connect, toggle every mode, take snapshots and vanish."""

import argparse
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from harness.java import Jdk, Jvm, chosen_jdks
from harness.product import ROOT, report, sonde, summary
from harness.wire import hello, request

MODES = re.findall(r'OPTION\("(\w+)", MODE', (ROOT / "include/sonde/options.def").read_text())
INSTRUMENTING = {"tracing", "counting", "lines"}
COLLECTORS = ["G1", "Parallel", "Serial", "Z", "Shenandoah"]
# With no heap left, the JDK's own native method throws twice, and -Xcheck:jni says so.
JDK_SLIP = re.compile(r"WARNING in native method: .*\n(\tat sun.management.MemoryPoolImpl.*\n)+")
VIEWS = ["methods", "threads", "jit", "ledger", "findings", "gc", "classes"]


@dataclass
class Tally:
    cycles: int = 0
    samples: int = 0
    snapshots: int = 0


def has_collector(jdk: Jdk, collector: str) -> bool:
    command = [jdk.tool("java"), f"-XX:+Use{collector}GC", "-version"]
    return subprocess.run(command, capture_output=True).returncode == 0


class Soak:
    def __init__(self, jdk: Jdk, flags: Sequence[str], folder: Path, seed: int = 1) -> None:
        jar = folder / "torment.jar"
        with zipfile.ZipFile(jar, "w") as archive:
            archive.writestr(
                "META-INF/MANIFEST.MF", "Premain-Class: Torment\nCan-Redefine-Classes: true\n"
            )
        flags = ["-Xmx128m", f"-javaagent:{jar}", *flags]
        command = jdk.command("Torment", agent="file=whole.sonde,max-size=4m", flags=flags)
        self.jvm = Jvm(command, cwd=folder)
        self.modes = [mode for mode in MODES if mode != "alloc" or jdk.version > 8]
        self.folder, self.random, self.tally = folder, random.Random(seed), Tally()

    def start(self, modes: Sequence[str]) -> None:
        include = ["--include", "Torment*"] if INSTRUMENTING & set(modes) else []
        sonde("start", self.jvm.pid, *modes, "--interval", "100us", *include)

    def cycle(self, modes: Sequence[str], seconds: float) -> None:
        self.start(modes)
        time.sleep(seconds)
        self.disturb()
        sonde("stop", self.jvm.pid)
        self.tally.cycles += 1

    def disturb(self) -> None:
        pid, choice = self.jvm.pid, self.random.randrange(20)
        if choice < 3:
            with socket.socket(socket.AF_UNIX) as client:
                client.connect(str(self.jvm.socket()))
                client.sendall(hello() + request(["watch", "performance", "memory"][choice]))
        elif choice < 5:
            kind, path = ["performance", "memory"][choice - 3], self.folder / "taken.sonde"
            taken = sonde("snapshot", pid, "--kind", kind, "--force", "-o", path, status=None)
            # The capture of a client that has vanished may not have ended yet.
            assert taken.returncode == 0 or "already" in taken.stderr, taken.stderr
            self.tally.snapshots += not taken.returncode
        elif choice < 7:
            sonde("report", pid, self.random.choice(VIEWS), status=None)
        elif choice == 7:
            sonde("pause", pid)
            sonde("resume", pid)

    def count_and_reset(self) -> None:
        found = summary(self.jvm.pid)
        self.tally.samples += found.get("cpu_samples", 0)
        sonde("reset", self.jvm.pid)

    def agent_bytes(self) -> int:
        return int(
            next(
                r["resident_bytes"] for r in report(self.jvm.pid, "ledger") if "agent" in r["part"]
            )
        )

    def each_mode(self, seconds: float) -> None:
        for modes in [*([mode] for mode in self.modes), self.modes]:
            self.cycle(modes, seconds)

    def toggle(self, seconds: float, hold: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            chosen = self.random.sample(self.modes, self.random.randint(1, 4))
            self.cycle(["cpu", *chosen] if hold and "cpu" not in chosen else chosen, hold)
        self.count_and_reset()

    def end(self) -> None:
        """The heap runs out and the program exits, with every mode on."""
        self.start(self.modes)
        self.jvm.send("")
        output = JDK_SLIP.sub("", self.jvm.finish())
        assert output == "done\n", output
        assert "sonde:" not in self.jvm.errors(), self.jvm.errors()
        notes = sonde("report", self.folder / "whole.sonde", "methods").stderr
        assert "partial" not in notes and "damaged" not in notes, notes

    def __enter__(self) -> "Soak":
        return self

    def __exit__(self, *exception: object) -> None:
        self.jvm.close()
        for log in self.folder.glob("hs_err_pid*.log"):
            raise AssertionError(log.read_text(errors="replace")[:8000])


def soak(jdk: Jdk, flags: Sequence[str], seconds: float, hold: float) -> Tally:
    with tempfile.TemporaryDirectory() as folder, Soak(jdk, flags, Path(folder)) as run:
        run.jvm.expect("ready")
        run.each_mode(0.1)
        sizes = []
        for _ in range(4):
            run.toggle(seconds / 4, hold)
            sizes.append(f"{run.agent_bytes() / 1e6:.1f}")
        run.end()
        print(jdk.version, *flags, run.tally, "agent, MB:", *sizes, flush=True)
        return run.tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="for each JDK and collector")
    parser.add_argument("--hold", type=float, default=0.1, help="seconds that a cycle records")
    parser.add_argument("--collector", action="append", choices=COLLECTORS)
    parser.add_argument("flags", nargs="*", help="for the JVM, after --")
    options = parser.parse_args()
    tallies = [
        soak(jdk, [f"-XX:+Use{collector}GC", *options.flags], options.seconds, options.hold)
        for jdk in chosen_jdks()
        for collector in options.collector or COLLECTORS
        if has_collector(jdk, collector)
    ]
    if not tallies:
        sys.exit("No JDK here has that collector.")
    print(f"{sum(t.samples for t in tallies):,} samples, {sum(t.cycles for t in tallies):,} cycles")


if __name__ == "__main__":
    main()
