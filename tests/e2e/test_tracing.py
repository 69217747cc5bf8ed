"""Calls are counted exactly, and land in the right place in the tree."""

import re

import pytest

from harness.java import default_jdk
from harness.product import ROOT, report, sonde, summary, wait_for
from harness.tracing import MODES, calls, known_shares, paths, record

SCENARIOS = ["fib", "catcher", "constructors", "lambdas", "threads"]
EXACT = {
    "Calls.main": 1, "Calls.fib": 242_785, "Calls.thrower": 3000, "Calls.leaves": 4,
    "Calls.leaf": 2_003_000, "Calls.locked": 500, "Calls.lambda$lambdas$0": 500,
    "Calls$Derived.<init>": 1000, "Calls$Base.<init>": 1000, "Calls$Sized.<init>": 500,
}
RUN = ("Calls.main", "Calls.run")


def play(jvm, scenario):
    jvm.send(scenario)
    jvm.expect("done")


@pytest.mark.parametrize("mode", MODES)
def test_calls_are_exact(jdk, mode, tmp_path):
    snapshot = record(jdk, tmp_path, mode, "Calls", *SCENARIOS, flags=["-Xverify:all"])
    found = calls(snapshot)
    assert {method: found[method] for method in EXACT} == EXACT
    assert all(method.startswith("Calls") for method in found)
    if mode == "counting":
        assert {row["time_ns"] for row in report(snapshot, "methods")} == {None}
        return

    tree = {path: row["calls"] for path, row in paths(snapshot, "--thread", "main").items()}
    catcher, builder = (*RUN, "Calls.catcher"), (*RUN, "Calls.constructors")
    assert tree[(*catcher, *["Calls.thrower"] * 3)] == 1000
    assert tree[(*catcher, "Calls.leaf")] == 1000
    assert tree[(*builder, "Calls$Derived.<init>", "Calls$Base.<init>")] == 1000
    assert tree[(*builder, "Calls.leaf")] == 1000
    assert calls(snapshot, "--thread", "worker-2")["Calls.leaf"] == 500_000


def test_recursion_is_timed_once_and_waiting_counts(tmp_path):
    snapshot = record(default_jdk(), tmp_path, "tracing", "Calls", "fib", "sleep")
    methods = {row["method"]: row for row in report(snapshot, "methods")}
    fib, run = methods["Calls.fib"], methods["Calls.run"]
    assert fib["time_ns"] == fib["own_ns"] > 0
    assert run["time_ns"] == run["own_ns"] + fib["time_ns"]
    assert run["own_ns"] >= 190e6
    assert run["average_ns"] == pytest.approx(run["time_ns"] / 2, abs=1)


def test_lines_have_exact_visits(tmp_path):
    text = (ROOT / "tests" / "workloads" / "Calls.java").read_text().splitlines()
    expected = {number: int(found[1]) for number, line in enumerate(text, 1)
                if (found := re.search(r"// visits: (\d+)", line))}
    snapshot = record(default_jdk(), tmp_path, "lines,include=Calls.collatz", "Calls", "collatz")
    rows = report(snapshot, "lines", "--method", "Calls.collatz")
    assert {row["line"]: row["hits"] for row in rows} == expected


def test_a_running_jvm_is_traced_and_restored(jdk, launch):
    jvm = launch("Calls", agent=None)
    play(jvm, "leaves")
    for turn, mode in enumerate(MODES, 1):
        sonde("start", jvm.pid, mode, "--include", "Calls.lea*")
        play(jvm, "leaves")
        sonde("stop", jvm.pid)
        play(jvm, "leaves")
        assert calls(jvm.pid) == {"Calls.leaves": turn, "Calls.leaf": turn * 100_000}
    assert jvm.finish() == ""


def test_each_restart_counts_the_same(launch):
    jvm = launch("Calls")
    for turn in range(1, 13):
        sonde("start", jvm.pid, "tracing", "--include", "Calls.lea*")
        play(jvm, "leaves")
        play(jvm, "catcher")
        sonde("stop", jvm.pid)
        assert calls(jvm.pid) == {"Calls.leaves": turn, "Calls.leaf": turn * 101_000}


def test_stopping_restores_the_bytecode(launch, tmp_path):
    classes = default_jdk().compile("jdk11/OwnBytecode.java", tmp_path)
    jvm = launch("OwnBytecode", classpath=[classes])

    def size():
        jvm.send("")
        return jvm.read_line()

    before = size()
    sonde("start", jvm.pid, "lines")
    assert size() != before
    sonde("stop", jvm.pid)
    assert size() == before


def test_a_stop_in_a_deep_call_leaves_the_tree_balanced(launch):
    jvm = launch("Calls", agent="tracing")
    jvm.send("descend")
    jvm.expect("deep")
    bottom = (*RUN, *["Calls.descend"] * 51)
    wait_for(lambda: paths(jvm.pid)[bottom]["own_ns"] > 0, "the time of an open call")
    sonde("stop", jvm.pid)
    sonde("reset", jvm.pid)
    sonde("start", jvm.pid, "tracing")
    play(jvm, "")
    play(jvm, "leaves")
    assert {path: row["calls"] for path, row in paths(jvm.pid).items()} == {
        ("Calls.leaf",): 51, ("Calls.run",): 1, ("Calls.run", "Calls.leaves"): 1,
        ("Calls.run", "Calls.leaves", "Calls.leaf"): 100_000,
    }


@pytest.mark.jdks(8, 25)
def test_a_stack_overflow_leaves_the_tree_balanced(jdk, tmp_path):
    snapshot = record(jdk, tmp_path, "tracing", "Calls", "overflow", "leaves", flags=["-Xss300k"])
    tree = paths(snapshot, "--depth", "4")
    assert tree[(*RUN, "Calls.overflow", "Calls.leaf")]["calls"] == 3
    assert tree[(*RUN, "Calls.leaves", "Calls.leaf")]["calls"] == 100_000


def test_what_overflows_is_folded_and_still_counted(tmp_path):
    snapshot = record(default_jdk(), tmp_path, "tracing,trace-memory=1m", "Calls", "bushy")
    found, facts = calls(snapshot), summary(snapshot)
    assert (found["Calls.bushy"], found["Calls.left"]) == (2**17 - 1, 2**16 - 1)
    assert "[folded]" in found
    assert facts["call_tree_bytes"] <= 1 << 20 and facts["folded_calls"] > 200_000


def test_a_pause_leaves_calls_out(launch):
    jvm = launch("Calls", agent="tracing,paused")
    play(jvm, "leaves")
    sonde("resume", jvm.pid)
    play(jvm, "leaves")
    assert paths(jvm.pid)[(*RUN, "Calls.leaves", "Calls.leaf")]["calls"] == 100_000


@pytest.mark.jdks(21, 25)
def test_virtual_threads_keep_their_own_paths(jdk, tmp_path):
    classes = [jdk.compile("jdk21/VirtualCalls.java", tmp_path)]
    traced, counted = (record(jdk, tmp_path, mode, "VirtualCalls", 5000, classpath=classes)
                       for mode in ("tracing", "counting"))
    assert {path: row["calls"] for path, row in paths(traced).items()} == {
        ("VirtualCalls.main",): 1, ("VirtualCalls.outer",): 5000,
        ("VirtualCalls.outer", "VirtualCalls.inner"): 25_000,
    }
    assert calls(counted)["VirtualCalls.inner"] == 25_000


@pytest.mark.parametrize("filters, expected", [
    ("include=Calls.leaf", {"Calls.leaf"}),
    ("include=Calls#lambdas()", {"Calls.lambdas", "Calls.lambda$lambdas$0"}),
    ("include=*.l*,exclude=*.lambdas,exclude=java*,exclude=jdk*,exclude=sun*",
     {"Calls.leaf", "Calls.leaves", "Calls.locked"}),
])
def test_filters_choose_methods(filters, expected, tmp_path):
    snapshot = record(default_jdk(), tmp_path, f"counting,{filters}", "Calls", "leaves", "lambdas")
    assert set(calls(snapshot)) == expected


def test_bad_patterns_are_reported(launch):
    jvm = launch("Calls")
    refused = sonde("start", jvm.pid, "tracing", "--include", "a.B;c.D", status=1)
    assert "is not a pattern" in refused.stderr
    started = sonde("start", jvm.pid, "tracing", "--include", "Calls", "--include", "Cals.*")
    assert "“Cals.*” matches no class or method" in started.stdout
    assert "“Cals.*” matches no class" in sonde("report", jvm.pid, "methods").stderr


def test_a_time_range_takes_its_own_calls(launch):
    jvm = launch("Calls", agent="tracing")
    play(jvm, "leaves")
    middle = f"{summary(jvm.pid)['duration_ns'] + 1}ns"
    play(jvm, "catcher")
    assert calls(jvm.pid, "--to", middle)["Calls.leaf"] == 100_000
    assert calls(jvm.pid, "--from", middle)["Calls.leaf"] == 1000


def test_the_demo_shows_why_bubble_sort_is_slow_and_its_jsps_are_traced(tomcat):
    server = tomcat(agent=None)
    server.get("/prices")
    sonde("start", server.pid, "lines")
    (server.folder / "webapps" / "shop" / "hello.jsp").write_text("<%= 6 * 7 %>")
    assert server.get("/hello.jsp") == b"42"
    server.get("/prices")

    def comparisons(method):
        rows = report(server.pid, "lines", "--method", method, "--source", ROOT / "demo")
        return next(row["hits"] for row in rows if "if (values[i]" in row["source"])

    assert comparisons("bubbleSort") == 500 * 499 // 2 > 15 * comparisons("quicksort")
    found = calls(server.pid)
    assert found["org.apache.jsp.hello_jsp._jspService"] == 1
    assert all(method.startswith(("com.shop.", "org.apache.jsp.", "demo.")) for method in found)


@pytest.mark.slow
@pytest.mark.parametrize("unit", [20, 200, 20_000])
def test_shares_are_within_five_points_of_the_truth(unit, tmp_path):
    for shares in known_shares(default_jdk(), tmp_path, unit, 6000):
        assert shares == pytest.approx([10, 30, 60], abs=5)


@pytest.mark.slow
def test_modes_come_and_go_under_load(jdk, launch):
    jvm = launch("Calls", agent=None, flags=["-Xcheck:jni"])
    for turn in range(24):
        for scenario in ["threads", "bushy", "overflow", "constructors"]:
            jvm.send(scenario)
        everything = ["--include", "java.util.*", "--include", "Calls"] * (turn % 4 == 0)
        sonde("start", jvm.pid, MODES[turn % 3], "--trace-memory", "1m", *everything)
        if turn % 2:
            sonde("stop", jvm.pid)
        assert [jvm.read_line() for _ in range(4)] == ["done"] * 4
    sonde("reset", jvm.pid)
    sonde("start", jvm.pid, "tracing")
    play(jvm, "threads")
    assert calls(jvm.pid)["Calls.leaf"] == 2_000_000
    assert jvm.finish() == ""
