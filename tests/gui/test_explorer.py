"""Workspaces in the window."""

import re
import shlex
import shutil

from harness.java import default_jdk
from harness.product import ROOT, sonde


def test_the_wizard_makes_a_session_whose_runs_open_chart_and_compare(viewer, tmp_path):
    window = viewer()
    window.click("New Session…", "push button")
    window.click("Why does it use so much CPU?", "list item")
    window.fill("Workspace", str(tmp_path / "perf"))
    window.click("Save", "push button")
    window.find("A target needs either a command or a JVM.")
    assert not window.unnamed_controls()
    window.fill("Command", shlex.join(default_jdk().command("Busy", 60, agent=None)))
    window.screenshot("session-form")
    window.click("Save", "push button")

    window.click("Run main", "push button")
    window.wait(lambda: "ready" in window.find("Output", "text").text)
    window.click("Stop and Save", "push button")
    window.find("CPU: Run 1", "list item")
    window.page("CPU")

    window.click("perf", "list item")
    window.click(window.cell("Runs", "Run 1"))
    window.click("Edit…", "push button")
    window.fill("Name", "<old>")
    window.click("Save", "push button")
    window.cell("Runs", "<old>")
    window.click("More for main", "push button")
    window.click("Edit…", "menu item")
    window.fill("Command", shlex.join(default_jdk().command("Busy", 0.2, agent=None)))
    window.click("Save", "push button")
    window.gone("Edit Session")

    sonde("session", "run", "CPU", "--name", "new", "--repeat", 2, cwd=tmp_path / "perf")
    window.wait(lambda: window.description("Trend", "<old>: ").count("new: ") == 2)
    assert not window.unnamed_controls()
    window.screenshot("explorer")
    window.click(window.cell("Runs", "new"))
    window.click("Compare", "push button")
    window.find(re.compile("^Means of 1 run before and 2 after"))
    window.find(re.compile(r"^CPU time: .*% ± .*%, (beyond|within) the noise\)$"))
    window.cell("Largest Changes", "Busy.hot")


def test_opening_runs_nothing_and_a_damaged_file_is_explained(viewer, tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "data" / "workspace-1", tmp_path / "theirs")
    sonde("session", "edit", "Import", "--", "touch", tmp_path / "ran", cwd=folder)
    window = viewer("theirs")
    assert window.description("Trend", "before") == "before: 9.00 s, after: –"
    window.click(window.cell("Runs", "after"))
    window.click("Delete…", "push button")
    window.click("Delete", "push button")
    window.wait(lambda: len(window.rows("Runs")) == 1)

    (folder / "sonde-workspace.ini").write_text("[workspace]\nformat=9\n")
    window.find(re.compile("line 2: .* needs a newer Sonde"))
    window.screenshot("damaged-workspace")
    assert not (tmp_path / "ran").exists()
