"""The GC page, and the Memory page's tabs for allocations, pools and the ledger."""

import re

from harness.product import report, sonde, wait_for


def test_from_a_stretch_of_collections_to_the_lines_that_caused_it(launch, viewer):
    jvm = launch("Allocations", flags=["-Xmx128m"])
    window = viewer(jvm.pid, "--page", "memory/allocations")
    window.click("Record Allocations", "push button")
    wait_for(lambda: "alloc" in sonde("status", jvm.pid).stdout)
    jvm.obey("256")
    window.cell("Allocation Sites", "Allocations.size32k")

    window.page("GC")
    window.cell("Pauses", "G1 Young")
    window.find(re.compile(r"^[\d.]+%$"), "label")
    jvm.obey("256")
    window.drag("GC Pauses chart", 0.15, 0.99)
    window.cell("Garbage", "Allocations.size1k")
    assert not window.unnamed_controls()

    window.press("Escape")
    window.page("Memory", "Pools")
    window.click(window.cell("Pools", "Metaspace"))
    window.description("Pool chart", "Metaspace")
    window.page("Ledger")
    window.cell("Ledger", "thread stacks")
    window.description("Resident chart", "Java heap")
    window.page("Leaks")
    assert not window.unnamed_controls() and not report(jvm.pid, "leaks")
    assert not any("Force" in row["cause"] for row in report(jvm.pid, "gc"))
    window.click("Confirm", "push button")
    wait_for(lambda: "Force" in report(jvm.pid, "gc")[-1]["cause"])
