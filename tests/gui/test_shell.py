"""The welcome page, tabs, snapshots, themes and bad input."""

import contextlib
import os
import re
import subprocess

from harness.accessible import Gone
from harness.product import PATIENCE, VIEWER, sonde, summary


def test_without_a_display_it_points_to_the_command_line():
    environment = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    result = subprocess.run([VIEWER], env={**environment, "GDK_BACKEND": "x11"},
                            capture_output=True, text=True)
    assert result.returncode == 1
    assert "no display" in result.stderr and "sonde report" in result.stderr


def test_a_running_jvm_opens_from_the_welcome_page_and_saves_a_named_snapshot(
        launch, viewer, tmp_path):
    name = f"<b>shop & {os.getpid()}"
    jvm = launch("Busy", agent=f"name={name}")
    window = viewer()
    window.find(name, "list item")
    window.pick_jvm(jvm.pid)
    window.page("Summary")
    window.cell("Summary", name)
    assert not window.unnamed_controls()

    window.click("Snapshot", "push button")
    window.fill("Name", "before/fix")
    window.click("Save", "push button")
    window.find("before/fix", "list item")
    assert summary(tmp_path / "before-fix.sonde")["snapshot_name"] == "before/fix"

    tab = window.find("Summary", "page tab")
    window.press("ctrl+w")
    window.gone("before/fix", "list item")
    with contextlib.suppress(Gone):
        assert not tab.has("showing")
    jvm.finish()
    window.find(re.compile("The application has ended"))
    window.cell("Summary", name)
    window.click("Snapshot", "push button")
    window.fill("Name", "ended")
    window.click("Save", "push button")
    window.find("ended", "list item")
    assert summary(tmp_path / "ended.sonde")["pid"] == summary(tmp_path / "before-fix.sonde")["pid"]

    window.click("Welcome", "list item")
    window.click("before-fix.sonde", "list item")
    window.find("before/fix", "list item")
    window.press("ctrl+q")
    assert window.process.wait(PATIENCE) == 0


def test_a_tab_sheds_stacks_that_never_come_again_and_stays_on_its_page(launch, viewer):
    jvm = launch("Maze", 250, agent="history=1m")
    window = viewer(jvm.pid, "--page", "cpu/methods")
    window.page("Memory")
    window.click("Keep Counting", "check box")
    window.page("CPU")
    sonde("start", jvm.pid, "--cpu", "--interval", "1ms")
    window.find(re.compile("more distinct stacks or threads than are kept"))
    sonde("stop", jvm.pid)
    window.cell("Methods", "[too many stacks]")
    window.cell("Methods", "Maze.turn")
    window.page("Memory")
    assert window.find("Keep Counting", "check box").has("checked")


def test_a_foreign_file_gets_a_message_and_the_theme_is_remembered(viewer, tmp_path):
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(100))
    window = viewer("photo.png")
    window.find("Could not open photo.png")
    assert sum(window.grab().getpixel((700, 700))) > 600

    window.menu("View", "Dark Theme")
    window.wait(lambda: sum(window.grab().getpixel((700, 700))) < 200)
    window.press("F1")
    window.find("Shortcuts")
    window.close()

    window = viewer()
    window.find("Welcome to Sonde")
    window.wait(lambda: 50 < sum(window.grab().getpixel((1300, 700))) < 200)
