"""Runs Torment while clients connect, toggle every mode, take snapshots and vanish."""

import argparse
import itertools
import os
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
from collections.abc import Mapping, Sequence

from harness.java import Jdk, Jvm, chosen_jdks
from harness.product import AGENT, ROOT, report, sonde, summary
from harness.steering import ask
from harness.wire import hello, request
from soak.debugger import Debugger
from soak.neighbours import FLAGS, flags_for

MODES = re.findall(r'OPTION\("(\w+)", MODE', (ROOT / "include/sonde/options.def").read_text())
INSTRUMENTING = {"tracing", "counting", "lines"}
COLLECTORS = {
    "G1": ["-XX:+UseG1GC"],
    "Parallel": ["-XX:+UseParallelGC"],
    "Serial": ["-XX:+UseSerialGC"],
    "CMS": ["-XX:+UseConcMarkSweepGC"],
    "Z": ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseZGC"],
    "GenerationalZ": ["-XX:+UseZGC", "-XX:+ZGenerational"],
    "Shenandoah": ["-XX:+UseShenandoahGC"],
}
# With no heap left, the JDK's own native method throws twice, and -Xcheck:jni says so.
JDK_SLIP = re.compile(r"WARNING in native method: .*\n(\tat sun.management.MemoryPoolImpl.*\n)+")
# The JVM logs this for a class histogram or a dump, as it does when jcmd asks for one.
SKIPPED_COLLECTION = re.compile(r".*GC locker is held; pre-dump GC was skipped\n")
# Out of heap, ZGC stalls each thread that allocates, the agent's too, for as long as it takes.
UNFINISHED = re.compile(r"sonde: The JVM exits before the agent could finish.*")
# Buffers keep their largest size, so memory may take a step; a leak shows in each quarter of a run.
MAX_STEP_BYTES, MAX_STEADY_BYTES = 8 << 20, 1 << 20
VIEWS = ["methods", "threads", "jit", "ledger", "findings", "gc", "classes"]


@dataclass
class Tally:
    cycles: int = 0
    samples: int = 0
    snapshots: int = 0


def has_collector(jdk: Jdk, collector: str) -> bool:
    command = [jdk.tool("java"), *COLLECTORS[collector], "-version"]
    result = subprocess.run(command, capture_output=True, text=True)
    return result.returncode == 0 and "Ignoring option" not in result.stderr


class Soak:
    interval = "100us"

    def __init__(
        self, jdk: Jdk, flags: Sequence[str], folder: Path, beside: Sequence[str] = (),
        seed: int = 1, agent: Path = AGENT, environment: Mapping[str, str] | None = None,
    ) -> None:
        jar = folder / "torment.jar"
        with zipfile.ZipFile(jar, "w") as archive:
            archive.writestr(
                "META-INF/MANIFEST.MF", "Premain-Class: Torment\nCan-Redefine-Classes: true\n"
            )
        flags = ["-Xmx128m", "-XX:NativeMemoryTracking=summary", f"-javaagent:{jar}",
                 *flags_for(beside), *flags, f"-agentpath:{agent}=file=whole.sonde,max-size=4m"]
        self.jvm = Jvm(jdk.command("Torment", agent=None, flags=flags), cwd=folder, env=environment)
        self.modes = [mode for mode in MODES if mode != "alloc" or jdk.version > 8]
        self.folder, self.random, self.tally = folder, random.Random(seed), Tally()
        self.beside, self.stalls = beside, "-XX:+UseZGC" in flags
        self.debugger: Debugger | None = None

    def wait_until_ready(self) -> None:
        if "debugger" in self.beside:
            self.debugger = Debugger(self.jvm)
        self.jvm.expect("ready")

    def start(self, modes: Sequence[str]) -> None:
        include = ["--include", "Torment*"] if INSTRUMENTING & set(modes) else []
        # A JVM that never unloads them would have ever more copies to retransform.
        exclude = ["--exclude", "Torment$Guest"] if include and self.tally.cycles > 20 else []
        sonde("start", self.jvm.pid, *modes, "--interval", self.interval, *include, *exclude)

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
        elif choice == 8:
            self.debug()

    def debug(self) -> None:
        if self.debugger:
            thread = self.debugger.stop_in("Torment", "compress")
            self.debugger.read_stacks()
            self.debugger.step(thread)
            self.debugger.resume()

    def count_and_reset(self) -> None:
        found = summary(self.jvm.pid)
        self.tally.samples += found.get("cpu_samples", 0)
        sonde("reset", self.jvm.pid)

    def resident_bytes(self) -> tuple[int, int]:
        """The agent's with all malloc that is not the JVM's, and the JVM's own malloc. The history
        is left out: it has a cap of its own, which takes an hour to reach."""
        parts = {row["part"]: row["resident_bytes"] for row in report(self.jvm.pid, "ledger")}
        history_bytes = int(ask("status", self.jvm.pid)["history_bytes"])
        return parts["agent"] + parts["malloc in use"] - history_bytes, parts["JVM internals"]

    def each_mode(self, seconds: float) -> None:
        for modes in [*([mode] for mode in self.modes), self.modes]:
            self.cycle(modes, seconds)

    def some_modes(self) -> list[str]:
        """Mostly with cpu, whose signals then fall into the others' starts and stops. The JVM takes
        long to retransform classes, so the modes that need that are rarer."""
        cheap = [mode for mode in self.modes if mode not in INSTRUMENTING]
        choices = self.modes if self.random.randrange(5) == 0 else cheap
        return sorted(set(self.random.sample([*choices, "cpu", "cpu"], 3)))

    def toggle(self, cycles: int) -> None:
        """The tasks rest between rounds, or on few cores they would leave the clients no time."""
        self.jvm.send("60")
        for _ in range(cycles):
            self.cycle(self.some_modes(), 0)
        self.jvm.send("1")
        self.count_and_reset()

    def sample(self, until: int) -> None:
        while self.tally.samples < until:
            self.cycle(sorted({"cpu", *self.some_modes()}), 4)
            self.count_and_reset()

    def descriptors(self) -> int:
        return len(os.listdir(f"/proc/{self.jvm.pid}/fd"))

    def end(self) -> None:
        """The heap runs out and the program exits, with every mode on."""
        self.start(self.modes)
        self.jvm.send("starve")
        output = SKIPPED_COLLECTION.sub("", JDK_SLIP.sub("", self.jvm.finish()))
        assert output == "done\n", output
        errors, gave_up = UNFINISHED.subn("", self.jvm.errors())
        assert "sonde:" not in errors, errors
        assert not gave_up or self.stalls, "The agent hung at the exit."
        notes = sonde("report", self.folder / "whole.sonde", "methods").stderr
        assert (gave_up or "partial" not in notes) and "damaged" not in notes, notes

    def __enter__(self) -> Soak:
        return self

    def __exit__(self, *exception: object) -> None:
        self.jvm.close()
        if self.debugger:
            self.debugger.close()
        for log in self.folder.glob("hs_err_pid*.log"):
            raise AssertionError(log.read_text(errors="replace")[:8000])


def soak(jdk: Jdk, flags: Sequence[str], beside: Sequence[str], goal: Tally, seed: int) -> Tally:
    with tempfile.TemporaryDirectory() as folder, Soak(
        jdk, flags, Path(folder), beside, seed
    ) as run:
        run.wait_until_ready()
        run.each_mode(0.1)
        sizes, descriptors = [], []
        for quarter in range(1, 5):
            run.toggle(-(-goal.cycles // 4))
            run.sample(goal.samples * quarter // 4)
            sizes.append(run.resident_bytes())
            descriptors.append(run.descriptors())
        run.end()
    print(jdk.version, *flags, *beside, run.tally, "MB of the agent/the JVM:",
          *(f"{agent / 1e6:.1f}/{jvm / 1e6:.1f}" for agent, jvm in sizes),
          "descriptors:", *descriptors, flush=True)
    growth = [after[0] - before[0] for before, after in zip(sizes[1:], sizes[2:])]
    assert min(growth) < MAX_STEADY_BYTES and max(growth) < MAX_STEP_BYTES, \
        "The agent's memory grows."
    return run.tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=10_000_000, help="over all the JVMs")
    parser.add_argument("--cycles", type=int, default=10_000, help="over all the JVMs")
    parser.add_argument("--collector", action="append", choices=COLLECTORS)
    parser.add_argument("--beside", action="append", choices=["nothing", *FLAGS],
                        help="by default, the JVMs take these in turn")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("flags", nargs="*", help="for the JVM, after --")
    options = parser.parse_args()
    jvms = [(jdk, collector) for jdk in chosen_jdks()
            for collector in options.collector or COLLECTORS if has_collector(jdk, collector)]
    if not jvms:
        sys.exit("No JDK here has that collector.")

    goal = Tally(-(-options.cycles // len(jvms)), -(-options.samples // len(jvms)))
    turns = itertools.cycle([options.beside] if options.beside else [[], *([n] for n in FLAGS)])
    tallies = [
        soak(jdk, [*COLLECTORS[collector], *options.flags],
             [name for name in beside if name in FLAGS], goal, options.seed)
        for (jdk, collector), beside in zip(jvms, turns)
    ]
    print(f"{sum(t.samples for t in tallies):,} samples, {sum(t.cycles for t in tallies):,} cycles")


if __name__ == "__main__":
    main()
