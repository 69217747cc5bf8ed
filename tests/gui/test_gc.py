"""The GC page, and the Memory page's tabs for allocations, pools and the ledger."""

import re

from harness.hprof import Dump
from harness.product import report, sonde, wait_for


def test_from_a_stretch_of_collections_to_the_lines_that_caused_it(launch, viewer):
    jvm = launch("Allocations", flags=["-Xmx128m"])
    window = viewer(jvm.pid, "--page", "memory/leaks")
    window.click("Record Allocations", "push button")
    window.find("Confirm", "push button")
    window.page("Allocations")
    wait_for(lambda: "alloc" in sonde("status", jvm.pid).stdout)
    jvm.obey("256")
    window.cell("Allocation Sites", "Allocations.size32k")

    window.page("GC")
    window.cell("Pauses", "G1 Young")
    window.find(re.compile(r"^[\d.]+%$"), "label")
    jvm.obey("256")
    window.drag("GC Pauses chart", 0.15, 0.99)
    window.cell("Garbage", "Allocations.size1k")
    window.cell("Garbage", "Allocations.size1k:")
    assert not window.unnamed_controls()

    window.press("Escape")
    window.page("Memory", "Pools")
    window.click(window.cell("Pools", "Metaspace"))
    window.description("Pool chart", "Metaspace")
    window.page("Ledger")
    window.cell("Ledger", "thread stacks")
    assert any(row[0] == "mapped buffers" and row[1] == "0 B" for row in window.rows("Ledger"))
    window.find(re.compile(r"^The resident size is \d"), "label")
    window.description("Resident chart", "Java heap")
    window.page("Leaks")
    assert not window.unnamed_controls() and not report(jvm.pid, "leaks")
    assert not any("Force" in row["cause"] for row in report(jvm.pid, "gc"))
    window.click("Confirm", "push button")
    wait_for(lambda: "Force" in report(jvm.pid, "gc")[-1]["cause"])


def test_two_runs_compare_by_their_collections(launch, viewer, tmp_path):
    jvm = launch("Busy")
    for name, collections in [("before", 1), ("after", 2)]:
        for _ in range(collections):
            sonde("gc", jvm.pid)
        wait_for(lambda: report(jvm.pid, "gc-summary")[0]["full_pauses"] >= 2 * collections - 1)
        sonde("snapshot", jvm.pid, "-o", tmp_path / name)
    window = viewer("before", "after")
    window.find("GC", "page tab")
    window.click("Compare With…", "push button")
    window.click("Compare", "push button")
    assert ["Full", "1", "3", "+200.0%", "+2"] in window.rows("Collections")


def test_a_large_holder_is_not_called_a_leak_and_has_room_for_its_name(viewer, tmp_path):
    dump = Dump()
    dump.add_class(0x1000, "com/shop/checkout/persistence/SessionRegistry",
                   statics=[("sessionsByCustomer", 0x100000)])
    dump.add_bytes_head(0x100000, 3_000_000)
    dump.records[-1] += bytes(3_000_000)
    (tmp_path / "heap.hprof").write_bytes(dump.file())

    window = viewer(tmp_path / "heap.hprof", "--page", "memory/leaks")
    window.cell("Leaks", "only large")
    window.find(re.compile("were not seen to grow"), "label")
    holder = window.cell("Leaks", "sessionsByCustomer")
    window.wait(lambda: window.box(holder)[2] > 3 * window.box(window.cell("Leaks", "byte[]"))[2])
