"""What people come to a profiler for, each with the fewest clicks that a new user needs.

Every step leaves a picture in build/screenshots/, in the light theme or the dark one.
"""

import itertools
import re

import pytest

from harness.java import default_jdk
from harness.product import ROOT, sonde
from harness.steering import ssh_server


@pytest.fixture
def look(request):
    """Keeps the picture of a step."""
    steps = itertools.count(1)

    def at(window):
        window.screenshot(f"journeys/{request.node.name[5:30]}-{next(steps)}")

    return at


def marked_line(window):
    def read():
        code = window.find("Source Code", "text")
        return code.text[code.get("Text", "CaretOffset"):].split("\n")[0]
    return window.wait(read).strip()


@pytest.fixture
def shop(tomcat, tmp_path):
    """A Tomcat without the agent, under load. The window starts in its project's folder."""
    (tmp_path / "pom.xml").touch()
    (tmp_path / "src").mkdir()
    for source in (ROOT / "demo" / "shop").iterdir():
        (tmp_path / "src" / source.name).symlink_to(source)
    server = tomcat(agent=None)
    server.start_load()
    return server


def test_the_slow_line_of_a_request_and_then_the_holder_of_a_lock(shop, viewer, look):
    window = viewer()
    window.pick_jvm(shop.pid)
    window.find(f"Bootstrap ({shop.pid})", "list item")
    look(window)
    window.click("Why does it use so much CPU?", "list item")
    window.wait(lambda: (lambda top: "editDistance" in top[0] and re.fullmatch(
        r"[3-9]\d\d ms|.* s", top[1]))(window.rows("Hot Spots", 1)[0]), "the hot spot")
    look(window)
    window.click("Stop", "push button")
    window.find("Record", "push button")
    window.page("Source")
    window.find(re.compile("src/Catalog.java$"), "label")
    assert re.search(r"row\[|diagonal|\.length", marked_line(window))
    look(window)

    window.page("Overview")
    window.click("Why is it slow while the CPU is idle?", "list item")
    # Live rows may change places between a look and a click.
    window.wait(lambda: window.click(window.cell("Contended Locks", "OrderBook"))
                or "OrderBook" in window.selected("Contended Locks")[0])
    window.cell("Held By", "-exec-")
    window.cell("Places", "approvePayment")
    window.fits("Places")
    window.click("Stop", "push button")
    window.find("Record", "push button")
    look(window)
    window.click(window.cell("Places", "approvePayment"), times=2)
    window.wait(lambda: marked_line(window) == "Thread.sleep(15);")
    window.cell("Callers", "OrderBook.place")
    window.fits("Callers")
    look(window)


def test_a_leak_between_two_snapshots(launch, viewer, look):
    jvm = launch("Hoard", 3000, agent=None)
    window = viewer(dark=True)
    window.pick_jvm(jvm.pid)
    window.page("Memory")
    look(window)
    for name in ("before", "after"):
        window.click(f"Hoard ({jvm.pid})", "list item")
        window.click("Heap Snapshot…", "push button")
        window.dialog("Snapshot")
        window.type(name)
        look(window)
        window.press("Return")
        window.find("Biggest Objects", "page tab")
        jvm.send("1000")
        jvm.expect("ready")

    window.click("Compare With…", "push button")
    window.dialog("Compare")
    look(window)
    window.press("Return")
    window.find(re.compile(r"^Heap: .* before, .* after \(\+"))
    assert window.selected("Growth by Class")[0] == "byte[]"
    window.cell("Growth by Class", "+1,000")
    window.cell("Paths from Roots", "ORDERS of class Hoard")
    look(window)
    window.page("Dominator Paths")
    window.cell("Growth by Dominator Path", "Hoard$Order")
    look(window)


def test_a_jvm_on_a_server(launch, viewer, look, tmp_path):
    jvm = launch("Busy", agent=None)
    (tmp_path / "ssh").mkdir()
    with ssh_server(tmp_path / "ssh") as (port, environment):
        window = viewer(environment={"SONDE_SSH": environment["SONDE_SSH"]})
        window.click("Connect…", "push button")
        window.dialog("Connect to a JVM")
        window.type(f"127.0.0.1:{port}")
        window.fill("JVM", "no-such-application")
        look(window)
        window.press("Return")
        window.find(re.compile("^Could not open"))
        look(window)

        window.click("Change the Address…", "push button")
        window.dialog("Connect to a JVM")
        assert window.find("Server", "text").text == f"127.0.0.1:{port}"
        window.fill("JVM", "")
        window.press("Return")
        window.find("Choose a JVM")
        assert not window.unnamed_controls()
        look(window)
        window.pick_jvm(jvm.pid)
        window.click("Record", "push button")
        window.cell("Hot Spots", "Busy.")
        look(window)

        window.click("Welcome", "list item")
        window.find(f"ssh://127.0.0.1:{port}", "list item")
        look(window)


def test_a_fix_that_helped(viewer, look, tmp_path):
    for name, seconds in [("before", 1), ("after", 0.2)]:
        sonde("run", "--cpu", "-o", tmp_path / f"{name}.sonde", "--",
              *default_jdk().command("Fixable", seconds, agent=None))
    window = viewer("after.sonde", dark=True)
    window.click("Compare With…", "push button")
    window.click("Choose the File Before", "push button")
    window.choose_file(tmp_path / "before.sonde")
    window.click("Compare", "push button")
    window.find(re.compile(r"^CPU time: .* before, .* after \(-"))
    method, change = window.rows("Largest Changes")[0]
    assert method == "Fixable.search" and change.startswith("-")
    look(window)
    window.page("Methods")
    window.cell("Methods", "Fixable.search")
    window.fits("Methods")
    look(window)
    window.page("Summary")
    window.fill("Search", "cpu")
    assert window.wait(lambda: {row[0]: row for row in window.rows("Summary")}["cpu"])[3][0] == "-"
    look(window)
