"""CPU sampling beside async-profiler: python3 -m bench.sampling [PART...], from tests/."""

import http.client
import itertools
import os
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from functools import partial
from pathlib import Path
from collections.abc import Callable
from urllib.parse import urlsplit

from bench.common import async_profiler, interleave, measure, spread, table
from harness.java import Jdk, agent_flags, chosen_jdks, default_jdk
from harness.product import ROOT, report, sonde
from harness.stacks import LIBRARIES, Stack, impossible, parse_collapsed, share, stacks
from harness.tomcat import Tomcat

SCRATCH = tempfile.TemporaryDirectory()
NUMBERS = itertools.count()
EMPTY_HANDLER = f"-agentpath:{LIBRARIES / 'libempty-handler.so'}"
CLOCK_MONOTONIC_COARSE = 6
COSTS = ["Empty handler, µs", "async-profiler", "Sonde", "Ratio"]
PAGES = ["/search?q=wireles+keybord", "/products", "/invoice"]


def new_path() -> Path:
    return Path(SCRATCH.name) / str(next(NUMBERS))


def sonde_flags(interval: str, file: Path | None = None) -> list[str]:
    return agent_flags(f"cpu,interval={interval},file={file or new_path()}")


def peer_flags(interval: str, file: Path | None = None, event: str = "cpu") -> list[str]:
    return [f"-agentpath:{async_profiler()}=start,event={event},interval={interval},collapsed,"
            f"threads,dot,loglevel=none,file={file or new_path()}"]


def peer_stacks(file: Path, thread: str) -> Counter[Stack]:
    counts: Counter[Stack] = Counter()
    for stack, n in parse_collapsed(file.read_text()).items():
        # The launcher attaches the main thread again, under another name, to end the JVM.
        if stack[0].replace("DestroyJavaVM", "main").startswith(f"[{thread}"):
            counts[stack[1:] or ("",)] += n
    return counts


def perf_cost(jdk: Jdk) -> None:
    """What a sample takes from the thread, with a perf event each millisecond."""
    rows = compare_costs(jdk, 1000, {
        "empty": lambda: [EMPTY_HANDLER],
        "peer": partial(peer_flags, "1ms"),
        "sonde": partial(sonde_flags, "1ms,sampler=perf"),
    })
    table(["Frames, with perf events", *COSTS], rows)


def timer_cost(jdk: Jdk) -> None:
    """The same with a CPU timer, which fires on each of the kernel's ticks."""
    rows = compare_costs(jdk, round(1 / time.clock_getres(CLOCK_MONOTONIC_COARSE)), {
        "empty": lambda: [f"{EMPTY_HANDLER}=timer"],
        "peer": partial(peer_flags, "1ms", event="ctimer"),
        "sonde": partial(sonde_flags, "1ms,sampler=timers"),
    })
    table(["Frames, with timers", *COSTS], rows)


def compare_costs(jdk: Jdk, rate: int,
                  agents: dict[str, Callable[[], list[str]]]) -> list[list[str]]:
    def trial(flags: Callable[[], list[str]], depth: int, shape: str) -> float:
        physical = ["-Xbatch", "-XX:-TieredCompilation", "-XX:-Inline"]
        return int(jdk.run("SampleCost", depth, 0.6, shape, rate, agent=None,
                           flags=[*physical, *flags()])) / 1000

    rows = []
    for shape, depth in itertools.product(["recursive", "distinct"], [128, 512]):
        costs = interleave(3, {name: partial(trial, flags, depth, shape)
                               for name, flags in agents.items()})
        empty, peer, ours = (statistics.median(runs) for runs in costs.values())
        stands_out = peer - empty > 2 * (max(costs["empty"]) - min(costs["empty"]))
        rows.append([f"{depth}, {shape}", *map(spread, costs.values()),
                     f"{(ours - empty) / (peer - empty):.2f}" if stands_out else ""])
    return rows


def startup(jdk: Jdk) -> None:
    """A program that ends at once, with its profile written."""
    def trial(flags: Callable[[], list[str]]) -> tuple[float, float]:
        result = measure(jdk.command("Busy", 0, agent=None, flags=flags()))
        return result.seconds * 1000, result.peak_bytes / 2**20

    results = interleave(15, {"No agent": partial(trial, list),
                              "async-profiler": partial(trial, partial(peer_flags, "10ms")),
                              "Sonde": partial(trial, partial(sonde_flags, "10ms"))})
    medians = {name: [statistics.median(column) for column in zip(*runs)]
               for name, runs in results.items()}
    table(["", "Run, ms", "Added, ms", "Added memory, MB"],
          [[name, spread([run[0] for run in results[name]]),
            *(f"{value - base:.1f}" for value, base in zip(values, medians["No agent"]))]
           for name, values in medians.items()])


def memory(jdk: Jdk) -> None:
    """Peak resident memory of two seconds of javac, on a heap of fixed size."""
    def trial(flags: Callable[[], list[str]]) -> float:
        fixed = ["-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1"]
        return measure(jdk.command("Compile", 2, ROOT / "tests" / "workloads", SCRATCH.name,
                                   agent=None, flags=[*fixed, *flags()])).peak_bytes / 2**20

    results = interleave(1, {"No agent": partial(trial, list),
                             "async-profiler": partial(trial, partial(peer_flags, "10ms")),
                             "Sonde": partial(trial, partial(sonde_flags, "10ms"))})
    table(["", "Added memory, MB"],
          [[name, f"{runs[0] - results['No agent'][0]:.1f}"] for name, runs in results.items()])


def strays(jdk: Jdk) -> None:
    """Code that the JIT's record gives to the wrong inlined method."""
    rows = []
    for title, main, whole, right, wrong in [
        ("A loop beside a boxing call", "Strays", "search", "distance", "box"),
        ("Zeroing beside a branch not taken", "Detours", "either", "copy", "idle"),
    ]:
        ours, theirs = new_path(), new_path()
        flags = ["-Xbatch", f"-XX:CompileCommand=dontinline,{main}::{whole}",
                 "-XX:InlineSmallCode=20000"]
        jdk.run(main, 3, agent=None, flags=[*flags, *sonde_flags("1ms", ours)])
        jdk.run(main, 3, agent=None, flags=[*flags, *peer_flags("1ms", theirs)])
        for name, counts in [("async-profiler", peer_stacks(theirs, "main")),
                             ("Sonde", stacks(ours))]:
            measured = [stack for stack in counts.elements()
                        if f"{main}.measured" in stack and f"{main}.{whole}" in stack]
            found = Counter(frame for stack in measured for frame in stack)
            rows.append([title, name, *(f"{100 * found[f'{main}.{method}'] / len(measured):.1f}"
                                        for method in (right, wrong))])
    table(["Time, %", "Profiler", "In the right method", "In the wrong one"], rows)


def accuracy(jdk: Jdk) -> None:
    """Shares of inlined leaves, and time against the thread's clock."""
    ours, theirs = new_path(), new_path()
    jdk.run("Leaves", 3, agent=None, flags=sonde_flags("1ms", ours))
    jdk.run("Leaves", 3, agent=None, flags=peer_flags("1ms", theirs))
    profiles = [Counter({stack: n for stack, n in counts.items() if "Leaves.measured" in stack})
                for counts in (peer_stacks(theirs, "main"), stacks(ours))]
    table(["Leaf", "True share, %", "async-profiler", "Sonde"],
          [[leaf, truth, *(f"{100 * share(counts, lambda stack: f'Leaves.{leaf}' in stack):.1f}"
                           for counts in profiles)]
           for leaf, truth in [("light", 10), ("medium", 30), ("heavy", 60)]])

    rows = []
    for interval_us in [100, 1000, 10_000, 100_000, 1_000_000]:
        ours, theirs, interval = new_path(), new_path(), f"{interval_us}us"
        our_ns, their_ns = (
            int(jdk.run("Clocks", 1.5, agent=None, flags=flags).split()[0])
            for flags in (sonde_flags(interval, ours), peer_flags(interval, theirs)))
        charged_ns = sum(row["own_ns"] for row in report(ours, "methods", "--thread", "worker*"))
        rows.append([interval_us / 1000,
                     f"{peer_stacks(theirs, 'worker').total() * interval_us * 1e5 / their_ns:.1f}",
                     f"{100 * charged_ns / our_ns:.1f}"])
    table(["Interval, ms", "async-profiler, % of the clock", "Sonde"], rows)


def requests_per_second(tomcat: Tomcat, seconds: float) -> float:
    """Four customers that never pause keep the CPUs full."""
    url, counts = urlsplit(tomcat.url), [0] * 4
    start = time.monotonic()

    def browse(customer: int) -> None:
        connection = http.client.HTTPConnection(url.netloc)
        while time.monotonic() < start + seconds:
            connection.request("GET", url.path + PAGES[counts[customer] % len(PAGES)])
            connection.getresponse().read()
            counts[customer] += 1
        connection.close()

    customers = [threading.Thread(target=browse, args=[i]) for i in range(len(counts))]
    for customer in customers:
        customer.start()
    for customer in customers:
        customer.join()
    return sum(counts) / (time.monotonic() - start)


def throughput(jdk: Jdk) -> None:
    """One warm Tomcat, in one-second windows under each profiler at its default interval."""
    table(["With `cpu`", "Requests a second", "Loss, % (two standard errors)"],
          throughput_under(jdk, "cpu"))


def throughput_under(jdk: Jdk, mode: str) -> list[list[str]]:
    tomcat = Tomcat(new_path(), jdk=jdk)

    def tell_peer(command: str) -> None:
        measure([jdk.tool("jcmd"), tomcat.pid, "JVMTI.agent_load", async_profiler(),
                 f'"{command},file={new_path()}"'])

    def window(start: Callable[[], object], stop: Callable[[], object]) -> float:
        start()
        requests_per_second(tomcat, 0.2)
        rate = requests_per_second(tomcat, 1)
        stop()
        return rate

    try:
        requests_per_second(tomcat, 12)
        rates = interleave(30, {
            "Not sampling": partial(window, list, list),
            "async-profiler": partial(window, partial(tell_peer, f"start,event={mode}"),
                                      partial(tell_peer, "stop,collapsed")),
            "Sonde": partial(window, partial(sonde, "start", tomcat.pid, mode),
                             partial(sonde, "stop", tomcat.pid)),
        })
    finally:
        tomcat.close()

    def loss(runs: list[float]) -> str:
        losses = [100 * (1 - rate / base) for rate, base in zip(runs, rates["Not sampling"])]
        error = 2 * statistics.stdev(losses) / len(losses) ** 0.5
        return f"{statistics.mean(losses):.1f} ± {error:.1f}"

    return [[name, spread(runs, 0), loss(runs)] for name, runs in rates.items()]


def coverage(jdk: Jdk) -> None:
    """Samples that do not reach their thread's root, and those with a call that cannot be."""
    def run(main: str, *arguments: object) -> Callable[[list[str]], object]:
        return lambda flags: jdk.run(main, *arguments, agent=None, flags=flags)

    def serve(flags: list[str]) -> None:
        tomcat = Tomcat(new_path(), agent=None, flags=flags, jdk=jdk)
        requests_per_second(tomcat, 5)
        tomcat.close()

    rows = []
    for name, work, thread, root in [
        ("javac", run("Compile", 4, ROOT / "tests" / "workloads", SCRATCH.name), "main",
         "Compile.main"),
        ("Tomcat", serve, "http-nio", "java.lang.Thread.run"),
        ("Stubs, intrinsics, megamorphic calls", run("Tangle", 4), "main", "Tangle.main"),
    ]:
        ours, theirs = new_path(), new_path()
        work(sonde_flags("500us", ours))
        work(peer_flags("500us", theirs))
        profiles = [peer_stacks(theirs, thread), stacks(ours, "--thread", f"{thread}*")]
        rows.append([name,
                     *(f"{100 * share(counts, partial(misses_root, root)):.2f}"
                       for counts in profiles),
                     *(f"{100 * impossible(jdk, counts).total() / counts.total():.2f}"
                       for counts in profiles)])
    table(["Workload", "Not whole: async-profiler", "Sonde",
           "Impossible call: async-profiler", "Sonde"], rows)


def misses_root(root: str, stack: Stack) -> bool:
    """Before and after `root`, a thread is in the launcher or in the JVM."""
    return root not in stack and not stack[0].startswith(("sun.launcher.", "clone", "thread_start"))


PARTS = {part.__name__: part for part in [
    perf_cost, timer_cost, startup, memory, accuracy, strays, throughput, coverage]}

if __name__ == "__main__":
    for chosen in chosen_jdks() if "SONDE_JDKS" in os.environ else [default_jdk()]:
        for part in sys.argv[1:] or PARTS:
            print(f"JDK {chosen.version}. {PARTS[part].__doc__}\n")
            PARTS[part](chosen)
