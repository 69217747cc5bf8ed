"""The pictures of docs/tracing.md and docs/jit.md."""

import time

from harness.product import ROOT, sonde


def take_tracing(tomcat, viewer, tmp_path):
    (tmp_path / "src").symlink_to(ROOT / "demo")
    server = tomcat(agent="name=Tomcat shop,cpu")
    server.start_load()
    time.sleep(12)
    window = viewer(server.pid, "--page", "jit", "--source", "src")
    window.click(window.cell("Compiled Methods", "Catalog.editDistance"))
    window.rows("Inlined into It")
    window.illustrate("jit")

    sonde("stop", server.pid)
    sonde("reset", server.pid)
    sonde("start", server.pid, "lines")
    time.sleep(6)
    sonde("stop", server.pid)
    window.page("CPU", "Methods")
    window.context_menu(window.cell("Methods", "bubbleSort"), "Show Source")
    window.find("Source Code", "text")
    window.illustrate("source")
    window.page("Call Graph")
    window.description("Call Graph", "bubbleSort")
    window.click("Call Graph", "drawing area", at=(0.5, 0.97))
    window.illustrate("call-graph")
