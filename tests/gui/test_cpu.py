"""The views of stacks, on files whose figures are known and on a live JVM."""

import re
import xml.etree.ElementTree

from PIL import Image

from harness.product import report, sonde, summary, wait_for

BEFORE = """\
app.Main.main;app.Shop.search;app.Text.distance 600
app.Main.main;app.Shop.search;java.util.HashMap.get;java.util.HashMap.hash 100
app.Main.main;app.Shop.pay;app.Text.distance 100
app.Main.main;app.Shop.pay;app.Bank.<init> 200
"""


def names(rows):
    return [row[0].split()[0] for row in rows]


def test_a_finding_leads_to_the_method_and_the_views_follow_the_filters(viewer, tmp_path):
    (tmp_path / "shop.txt").write_text(BEFORE)
    window = viewer("shop.txt")
    window.click(re.compile("Text.distance takes 70%"), "list item")
    assert window.selected("Methods")[0] == "Text.distance  app"
    assert names(window.rows("Callers")) == ["Shop.search", "Shop.pay"]
    assert not window.unnamed_controls()

    window.sort("Methods", "Method")
    window.wait(lambda: names(window.rows("Methods"))[:2] == ["Bank.<init>", "Main.main"])
    assert window.selected("Methods")[0] == "Text.distance  app"
    window.press("ctrl+f")
    window.type("hashmap")
    window.wait(lambda: names(window.rows("Methods")) == ["HashMap.get", "HashMap.hash"])
    window.press("alt+1")
    window.description("Flame graph", "(10.0%)")
    window.press("Escape")
    window.description("Flame graph", "Double-click")

    window.page("Call Tree")
    assert names(window.rows("Call Tree")) == [
        "Main.main", "Shop.search", "Text.distance", "HashMap.get", "Shop.pay"]
    window.context_menu(window.cell("Call Tree", "Shop.pay"), "Focus on This Method")
    window.wait(lambda: names(window.rows("Call Tree")) == ["Shop.pay"]
                or "Bank.<init>" in names(window.rows("Call Tree")))
    window.click("Focus: app.Shop.pay", "push button")
    window.click(window.cell("Call Tree", "Main.main"))
    window.press("l", "asterisk")
    window.cell("Call Tree", "Bank.<init>")
    window.wait(lambda: "HashMap.hash" not in names(window.rows("Call Tree")))
    window.press("i")
    window.wait(lambda: names(window.rows("Call Tree"))[0] == "Text.distance")
    window.press("ctrl+z")
    window.wait(lambda: names(window.rows("Call Tree"))[0] == "Main.main")

    window.click("Filter", "toggle button")
    window.click("Only package", "text")
    window.type("nowhere")
    window.press("Return")
    window.click("Clear Filters", "push button")
    window.cell("Call Tree", "Main.main")


def test_the_flame_graph_takes_keys_and_saves_pictures_at_twice_the_scale(viewer, tmp_path):
    (tmp_path / "shop.txt").write_text(BEFORE)
    window = viewer("shop.txt", "--page", "cpu", scale=2)
    window.click("Flame graph", "drawing area", at=(0.5, 0.9))
    window.press("Down", "Down")
    assert "(70.0%)" in window.description("Flame graph", "app.Shop.search")
    window.press("Left", "Return")
    assert "(30.0%)" in window.description("Flame graph", "zoom out")
    assert names(window.rows("Callees")) == ["Bank.<init>", "Text.distance"]
    window.screenshot("hidpi")

    window.context_menu(window.find("Flame graph", "drawing area"), "Save as SVG…")
    window.choose_file(tmp_path / "flame.svg")
    window.wait((tmp_path / "flame.svg").exists)
    assert xml.etree.ElementTree.parse(tmp_path / "flame.svg").getroot().tag.endswith("svg")


def test_two_files_compare_and_one_exports(viewer, tmp_path):
    (tmp_path / "before.txt").write_text(BEFORE)
    (tmp_path / "after.txt").write_text(BEFORE.replace(" 600", " 100").replace(" 200", " 300"))
    window = viewer("before.txt")
    window.menu("File", "Export…")
    window.choose("Format", re.compile("^collapsed"))
    window.click("Export…", "push button")
    window.choose_file(tmp_path / "out.txt")
    window.find(re.compile("^Exported"))
    assert sorted((tmp_path / "out.txt").read_text().splitlines()) == sorted(BEFORE.splitlines())

    window.menu("File", "Compare…")
    window.choose("Before", "before.txt")
    window.click("Choose the File After", "push button")
    window.choose_file(tmp_path / "after.txt")
    window.click("Compare", "push button")
    window.find(re.compile(r"before, .* after \(-40.0%\)"))
    window.description("Flame graph", "Down")
    assert names(window.rows("Largest Changes"))[:2] == ["Text.distance", "Bank.<init>"]
    window.screenshot("compare")
    window.page("Methods")
    assert window.rows("Methods")[0][3].startswith("-")
    window.screenshot("compare-methods")


def test_a_live_tree_keeps_its_selection_and_a_dragged_range_filters_it(launch, viewer, tmp_path):
    jvm = launch("Busy")
    window = viewer(jvm.pid, "--page", "cpu")
    window.find(f"Busy ({jvm.pid})", "list item")
    window.click("Record CPU", "push button")
    window.page("Call Tree")
    window.click(window.cell("Call Tree", "Busy.work"))
    window.press("Left")
    first = window.selected("Call Tree")
    window.wait(lambda: window.selected("Call Tree")[1:] != first[1:])
    assert window.selected("Call Tree")[0] == first[0] == "Busy.work"
    assert "Busy.hot" not in names(window.rows("Call Tree"))

    window.click("Stop", "push button")
    window.find("Record", "push button")
    assert not summary(jvm.pid).get("recording")
    window.drag("Timeline", 0.01, 0.17)
    window.find(re.compile("^Range: "), "push button")
    window.click("Clear Filters", "push button")
    window.cell("Call Tree", "Busy.work")

    window.page("Overview")
    window.description("Heap chart", "Limit")
    window.click("Heap chart")
    window.press("Left", "shift+Left", "Menu")
    window.find(re.compile("^Range: "), "push button")
    window.click("Save as PNG…", "menu item")
    window.choose_file(tmp_path / "heap.png")
    window.wait((tmp_path / "heap.png").exists)
    assert len(Image.open(tmp_path / "heap.png").getcolors(1 << 20)) > 20


def test_search_and_zoom_reach_frames_too_thin_to_draw(viewer, tmp_path):
    (tmp_path / "thin.txt").write_text("main;wide 999990\nmain;thin;deep;needle;needle 10\n")
    window = viewer("thin.txt", "--page", "cpu")
    window.click("Flame graph", "drawing area", at=(0.5, 0.9))
    window.press("Down", "Down", "Left", "Return")
    window.description("Flame graph", "thin")
    window.wait(lambda: window.press("Down") or "needle" in window.description("Flame graph"))
    window.press("BackSpace", "ctrl+f")
    window.type("needle")
    window.description("Flame graph", "Matched: 10 (")


def test_a_tooltip_follows_live_data_under_a_resting_pointer(launch, viewer):
    window = viewer(launch("Busy", agent="cpu").pid, "--page", "cpu")
    window.description("Flame graph", "All")
    window.point("Flame graph", "drawing area", at=(0.5, 0.02))
    left, top, width, _ = window.box(window.find("Flame graph", "drawing area"))
    inside = (left + width // 2 - 20, top + 25, left + width // 2 + 20, top + 65)
    seen = set()

    def has_changed():
        picture = window.grab().crop(inside).convert("L")
        if sum(picture.histogram()[:40]) > 800:  # the tooltip is dark
            seen.add(picture.tobytes())
        return len(seen) > 2

    window.wait(has_changed, "new figures")


def test_a_live_tab_is_compared_as_it_is(launch, viewer, tmp_path):
    jvm = launch("Busy", agent="cpu")
    wait_for(lambda: report(jvm.pid, "methods"))
    sonde("snapshot", jvm.pid, "-o", tmp_path / "before.sonde")
    window = viewer("before.sonde", jvm.pid)
    window.cell("Hot Spots", "Busy.")
    window.menu("File", "Compare…")
    window.click("Compare", "push button")
    window.find(re.compile(r"before, .* after \("))
    window.page("Methods")
    window.cell("Methods", "Busy.")
