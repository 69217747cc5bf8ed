"""The pictures of the README and of docs/viewer.md. Each take_ function saves some."""

import time

from harness.product import sonde


def take_cpu(tomcat, viewer):
    server = tomcat(agent="name=Tomcat shop")
    server.start_load()
    time.sleep(5)
    sonde("start", server.pid, "cpu")
    window = viewer(server.pid, "--page", "cpu")
    time.sleep(15)
    window.rows("Hot Spots")
    window.illustrate("cpu")

    window.page("Telemetry")
    window.illustrate("telemetry")

    window.page("CPU", "Call Tree")
    window.menu("View", "Dark Theme")
    window.drag("Timeline", 0.6, 0.9)
    window.press("l")
    window.click(window.cell("Call Tree", "shop"))
    window.rows("Callers")
    window.illustrate("call-tree")
