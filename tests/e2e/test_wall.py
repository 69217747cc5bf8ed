"""Wall-clock sampling and thread states."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from pytest import approx

from harness.java import Jvm, default_jdk
from harness.product import report, sonde, summary, wait_for
from harness.scenes import SECOND, in_a_few_tries, play, rows_by

STATES = [f"{state}_ns" for state in "running runnable blocked waiting sleeping io".split()]


# A machine that is short of CPUs delays the agent's looks by more than 5% of these waits.
@pytest.mark.parametrize("error", [0.4, pytest.param(0.05, marks=pytest.mark.slow)])
def test_known_waits_have_their_state_length_and_stack(jdk, launch, error):
    jvm = launch("Stalls", agent=None)
    sonde("start", jvm.pid, "wall", "cpu", "--interval", "5ms")

    def check():
        sonde("reset", jvm.pid)
        measured = dict(pair.split("=") for pair in play(jvm, "states").split())
        threads = rows_by("thread", jvm.pid, "threads")
        methods = rows_by("method", jvm.pid, "methods", "--measure", "wall")
        for name, states, method in [
            ("sleeper", ["sleeping_ns"], "doze"),
            ("waiter", ["waiting_ns"], "pause"),
            ("listener", ["io_ns"], "listen"),
            ("latecomer", ["blocked_ns"], "enter"),
            ("worker", ["running_ns", "runnable_ns"], "compute"),
        ]:
            expected = approx(int(measured[name]), rel=error)
            assert sum(threads[name][state] for state in states) == expected, threads[name]
            assert sum(threads[name][state] for state in STATES) == expected
            assert methods[f"Stalls.{method}"]["time_ns"] == expected
        worker = threads["worker"]
        assert worker["running_ns"] == approx(worker["cpu_ns"], abs=error * worker["lifetime_ns"])

    in_a_few_tries(check)
    assert play(jvm, "timeouts") == "0"
    assert jvm.finish() == ""


def test_stretches_cover_a_life_without_gaps_and_are_cut_to_a_range(launch):
    jvm = launch("Stalls", agent="wall")
    play(jvm, "rename")
    sonde("stop", jvm.pid)
    name = 'after <&> "it"'
    threads = rows_by("thread", jvm.pid, "threads")
    assert "before" not in threads
    assert threads[name]["lifetime_ns"] >= 0.4 * SECOND

    stretches = report(jvm.pid, "timeline", "--thread", name)
    for one, following in zip(stretches, stretches[1:]):
        assert one["time_ns"] + one["duration_ns"] == following["time_ns"]
    assert sum(row["duration_ns"] for row in stretches) == threads[name]["lifetime_ns"]

    begin = stretches[0]["time_ns"] + SECOND // 10
    part = ["--thread", name, "--from", f"{begin}ns", "--to", f"{begin + 1000}ns"]
    assert report(jvm.pid, "threads", *part)[0]["lifetime_ns"] == 1000
    assert sum(row["time_ns"] for row in report(jvm.pid, "tree", *part)) == 1000


def test_a_thread_that_waits_for_a_cpu_is_runnable(launch):
    jvm = launch("Locks", agent="wall")
    for task in os.listdir(f"/proc/{jvm.pid}/task"):
        os.sched_setaffinity(int(task), {min(os.sched_getaffinity(0))})
    play(jvm, "crowdCpu")
    (pool,) = report(jvm.pid, "threads", "--by-pool", "--thread", "spinner-*")
    assert (pool["thread"], pool["threads"]) == ("spinner-*", 4)
    assert pool["runnable_ns"] > 2 * pool["running_ns"] > 0


@pytest.fixture
def quota():
    """A cgroup of its own with half a CPU."""
    version_2 = Path("/sys/fs/cgroup/cgroup.controllers").exists()
    group = Path("/sys/fs/cgroup", "" if version_2 else "cpu", f"sonde-test-{os.getpid()}")
    try:
        group.mkdir()
    except OSError as error:
        pytest.skip(f"No cgroup can be made: {error}")
    try:
        limit = group / ("cpu.max" if version_2 else "cpu.cfs_quota_us")
        if not limit.exists():
            pytest.skip("The CPU controller is off")
        limit.write_text("50000")
        yield group, limit
    finally:
        group.rmdir()


def test_throttling_is_a_finding(quota):
    group, limit = quota
    jvm = Jvm(["sh", "-c", 'echo $$ >"$0" && exec "$@"', str(group / "cgroup.procs"),
               *default_jdk().command("Locks")])
    try:
        jvm.expect("ready")
        jvm.socket()
        limit.write_text("10000")
        wait_for(lambda: play(jvm, "crowdCpu") == ""
                 and "throttling" in rows_by("finding", jvm.pid, "findings"))
    finally:
        limit.write_text("1000000")
        jvm.close()


def test_idle_threads_are_never_woken(launch):
    jvm = launch("Stalls")
    play(jvm, "idle")

    def switches():
        tasks = [f"/proc/{jvm.pid}/task/{task}" for task in os.listdir(f"/proc/{jvm.pid}/task")]
        return [open(f"{task}/schedstat").read() for task in tasks
                if open(f"{task}/comm").read().startswith("idle-")]

    before = wait_for(lambda: (now := switches()) == switches() and now)
    sonde("start", jvm.pid, "wall", "--interval", "1ms")
    wait_for(lambda: rows_by("method", jvm.pid, "methods")["Stalls.rest"]["samples"] > 1000)
    assert len(before) == 20 and switches() == before


@pytest.mark.parametrize("count", [1000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_short_lived_threads_are_all_there(launch, tmp_path, count):
    jvm = launch("Stalls", agent=f"wall,locks,exceptions,file={tmp_path}/a.sonde",
                 flags=[f"-Dthreads={count}"])
    play(jvm, "churn")
    jvm.finish()
    (pool,) = report(tmp_path / "a.sonde", "threads", "--by-pool", "--thread", "brief-*")
    assert pool["threads"] == count
    created = report(tmp_path / "a.sonde", "exceptions", "--thread", "brief-*")
    assert sum(row["count"] for row in created) == count


def test_totals_survive_eviction(launch):
    jvm = launch("Stalls", agent="wall,history=16k", flags=["-Dthreads=4000"])
    measured = dict(pair.split("=") for pair in play(jvm, "states").split())
    wait_for(lambda: play(jvm, "churn") and "detail_since_ns" in summary(jvm.pid))
    sleeper = rows_by("thread", jvm.pid, "threads")["sleeper"]
    assert sleeper["lifetime_ns"] >= int(measured["sleeper"])


def count_descriptors(pid):
    """Leaves out the one that the agent keeps for each library in which it has named a frame."""
    links = subprocess.run(["find", f"/proc/{pid}/fd", "-type", "l", "-printf", "%l\\n"],
                           capture_output=True, text=True).stdout.splitlines()
    libraries = {link for link in links if re.search(r"(\.so[.\d]*|\.debug|/java)$", link)}
    return len(links) - len(libraries)


def footprint(pid):
    status = dict(line.split(":") for line in open(f"/proc/{pid}/status"))
    return (int(status["RssAnon"].split()[0]), count_descriptors(pid),
            open(f"/proc/{pid}/timers").read())


@pytest.mark.parametrize("times", [10, pytest.param(1000, marks=pytest.mark.slow)])
@pytest.mark.jdks(25)
def test_switching_on_and_off_leaks_nothing(jdk, launch, times):
    jvm = launch("Locks", agent="history=64k",
                 flags=["-Dmillis=600000", "-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch", "-Xint"])
    play(jvm, "stall")
    jvm.send("fightOverLock")

    def switch(count):
        for _ in range(count):
            sonde("start", jvm.pid, "wall", "locks", "exceptions")
            sonde("stop", jvm.pid)
        return footprint(jvm.pid)

    before, after = switch(times // 5), switch(times)
    assert after[0] - before[0] < 4096
    assert after[2] == ""
    wait_for(lambda: footprint(jvm.pid)[1] <= before[1], "descriptors to be closed")
    waits = report(jvm.pid, "locks", "--by", "waiter", "--waiter", "stalled-0")
    assert waits[0]["count"] == 2 * (times + times // 5)
