"""Virtual threads, in every mode."""

import functools

import subprocess

import pytest
from pytest import approx

from harness.product import report, sonde, summary, wait_for
from harness.scenes import check_wait, play, rows_by

pytestmark = pytest.mark.jdks(21, 25)


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    return functools.cache(
        lambda jdk: jdk.compile("jdk21/Virtuals.java", tmp_path_factory.mktemp("classes")))


@pytest.fixture
def virtuals(jdk, launch, compiled):
    def start(*arguments, flags=(), **options):
        return launch("Virtuals", *arguments, classpath=[compiled(jdk)], **options,
                      flags=["-Djdk.virtualThreadScheduler.parallelism=8", *flags])

    return start


def test_whole_stacks_go_to_the_virtual_thread(jdk, virtuals):
    jvm = virtuals(agent=None)
    sonde("start", jvm.pid, "cpu", "wall")
    play(jvm, "deep")
    for measure in ["cpu", "wall"]:
        methods = rows_by("method", jvm.pid, "methods", "--measure", measure,
                          "--thread", "diver é漢")
        assert methods["Virtuals.root"]["time_ns"] >= methods["Script.spin"]["time_ns"] > 0
        assert "Script.spin" not in rows_by("method", jvm.pid, "methods", "--measure", measure,
                                            "--thread", "ForkJoinPool*")


@pytest.mark.parametrize("count", [400, 8000])
def test_parked_ones_are_grouped_by_stack(jdk, virtuals, count):
    jvm = virtuals(flags=[f"-Dthreads={count}"])
    play(jvm, "crowd")
    groups = rows_by("method", jvm.pid, "dump", "--flat")
    assert groups["Virtuals.awaitOrder"]["threads"] == count * 3 // 4
    assert groups["Virtuals.awaitPayment"]["threads"] == count // 4

    sonde("start", jvm.pid, "wall")

    def sampled():
        methods = rows_by("method", jvm.pid, "methods", "--thread", "[parked virtual threads]")
        return methods.get("Virtuals.awaitOrder", {}).get("samples", 0) > count and methods

    methods = wait_for(sampled)
    assert methods["Virtuals.awaitOrder"]["time_ns"] == approx(
        3 * methods["Virtuals.awaitPayment"]["time_ns"], rel=0.25)


def test_listing_them_does_not_exhaust_a_full_heap(jdk, virtuals):
    jvm = virtuals(flags=["-Dthreads=20000", "-XX:+UseSerialGC", "-Xms100m", "-Xmx100m", "-Xmn16m",
                          "-XX:SurvivorRatio=254",
                          "-XX:+ExitOnOutOfMemoryError"])

    def parked_ns():
        rows = report(jvm.pid, "methods", "--measure", "wall",
                      "--thread", "[parked virtual threads]")
        return sum(row["own_ns"] for row in rows)

    play(jvm, "crowd")
    sonde("start", jvm.pid, "wall")
    wait_for(parked_ns)
    play(jvm, "fill")
    wait_for(lambda: "warning_wall_parked" in summary(jvm.pid))
    assert parked_ns() == parked_ns()
    dump = sonde("report", jvm.pid, "dump", "--flat")
    assert "main" in dump.stdout and "dump leaves out" in dump.stderr

    play(jvm, "release")
    assert rows_by("method", jvm.pid, "dump", "--flat")["Virtuals.awaitOrder"]["threads"] == 15000
    assert "dump leaves out" not in sonde("report", jvm.pid, "dump").stderr


def test_pinning_has_its_cause(jdk, virtuals):
    jvm = virtuals(agent="locks")
    play(jvm, "pin")
    causes = {row["cause"]: row["stack"] for row in report(jvm.pid, "pinning")
              if row["method"] == "Virtuals.nap" and row["pinned_ns"] > 150_000_000}
    assert "Virtuals$Lazy.<clinit>" in causes.pop("class initializer")
    assert list(causes) == (["synchronized"] if jdk.version < 24 else [])


def test_lock_waits_and_deadlocks(jdk, virtuals):
    jvm = virtuals("locks", agent=None, flags=["-Xcheck:jni"])
    sonde("start", jvm.pid, "locks")
    check_wait(jvm, "lock", "java.util.concurrent.locks.ReentrantLock", "Locks.sleepInside")
    check_wait(jvm, "monitor", "Locks$Ledger", "Locks.sleepInside")
    check_wait(jvm, "busy", "Locks$Ledger", "Locks.workInside")

    sonde("stop", jvm.pid)
    play(jvm, "deadlocks")
    wait_for(lambda: len(report(jvm.pid, "deadlocks")) == 7)
    rows = rows_by("thread", jvm.pid, "deadlocks")
    assert (rows["mixed-1"]["owner"], rows["mixed-1"]["class"]) == ("mixed-2", "Locks$Ledger")
    assert jvm.finish() == ""


@pytest.mark.parametrize("flags", [
    ["-XX:+UseG1GC"], pytest.param(["-XX:+UseZGC"], marks=pytest.mark.slow),
    pytest.param(["-XX:+UseSerialGC", "-XX:-UseCompressedOops"], marks=pytest.mark.slow),
    pytest.param(["-XX:+UseShenandoahGC"], marks=pytest.mark.slow),
], ids=" ".join)
def test_a_deadlock_is_found_after_its_threads_have_been_moved(jdk, virtuals, flags):
    jvm = virtuals("locks", agent=None, flags=flags)
    play(jvm, "deadlocks")
    subprocess.run([jdk.tool("jcmd"), str(jvm.pid), "GC.run"], check=True, capture_output=True)
    sonde("attach", jvm.pid)
    wait_for(lambda: len(report(jvm.pid, "deadlocks")) == 7)
    row = rows_by("thread", jvm.pid, "deadlocks")["monitors-1"]
    assert (row["owner"], row["class"]) == ("monitors-0", "Locks$Ledger")


@pytest.mark.slow
def test_only_the_jvm_s_own_state_grows_with_their_number(jdk, virtuals):
    count = 200_000

    def resident_bytes(agent):
        jvm = virtuals(agent=agent, flags=[f"-Dthreads={count}", "-Xms500m", "-Xmx500m",
                                           "-XX:+AlwaysPreTouch"])
        play(jvm, "crowd")
        status = dict(line.split(":") for line in open(f"/proc/{jvm.pid}/status"))
        jvm.finish()
        return int(status["RssAnon"].split()[0]) * 1024

    # HotSpot keeps a record for each live virtual thread while it reports events about them.
    idle, records = resident_bytes(""), 800 * count
    assert resident_bytes("cpu,wall,exceptions") - idle < 30e6 + records * (jdk.version == 21)
    assert resident_bytes("locks") - idle < 30e6 + records
