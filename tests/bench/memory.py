"""Allocations, leaks and the ledger: python3 -m bench.memory [PART...], from tests/."""

import os
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from collections.abc import Callable

from bench.common import async_profiler, interleave, spread, table
from bench.sampling import new_path, requests_per_second, throughput_under
from harness.gclog import log_flags, logged_pauses
from harness.java import Jdk, Jvm, agent_flags, chosen_jdks, default_jdk
from harness.product import SONDE, report, sonde, summary
from harness.stacks import LIBRARIES, parse_collapsed
from harness.tomcat import Tomcat

SIZES = ["size32", "size1k", "size32k", "size512k", "size4m"]


def peer_flags(options: str) -> list[str]:
    return [f"-agentpath:{async_profiler()}=start,collapsed,dot,loglevel=none,{options}"]


def cost(jdk: Jdk) -> None:
    """What a sample takes from the thread. At this interval nearly every allocation is one."""
    def trial(flags: Callable[[], list[str]], depth: int) -> int:
        return int(jdk.run("AllocationCost", depth, agent=None,
                           flags=["-Xbatch", "-XX:-Inline", "-Xmn16m", *flags()]))

    def ours(depth: int) -> int:
        path = new_path()
        ns = trial(partial(agent_flags, f"alloc,alloc-interval=128,file={path}"), depth)
        assert int(summary(path)["alloc_samples_lost"]) == 0
        return ns

    agents: list[Callable[[], list[str]]] = [
        lambda: [f"-agentpath:{LIBRARIES / 'libempty-allocation-sampler.so'}=128"],
        lambda: peer_flags(f"alloc=128,file={new_path()}"),
    ]
    rows = []
    for depth in [16, 64, 256]:
        costs = interleave(3, {"empty": partial(trial, agents[0], depth),
                               "peer": partial(trial, agents[1], depth),
                               "sonde": partial(ours, depth)})
        empty, peer, own = (statistics.median(runs) for runs in costs.values())
        rows.append([depth, *(spread(runs, 0) for runs in costs.values()),
                     f"{(own - empty) / (peer - empty):.2f}"])
    table(["Frames", "Empty callback, ns", "async-profiler", "Sonde", "Ratio above empty"], rows)


def accuracy(jdk: Jdk) -> None:
    """Five sizes of 2 GB each, at the default intervals."""
    ours, theirs = new_path(), new_path()
    for flags in agent_flags(f"alloc,file={ours}"), peer_flags(f"alloc,total,file={theirs}"):
        jvm = Jvm(jdk.command("Allocations", agent=None, flags=["-Xmx256m", *flags]))
        jvm.obey("2048")
        jvm.finish()
    peer = parse_collapsed(theirs.read_text())
    found = {
        "async-profiler": [sum(n for stack, n in peer.items() if f"Allocations.{name}" in stack)
                           for name in SIZES],
        "Sonde": [sum(row["bytes"] for row in report(ours, "allocations")
                      if row["method"] == f"Allocations.{name}") for name in SIZES],
    }
    table(["Error, %", "32 B", "1 KB", "32 KB", "512 KB", "4 MB"],
          [[name, *(f"{100 * (n / 2**31 - 1):+.1f}" for n in totals)]
           for name, totals in found.items()])


def throughput(jdk: Jdk) -> None:
    """One warm Tomcat, in one-second windows under each profiler."""
    table(["With `alloc`", "Requests a second", "Loss, % (two standard errors)"],
          throughput_under(jdk, "alloc"))


def share(jdk: Jdk) -> None:
    """The agent's thread in a loaded Tomcat, by CPU clocks, which a busy machine does not blur."""
    tomcat = Tomcat(new_path(), jdk=jdk)

    def figures() -> list[float]:
        facts = summary(tomcat.pid)
        ticks = Path(f"/proc/{tomcat.pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]
        return [sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), int(facts["agent_cpu_ns"]) / 1e9,
                int(facts.get("alloc_samples_taken", 0))]

    try:
        sonde("start", tomcat.pid, "alloc")
        requests_per_second(tomcat, 15)
        before = figures()
        requests_per_second(tomcat, 15)
        process, agent, samples = (b - a for a, b in zip(before, figures()))
    finally:
        tomcat.close()
    table(["Process CPU, s", "Agent's thread, s", "Its share, %", "Samples"],
          [[f"{process:.1f}", f"{agent:.3f}", f"{100 * agent / process:.2f}", int(samples)]])


def following(jdk: Jdk) -> None:
    """Young collections of 5 GB of garbage, beside 128 MB that stay and fill the followed set."""
    def trial(flags: list[str], agent: str) -> tuple[float, float, float]:
        log = new_path()
        jvm = Jvm(jdk.command("Allocations", agent=agent,
                              flags=["-Xms2g", "-Xmx2g", *flags, *log_flags(jdk, log)]))
        jvm.obey("keep 128", "64")
        n_before = len(logged_pauses(log))
        jvm.obey(*["32"] * 32)
        pauses = [pause.ms or 0 for pause in logged_pauses(log)[n_before:]]
        time.sleep(0.5)
        view = "gc-cycles" if "-XX:+UseZGC" in flags else "gc"
        left = [row["after_bytes"] for row in report(jvm.pid, view) if row["after_bytes"]][-1]
        jvm.finish()
        return left / 2**20, statistics.mean(pauses), max(pauses)

    collectors = {"G1": ["-XX:+UseG1GC", "-Xmn256m"]}
    if jdk.version >= 21:
        collectors["Generational ZGC"] = [
            "-XX:+UseZGC", *["-XX:+ZGenerational"] * (jdk.version < 23),
            "-XX:+ZCollectionIntervalOnly", "-XX:ZCollectionIntervalMinor=0.1"]
    rows = []
    for name, flags in collectors.items():
        runs = interleave(3, {"No": partial(trial, flags, ""),
                              "Yes": partial(trial, flags, "alloc,alloc-interval=8k")})
        for records, figures in runs.items():
            left, mean, longest = zip(*figures)
            rows.append([name, records, spread(left, 0), spread(mean, 2), spread(longest, 2)])
    table(["Collector", "Following", "Heap after the last, MB", "Mean pause, ms",
           "Longest pause, ms"], rows)


def verdict(jdk: Jdk) -> None:
    """Seconds until three leaks of 400 KB a second are named, under each collector at once."""
    jvms = {name: Jvm(jdk.command("Leaks", agent="alloc", flags=[
        "-Xmx512m", "-XX:+UnlockExperimentalVMOptions", f"-XX:+Use{name}GC"]))
            for name in ["Serial", "Parallel", "G1", "Z", "Shenandoah"]}
    start = time.monotonic()
    named: dict[str, int] = {}
    innocent: dict[str, set[str]] = {name: set() for name in jvms}

    def listed(name: str, *arguments: str) -> tuple[set[str], set[str]]:
        rows = report(jvms[name].pid, "leaks", *arguments)
        return ({row["method"] for row in rows if ".leak" in row["method"]
                 and (not arguments or row["status"] == "confirmed")},
                {row["method"] for row in rows if ".leak" not in row["method"]})

    try:
        for jvm in jvms.values():
            jvm.socket()
        while time.monotonic() < start + 30:
            time.sleep(1)
            for name in jvms:
                guilty, others = listed(name)
                innocent[name] |= others
                if len(guilty) == 3:
                    named.setdefault(name, round(time.monotonic() - start))
        confirmed = {name: listed(name, "--confirm") for name in jvms}
    finally:
        for jvm in jvms.values():
            jvm.close()
    table(["Collector", "All three named after, s", "Others listed", "Confirmed at the end",
           "Others listed then"],
          [[name.replace("Z", "ZGC"), named.get(name, "never"), len(innocent[name]),
            *map(len, confirmed[name])] for name in jvms])


def ledger(jdk: Jdk) -> None:
    """A fresh reading of a fragmented malloc, and what it does to a thread that calls malloc."""
    def trial(jvm: Jvm, command: list[object]) -> tuple[float, float]:
        jvm.send("watch 3")
        start = time.monotonic()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        ms = 1000 * (time.monotonic() - start)
        longest_ns = int(jvm.expect("longest").split()[1])
        jvm.expect("done")
        return ms, longest_ns / 1e6

    rows = []
    for thousands in [0, 200, 2000]:
        jvm = Jvm(jdk.command("NativeLeaks", flags=["-Xms1g", "-Xmx1g"]))
        try:
            jvm.obey(f"holes {thousands}", "watch 2")
            runs = interleave(5, {
                "Sonde": partial(trial, jvm, [SONDE, "report", jvm.pid, "ledger"]),
                "jcmd": partial(trial, jvm, ["jcmd", jvm.pid, "System.native_heap_info"])})
        finally:
            jvm.close()
        cells = [spread([run[i] for run in runs[name]], i) for i in range(2) for name in runs]
        rows.append([f"{thousands * 1000:,}", *cells])
    table(["Free chunks", "Sonde, ms", "jcmd, ms", "Longest malloc with Sonde, ms",
           "With jcmd, ms"], rows)


def main() -> None:
    parts = {part.__name__: part
             for part in [cost, accuracy, throughput, share, following, verdict, ledger]}
    for name in sys.argv[1:] or parts:
        for jdk in chosen_jdks() if "SONDE_JDKS" in os.environ else [default_jdk()]:
            print(f"JDK {jdk.version}. {parts[name].__doc__}\n")
            parts[name](jdk)


if __name__ == "__main__":
    main()
