"""Tracing from the window, the source view, the call graph and the JIT page."""

import re
from xml.etree import ElementTree

from harness.java import default_jdk
from harness.product import summary, wait_for
from harness.tracing import WORKLOADS, calls, record


def gutter(window, containing):
    def read():
        text = str(window.find("Source Code", "text").get("Accessible", "Description"))
        return text if containing in text else None
    return window.wait(read, f"{containing!r} in the gutter")


def test_a_sampled_method_is_traced_and_its_lines_are_timed(launch, viewer):
    jvm = launch("Busy", agent="cpu")
    window = viewer(jvm.pid, "--page", "cpu/methods", "--source", WORKLOADS)
    window.context_menu(window.cell("Methods", "Busy.hot"), "Trace This Method")
    wait_for(lambda: calls(jvm.pid, "--measure", "traced").keys() == {"Busy.hot"})
    window.wait(lambda: len(window.rows("Methods")) == 1, "the traced method alone")

    window.context_menu(window.cell("Methods", "Busy.hot"), "Time Its Lines")
    window.find(re.compile(r"workloads/Busy\.java$"), "label")
    assert re.search(r"Line 10: Visits [\d,]+\. Time \d", gutter(window, "Line 10: Visits"))
    assert not window.unnamed_controls()

    window.menu("Application", "Trace…")
    window.choose("Record", "Calls only")
    window.fill("Include", "Busy\r\n\n  Nothing.*  ")
    window.fill("Exclude", "Busy.work")
    window.click("Start", "push button")
    window.find(re.compile("“Nothing.*” matches no class"))
    facts = summary(jvm.pid)
    assert (facts["counting_include"], facts["counting_exclude"]) == (
        "Busy, Nothing.*", "Busy.work")


def test_the_source_is_asked_for_once_and_the_graph_is_saved(viewer, tmp_path):
    snapshot = record(default_jdk(), tmp_path, "lines", "Calls", "collatz", "constructors")
    window = viewer(snapshot, "--page", "cpu/methods")
    window.context_menu(window.cell("Methods", "Calls.collatz"), "Show Source")
    window.find(re.compile("Calls.java was not found"))
    gutter(window, "Visits 112.")
    window.click("Choose Folder…", "push button")
    window.choose_file(WORKLOADS)
    window.find(re.compile(r"workloads/Calls\.java$"), "label")
    window.click("Columns", "push button")
    window.click("Per Visit", "check menu item")
    window.find("Per Visit", "label")
    window.close()

    window = viewer(snapshot, "--page", "cpu/methods")
    window.context_menu(window.cell("Methods", "Calls$Derived.<init>"), "Show Source")
    window.find(re.compile(r"workloads/Calls\.java$"), "label")
    window.page("Call Graph")
    window.description("Call Graph", "Calls.collatz")
    window.page("Methods")
    window.context_menu(window.cell("Methods", "Calls$Derived.<init>"), "Show in Call Graph")
    window.find(re.compile(r"around Calls\$Derived"), "label")
    assert "collatz" not in window.description("Call Graph", "Calls$Base.<init>")
    window.click("Save as SVG", "push button")
    window.choose_file(tmp_path / "graph.svg")
    wait_for((tmp_path / "graph.svg").exists)
    assert "Calls$Derived.<init>" in set(ElementTree.parse(tmp_path / "graph.svg").getroot()
                                         .itertext())


def test_the_jit_page_of_a_jvm_that_records_nothing(launch, viewer):
    jvm = launch("Compiled", flags=["-Xbatch"])
    window = viewer(jvm.pid, "--page", "jit")
    window.fill("Search", "Compiled.")
    window.click(window.cell("Compiled Methods", "Compiled.host"))
    window.cell("Inlined into It", "Compiled.small")
    window.page("Totals")
    window.cell("Code Cache", "profiled nmethods")
    assert not window.unnamed_controls()
