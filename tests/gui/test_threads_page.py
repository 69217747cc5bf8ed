"""The Threads page."""

import re

from harness.lanes import AREA, click_longest_wait
from harness.product import sonde
from harness.scenes import play


def test_a_wait_leads_to_its_owner_and_a_deadlock_is_raised(launch, viewer):
    jvm = launch("Locks")
    window = viewer(jvm.pid, "--page", "threads")
    window.click("Record Threads", "push button")
    window.gone("Record Threads", "push button")
    play(jvm, "stall")
    window.click("Group by Pool", "check box")
    window.description(AREA, "stalled-2")
    click_longest_wait(window)
    window.find(re.compile(r"stalled-\d .* Blocked on .* for "), "label")
    window.cell("Owners Meanwhile", "hog")
    window.cell("Owner's Stack", "CountDownLatch.await")
    assert not window.unnamed_controls()

    window.page("Locks")
    window.click(window.cell("Contended Locks", "Locks$Ledger"))
    window.cell("Waiter's Stack", "Locks$Ledger.guard")
    window.page("Thread Dump")
    window.click("Take Thread Dump", "push button")
    window.click(window.cell("Groups of Threads", "Locks$Till.guard"))
    window.find(re.compile(r"^stalled-\d\nstalled-\d\nstalled-\d$"), "label")

    play(jvm, "deadlocks")
    window.click("Show Deadlock", "push button")
    window.click(window.cell("Deadlocked Threads", "mixed-1"))
    window.description("Cycle", "mixed-2 waits for mixed-0.")
    window.cell("Stack", "Locks.grab")


def test_a_snapshot_shows_totals_and_exceptions(launch, viewer, tmp_path):
    jvm = launch("Throws", agent="wall,exceptions")
    play(jvm, "known")
    sonde("snapshot", jvm.pid, "-o", tmp_path / "a.sonde")
    window = viewer(tmp_path / "a.sonde", "--page", "threads/totals")
    window.cell("Thread Totals", "main")
    window.page("Exceptions")
    window.cell("Exceptions Created", "20,000")
    window.cell("Typical Stack", "Throws.signal")
    assert not window.shows("Record Exceptions", "push button")
