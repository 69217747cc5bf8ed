"""Every control of every page and dialog has a name for a screen reader."""

import re

from harness.product import sonde
from harness.scenes import play


def check_pages(window, *expected):
    """The paths that are expected show that the tour went deep enough."""
    seen = {path: window.unnamed_controls() for path in window.tour()}
    assert not {path: controls for path, controls in seen.items() if controls}
    assert set(expected) <= set(seen)


def test_the_pages_of_an_application_a_heap_and_a_comparison(launch, viewer, tmp_path):
    jvm = launch("Locks", agent="cpu,wall,locks,alloc,exceptions,name=live")
    for scene in ("stall", "deadlocks"):
        play(jvm, scene)
    for name in ("before", "after"):
        sonde("snapshot", jvm.pid, "--kind", "memory", "-o", tmp_path / name)
    window = viewer("before", "after", jvm.pid)
    window.find("Show Deadlock", "push button")
    check_pages(window, "CPU/Source", "Threads/Deadlocks", "Memory/Ledger", "GC/Garbage", "Summary")

    window.click("after", "list item")
    window.page("Memory")
    window.find("Scope", "combo box")
    window.find("Paths from Roots", "page tab")
    for path in window.tour(window.find("Memory", "page tab")):
        assert not window.unnamed_controls(), path

    window.click("Compare With…", "push button")
    window.click("Compare", "push button")
    window.find("Dominator Paths", "page tab")
    check_pages(window, "CPU/Methods", "Memory/Dominator Paths", "Summary")


def test_the_dialogs_and_menus(launch, viewer):
    jvm = launch("Busy", agent="cpu")
    window = viewer(jvm.pid, "--page", "cpu")
    window.click("Filter", "toggle button")
    window.find("Only package", "text")
    assert not window.unnamed_controls()
    window.press("Escape")

    for menu, item, title in [
        ("File", "Compare…", "Compare"), ("File", "New Session…", "New Session"),
        ("File", "Connect…", "Connect to a JVM"), ("File", "Save Snapshot…", "Snapshot"),
        ("File", "Export…", "Export"), ("Application", "Trace…", "Trace"),
        ("Application", "Detach…", "Question"), ("Tools", re.compile("Integrate"), "Integrate"),
        ("Tools", "Choose Editor…", "Editor"), ("Help", "Keyboard Shortcuts", "Shortcuts"),
        ("Help", "About Sonde", "About Sonde"),
    ]:
        window.menu(menu, item)
        window.dialog(title)
        assert not window.unnamed_controls(), title
        window.screenshot(f"dialog-{title}")
        window.press("Escape")
        window.dialog(re.compile(" – Sonde$"))

    window.click("Welcome", "list item")
    window.find("Running JVMs")
    assert not window.unnamed_controls()
