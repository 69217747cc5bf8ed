"""Allocations, the objects that are followed, and the leak verdict."""

import re

import pytest

from harness.product import ROOT, report, sonde, summary, wait_for
from harness.stacks import LIBRARIES, stacks

MB = 1 << 20
SIZES = {"size32": 32, "size1k": 1024, "size32k": 32768, "size512k": 512 << 10, "size4m": 4 * MB}
COLLECTORS = {
    "G1": ["-XX:+UseG1GC"],
    "Parallel": ["-XX:+UseParallelGC"],
    "Shenandoah": ["-XX:+UseShenandoahGC"],
    "Z": ["-XX:+UseZGC"],
}


def sites(source, view="allocations", *arguments):
    """The workload's heaviest row for each of its methods."""
    return {row["method"].split(".")[1]: row for row in reversed(report(source, view, *arguments))
            if row["method"].startswith(("Allocations.", "Survivors."))}


def line_of(workload, text):
    lines = (ROOT / "tests" / "workloads" / f"{workload}.java").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


@pytest.mark.jdks(11, 17, 21, 25)
def test_bytes_and_objects_are_right_for_every_size(jdk, launch):
    jvm = launch("Allocations", agent="alloc,alloc-interval=32k", flags=["-Xmx256m"])
    jvm.obey("512")

    found = sites(jvm.pid)
    for name, size in SIZES.items():
        assert found[name]["bytes"] == pytest.approx(512 * MB, rel=0.05), name
        assert found[name]["objects"] == pytest.approx(512 * MB / size, rel=0.05), name
        assert found[name]["line"] == line_of("Allocations", f"void {name}()")
    assert [found[name]["class"] for name in SIZES] == [
        "byte[]", "int[]", "long[]", "char[]", "byte[]"]
    assert ("Allocations.main", "Allocations.obey", "Allocations.takeTurn",
            "Allocations.size1k") in stacks(jvm.pid, "--measure", "alloc", "--thread", "main")


@pytest.mark.jdks(11, 17, 21, 25)
def test_bytes_are_right_with_a_thread_for_each_task(jdk, launch):
    jvm = launch("Allocations", agent="alloc,alloc-interval=16k", flags=["-Xmx256m"])
    jvm.obey("tasks 4096")

    found = sites(jvm.pid)
    for name in ["early", "late"]:
        assert found[name]["bytes"] == pytest.approx(128 * MB, rel=0.06), name


def test_the_default_interval_adapts_without_bias(launch):
    jvm = launch("Allocations", agent=None, flags=["-Xmx256m"])
    sonde("start", jvm.pid, "alloc")
    jvm.obey("2048")

    found = sites(jvm.pid)
    for name in SIZES:
        assert found[name]["bytes"] == pytest.approx(2048 * MB, rel=0.07), name


@pytest.mark.jdks(11, 25)
def test_every_allocation_can_be_recorded(jdk, launch):
    jvm = launch("Allocations", agent="alloc,alloc-interval=0")
    jvm.obey("count 123456")

    row = sites(jvm.pid)["count"]
    assert (row["class"], row["objects"], row["bytes"]) == ("Allocations", 123456, 123456 * 16)
    assert int(summary(jvm.pid)["alloc_samples_lost"]) == 0


@pytest.mark.jdks(25)
@pytest.mark.parametrize("collector", COLLECTORS)
def test_followed_objects_die_and_the_kept_ones_are_live(jdk, launch, collector):
    jvm = launch("Allocations", agent="alloc,alloc-interval=32k",
                 flags=["-Xmx256m", *COLLECTORS[collector]])
    jvm.obey("keep 32", "128")
    for _ in range(2):
        sonde("gc", jvm.pid)

    found = wait_for(lambda: (found := sites(jvm.pid))["size32"]["live_bytes"] == 0 and found)
    assert found["keep"]["live_bytes"] == pytest.approx(32 * MB, rel=0.2)
    assert found["keep"]["collections_survived"] >= 1
    assert found["keep"]["short_lived_bytes"] < MB
    assert [found[name]["live_bytes"] for name in SIZES] == [0] * len(SIZES)
    assert report(jvm.pid, "garbage")[0]["method"].startswith("Allocations.size")


def generational_zgc(jdk, *flags):
    return ["-XX:+UseZGC", *["-XX:+ZGenerational"] * (jdk.version < 23), *flags]


@pytest.mark.jdks(11, 21, 25)
@pytest.mark.parametrize("collector", ["G1", "Z"])
def test_objects_are_followed_exactly_as_they_move(jdk, launch, collector):
    if collector == "Z" and jdk.version < 21:
        pytest.skip("no generations")
    flags = generational_zgc(jdk) if collector == "Z" else COLLECTORS[collector]
    jvm = launch("Survivors", agent="alloc,alloc-interval=0", flags=["-Xmx200m", *flags])
    for _ in range(4):
        jvm.obey("100")  # too few objects to be thinned
        sonde("gc", jvm.pid)

        found = sites(jvm.pid)
        assert [found[name]["live_objects"] for name in ["small", "middling", "huge", "garbage"]
                ] == [1500, 30, 3, 0]


@pytest.mark.jdks(21, 25)
def test_followed_garbage_goes_at_minor_collections_of_zgc(jdk, launch):
    """A weak reference would keep it until a major one. New survivors would take pages of their
    own in each cycle, however many there are."""
    jvm = launch("Survivors", agent="alloc,alloc-interval=0", flags=generational_zgc(
        jdk, "-Xmx1g", "-XX:+ZCollectionIntervalOnly", "-XX:ZCollectionIntervalMinor=0.1",
        "-Dstill=true"))
    jvm.obey("200")

    def settled():
        row = sites(jvm.pid)["garbage"]
        return row["short_lived_bytes"] and row["live_bytes"] < row["bytes"] / 10 and row

    assert wait_for(settled)["bytes"] > 300 * MB
    wait_for(lambda: (report(jvm.pid, "gc-cycles")[-1]["after_bytes"] or 1e9) < 220 * MB)
    assert {row["collector"] for row in report(jvm.pid, "gc-cycles")} == {"ZGC Minor"}


@pytest.mark.jdks(11, 25)
def test_humongous_garbage_goes_at_young_collections(jdk, launch):
    """A weak reference would keep it until a marking cycle."""
    jvm = launch("Garbage", agent="alloc", flags=["-Xms512m", "-Xmx512m", "-Xmn8m", "-XX:+UseG1GC"])
    jvm.obey(*["humongous 12"] * 8, "churn 16")

    assert report(jvm.pid, "gc")[-1]["after_bytes"] < 10 * MB
    row = next(row for row in report(jvm.pid, "allocations") if row["method"] == "Garbage.obey")
    assert (row["objects"], row["live_bytes"]) == (8, 0)


def test_a_line_is_followed_however_many_came_before(launch):
    jvm = launch("Allocations", agent="alloc,alloc-interval=0", flags=["-Xmn16m"])
    jvm.obey("sites 1", "keep 16")
    sonde("gc", jvm.pid)

    row = next(row for row in report(jvm.pid, "allocations", "--limit", 5)
               if row["method"] == "Allocations.keep")
    assert row["live_bytes"] == pytest.approx(16 * MB, rel=0.15)


def test_live_bytes_are_unknown_before_any_collection(launch):
    jvm = launch("Allocations", agent="alloc,no-leak-check", flags=["-Xmn512m"])
    jvm.obey("keep 8")

    row = sites(jvm.pid)["keep"]
    assert (row["live_bytes"], row["short_lived_bytes"]) == (None, None)
    assert "no verdict yet" in sonde("report", jvm.pid, "leaks").stderr


def test_stopping_keeps_the_figures_and_frees_the_capability(launch):
    jvm = launch("Allocations", agent="alloc")
    jvm.obey("keep 8")
    sonde("gc", jvm.pid)
    sonde("stop", jvm.pid)
    before = sites(jvm.pid)["keep"]
    jvm.obey("keep 8")

    assert before["live_bytes"] > 0
    assert sites(jvm.pid)["keep"] == before
    sonde("reset", jvm.pid)
    sonde("start", jvm.pid, "alloc")
    jvm.obey("64")
    assert "keep" not in sites(jvm.pid) and "size32" in sites(jvm.pid)


@pytest.mark.jdks(8)
def test_jdk_8_gets_a_message(jdk, launch):
    jvm = launch("Allocations")
    assert "needs JDK 11 or later" in sonde("start", jvm.pid, "alloc", status=1).stderr


def test_another_agent_that_samples_allocations_leaves_the_rest_working(launch):
    rival = f"-agentpath:{LIBRARIES / 'libempty-allocation-sampler.so'}=524288"
    jvm = launch("Allocations", agent="alloc,cpu", flags=[rival])
    jvm.obey("64")

    assert "another agent" in sonde("report", jvm.pid, "allocations").stderr
    assert summary(jvm.pid)["recording"] == "cpu"
    assert report(jvm.pid, "ledger") and report(jvm.pid, "telemetry")


LEAKS = {("Leaks.leakInMap", "long[]"), ("Leaks.leakListener", "char[]"),
         ("Leaks.leakInPool", "int[]")}
BOUNDED = ["Leaks.replaceInCache", "Leaks.addToBatch"]
HOLDERS = {"long[]": "Leaks.sessions", "char[]": "Leaks.listeners",
           "int[]": "java.lang.Thread.threadLocals of several threads"}


def named_leaks(pid, *arguments, innocent=()):
    """The rows once they have all three; no other line may be among them."""
    rows = report(pid, "leaks", *arguments)
    assert {row["method"] for row in rows} <= {method for method, _ in LEAKS} | set(innocent)
    assert not any(row["status"] == "confirmed" for row in rows if row["method"] in innocent)
    return {(row["method"], row["class"]) for row in rows} >= LEAKS and rows


def requested_collections(pid):
    return [row for row in report(pid, "gc")
            if re.search("System.gc|ForceGarbage|leak check", row["cause"] or "")]


def holders(rows):
    return {row["class"]: row["holder"] for row in rows if (row["method"], row["class"]) in LEAKS}


def check_verdict(launch, tmp_path, flags):
    jvm = launch("Leaks", agent="alloc", flags=["-Xmx512m", *flags])
    # What is promoted before it is dropped seems alive to young collections.
    wait_for(lambda: named_leaks(jvm.pid, innocent=BOUNDED), "three leaks")
    assert not requested_collections(jvm.pid)

    rows = {row["class"]: row for row in named_leaks(jvm.pid, "--confirm")}
    assert {rows[name]["status"] for _, name in LEAKS} == {"confirmed"}
    assert rows["long[]"]["line"] == line_of("Leaks", "sessions.put")
    for _, name in LEAKS:
        assert rows[name]["growth_bytes_per_minute"] == pytest.approx(4096 * 100 * 60, rel=0.5)
        assert rows[name]["holder"] is None
    assert 60e9 < rows["long[]"]["time_left_ns"] < 3600e9
    assert report(jvm.pid, "findings")[0]["finding"] == "leak"

    sonde("snapshot", jvm.pid, "--kind", "memory", "-o", tmp_path / "heap.sonde")
    rows = report(tmp_path / "heap.sonde", "leaks")
    assert holders(rows) == HOLDERS
    large = {row["holder"] for row in rows if row["status"] == "only large"}
    assert "Leaks.startUpData" in large and not large & {*HOLDERS.values(), "live thread"}

    # With no objects followed, only their size is known, which the start-up data's long[] have too.
    sonde("stop", jvm.pid)
    assert holders(report(jvm.pid, "leaks", "--holders")) == HOLDERS | {"long[]": None}


def test_leaks_are_named_and_caches_start_up_data_and_churn_are_not(launch, tmp_path):
    asked = launch("Leaks", agent="alloc,leak-check", flags=["-Xmx1g", "-Xmn900m"])
    unasked = launch("Leaks", agent="alloc", flags=[
        "-Xms512m", "-Xmx512m", "-Xmn32m", "-XX:+UseSerialGC", "-XX:MaxTenuringThreshold=0"])
    check_verdict(launch, tmp_path, ["-Xmn32m"])

    # A snapshot collects nothing, but it shows which of the promoted objects are garbage.
    # The cache's small nodes may have too few samples for that.
    cache = ("Leaks.replaceInCache", "byte[]")
    assert cache in {(row["method"], row["class"]) for row in report(unasked.pid, "leaks")}
    rows = report(unasked.pid, "leaks", "--holders")
    assert holders(rows) == HOLDERS
    assert cache not in {(row["method"], row["class"]) for row in rows}

    wait_for(lambda: LEAKS <= {(row["method"], row["class"]) for row in named_leaks(asked.pid) or []
                               if row["status"] == "confirmed"}, "the option's verdict")
    assert requested_collections(asked.pid)[0]["cause"] == "Sonde's leak check"


@pytest.mark.slow
@pytest.mark.jdks(25)
@pytest.mark.parametrize("collector", COLLECTORS)
def test_the_verdict_holds_under_each_collector(jdk, launch, tmp_path, collector):
    check_verdict(launch, tmp_path, COLLECTORS[collector])
