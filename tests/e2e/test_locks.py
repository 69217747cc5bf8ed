"""Waits for locks, deadlocks and thread dumps."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from pytest import approx

from harness.product import report, sonde, wait_for
from harness.scenes import check_wait, in_a_few_tries, play, rows_by

LOCK = "java.util.concurrent.locks.ReentrantLock"


def test_known_waits_are_charged_to_their_owners(jdk, launch):
    jvm = launch("Locks", agent=None, flags=["-Xcheck:jni"])
    sonde("start", jvm.pid, "locks")
    check_wait(jvm, "monitor", "Locks$Ledger", "Locks.sleepInside")
    check_wait(jvm, "busy", "Locks$Ledger", "Locks.workInside")
    check_wait(jvm, "lock", LOCK, "Locks.sleepInside")
    assert jvm.finish() == ""


def test_a_reader_waits_for_the_writer(launch):
    jvm = launch("Locks", agent="monitors")
    check_wait(jvm, "reader", "java.util.concurrent.locks.ReentrantReadWriteLock",
               "Locks.workInside")


def test_a_wait_in_a_queue_is_shared_among_those_that_went_before(launch):
    jvm = launch("Locks", agent="locks")

    def check():
        sonde("reset", jvm.pid)
        turn = int(play(jvm, "queue"))
        owners = rows_by("owner", jvm.pid, "locks", "--waiter", "last")
        assert set(owners) == {"first", "second"}
        assert owners["second"]["wait_ns"] == approx(turn, rel=0.05)
        assert sum(row["count"] for row in owners.values()) == 1

    in_a_few_tries(check)


def test_idle_threads_are_not_contention(launch):
    jvm = launch("Locks", agent="locks")
    play(jvm, "idle")
    assert not [row for row in report(jvm.pid, "locks", "--waiter", "idle")
                if row["wait_ns"] > 50_000_000]


@pytest.mark.jdks(8, 17, 25)
def test_waits_under_way_are_taken_up_and_a_dump_groups_them(jdk, launch):
    jvm = launch("Locks")
    play(jvm, "stall")
    groups = [row for row in report(jvm.pid, "dump") if row["thread"].startswith("stalled")]
    assert {(row["class"], row["owner"], row["state"], row["threads"]) for row in groups} == {
        ("Locks$Ledger", "hog", "blocked", 3), (LOCK, "hog", "blocked", 3)}
    assert sorted(groups[0]["names"].split("\n")) == ["stalled-0", "stalled-1", "stalled-2"]
    assert groups[0]["children"][-1]["method"] == "java.lang.Thread.run"

    sonde("start", jvm.pid, "locks")
    rows = report(jvm.pid, "locks", "--owner", "hog")
    assert len(rows) == 6 and all(row["count"] == 1 for row in rows)
    play(jvm, "release")
    wait_for(lambda: report(jvm.pid, "locks") == report(jvm.pid, "locks"), "the waits' end")


def test_deadlocks_are_found_with_no_mode_and_kept(jdk, launch, tmp_path):
    jvm = launch("Locks", agent=f"file={tmp_path}/a.sonde", flags=["-Xcheck:jni"])
    play(jvm, "deadlocks")
    wait_for(lambda: len(report(jvm.pid, "deadlocks")) == 7)
    play(jvm, "interrupt")
    wait_for(lambda: any(row["ended_ns"] for row in report(jvm.pid, "deadlocks")))
    assert jvm.finish() == ""

    rows = report(tmp_path / "a.sonde", "deadlocks")
    assert {(row["thread"], row["class"], row["owner"], bool(row["ended_ns"])) for row in rows} == {
        ("monitors-0", "Locks$Ledger", "monitors-1", False),
        ("monitors-1", "Locks$Ledger", "monitors-0", False),
        ("mixed-0", LOCK, "mixed-1", False),
        ("mixed-1", "Locks$Ledger", "mixed-2", False),
        ("mixed-2", "Locks$Ledger", "mixed-0", False),
        ("locks-0", LOCK, "locks-1", True),
        ("locks-1", LOCK, "locks-0", True),
    }
    assert all("Locks.grab" in row["stack"] for row in rows)


def test_a_reset_keeps_the_deadlocks_that_last(launch):
    jvm = launch("Locks")
    play(jvm, "deadlocks")
    wait_for(lambda: len(report(jvm.pid, "deadlocks")) == 7)
    play(jvm, "interrupt")
    wait_for(lambda: any(row["ended_ns"] for row in report(jvm.pid, "deadlocks")))

    def lasting(rows):
        return {(row["thread"], row["time_ns"], row["stack"])
                for row in rows if not row["ended_ns"]}

    before = report(jvm.pid, "deadlocks")
    sonde("reset", jvm.pid)
    after = report(jvm.pid, "deadlocks")
    assert len(after) == 5 and lasting(after) == lasting(before)


@pytest.mark.jdks(25)
@pytest.mark.parametrize("flag", ["+UseZGC", "+UseCompactObjectHeaders", "LockingMode=1"])
def test_other_layouts(jdk, launch, flag):
    jvm = launch("Locks", agent="locks", flags=[f"-XX:{flag}"])
    check_wait(jvm, "monitor", "Locks$Ledger", "Locks.sleepInside")
    play(jvm, "deadlocks")
    wait_for(lambda: len(report(jvm.pid, "deadlocks")) == 7)
    assert {row["class"] for row in report(jvm.pid, "deadlocks")} == {"Locks$Ledger", LOCK}


@pytest.mark.jdks(17, 25)
def test_a_fight_has_no_deadlock_and_costs_no_safepoint(jdk, launch, tmp_path):
    log = tmp_path / "safepoints.log"
    jvm = launch("Locks", flags=[f"-Xlog:safepoint:file={log}", "-Dmillis=500"])
    before = len(log.read_text().splitlines())
    sonde("start", jvm.pid, "locks", "wall")
    for scene in ["fightOverMonitor", "fightOverFairLock"]:
        play(jvm, scene)
        assert report(jvm.pid, "deadlocks") == []
    own = ("Cleanup", "ICBufferFull", "Collect", "CleanClassLoader")
    assert not [line for line in log.read_text().splitlines()[before:]
                if not any(name in line for name in own)]

    rows = report(jvm.pid, "locks", "--thread", "fighter-*")
    total = sum(row["wait_ns"] for row in rows)
    assert sum(row["wait_ns"] for row in rows if row["owner"]) > 0.9 * total > 0
    assert all(row["owner"] != row["waiter"] for row in rows)
    assert sum(row["wait_ns"] for row in report(jvm.pid, "blame")) >= total


def test_a_wait_to_load_a_class_is_no_hot_lock(launch):
    jvm = launch("Locks", agent="locks")

    def hot_locks_after(scene):
        play(jvm, scene)
        play(jvm, scene)
        return [row["subject"]
                for row in report(jvm.pid, "findings") if row["finding"] == "hot-lock"]

    assert hot_locks_after("loading") == []
    assert "Locks$Shelf" in rows_by("class", jvm.pid, "locks")
    assert wait_for(lambda: hot_locks_after("monitor")) == ["Locks$Ledger"]


def test_the_demo_s_hot_lock_and_deadlock_are_findings(tomcat):
    server = tomcat(agent="locks")
    server.get("/deadlock")
    with ThreadPoolExecutor(6) as customers:
        def findings():
            list(customers.map(server.get, ["/checkout"] * 24))
            found = rows_by("finding", server.pid, "findings", "--thread", "http-*")
            return {"deadlock", "hot-lock"} <= set(found) and found

        found = wait_for(findings)
    assert found["deadlock"]["subject"] in ("restocking", "audit")
    blamed = [row["method"] for row in report(server.pid, "blame") if "OrderBook" in row["class"]]
    assert blamed[0].startswith("com.shop.CheckoutServlet$OrderBook.")
