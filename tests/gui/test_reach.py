"""Connecting from the window, losing the link, markers, integrating and opening an editor."""

import os
import re
from pathlib import Path

from harness.link import Link
from harness.product import ROOT, sonde, wait_for
from harness.steering import API, ask, make_token, tell


def test_a_slow_link_is_remembered_and_its_gap_is_filled(launch, viewer, tmp_path):
    token = make_token(tmp_path / "token")
    jvm = launch("Steered", classpath=[API],
                 agent=f"cpu,name=far away,listen=127.0.0.1:0,token-file={token}")
    with Link(ask("status", jvm.pid)["listen"], delay=0.05) as link:
        window = viewer()
        window.click("Connect…", "push button")
        window.choose("Through", "The agent's port")
        window.fill("Address", link.address)
        window.fill("Token file", str(token))
        window.screenshot("connect")
        window.click("Connect", "push button")
        window.page("CPU", "Methods")

        link.cut()
        window.find(re.compile("econnect"))
        tell(jvm, "first")
        link.is_up = True
        window.fill("Search", "Steered")
        window.cell("Methods", "Steered.first")

        window.press("ctrl+w")
        window.click("Welcome", "list item")
        window.screenshot("welcome")
        window.click(link.address, "list item")
        window.menu("Application", "Detach…")
        window.click("Detach", "push button")
        wait_for(lambda: tell(jvm, "active") == "false")
    assert token.read_text().strip() not in (tmp_path / "config/sonde/viewer.ini").read_text()


def test_a_span_chooses_its_range_and_a_frame_opens_in_the_editor(launch, viewer, tmp_path):
    jvm = launch("Steered", classpath=[API], agent="cpu")
    for line in ("first", "mark begin", *["span <b>import"] * 3, "save spans.sonde"):
        tell(jvm, line)
    for program in ("code", "idea", "vi", "x-terminal-emulator"):
        (tmp_path / program).write_text('#!/bin/sh\ntest "$1" = -e && shift && exec "$@"\n'
                                        'echo "$@" > "$0.got"\n')
        (tmp_path / program).chmod(0o755)
    source = ROOT / "tests/workloads/api/Steered.java"
    window = viewer("spans.sonde", "--page", "cpu/methods", "--source", source.parent, environment={
        "PATH": f"{tmp_path}:{os.environ['PATH']}", "VISUAL": "vi -R"})
    window.fill("Search", "Steered")
    window.cell("Methods", "Steered.first")
    window.click("Markers", "drawing area", at=(0.9, 0.5))
    window.wait(lambda: not any("first" in cell for row in window.rows("Methods") for cell in row))
    window.screenshot("markers")

    line = source.read_text().splitlines().index("    static long second() {") + 2
    for title, program, expected in [("IntelliJ IDEA", "idea", f"--line {line} {source}"),
                                     ("Visual Studio Code", "code", f"--goto {source}:{line}"),
                                     (re.compile("EDITOR"), "vi", f"-R +{line} {source}")]:
        window.menu("Tools", "Choose Editor…")
        window.choose("Open in", title)
        window.click("Use", "push button")
        window.context_menu(window.cell("Methods", "Steered.second"), "Open in Editor")
        got = Path(f"{tmp_path / program}.got")
        assert wait_for(lambda: got.exists() and got.read_text()) == expected + "\n"


def test_the_tools_menu_shows_a_change_and_makes_it(viewer, tmp_path):
    (tmp_path / "base/conf").mkdir(parents=True)
    (tmp_path / "base/conf/server.xml").touch()
    window = viewer()
    window.menu("Tools", re.compile("Integrate"))
    window.fill("Where", str(tmp_path / "base"))
    window.find(re.compile("Create .*setenv.sh"), "label")
    window.screenshot("integrate")
    assert not (tmp_path / "base/bin").exists()
    window.click("Apply", "push button")
    window.find(re.compile("Restart Tomcat"), "label")
    assert "nothing" in sonde("integrate", "tomcat", tmp_path / "base").stdout
