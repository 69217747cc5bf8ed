"""The pictures of the README, docs/viewer.md and docs/workspaces.md."""

import time

from harness.product import sonde


def loaded_shop(tomcat):
    server = tomcat(agent="name=Tomcat shop")
    server.start_load()
    time.sleep(5)
    return server


def take_cpu(tomcat, viewer):
    server = loaded_shop(tomcat)
    sonde("start", server.pid, "cpu")
    time.sleep(25)
    window = viewer(server.pid)
    window.rows("Hot Spots")
    window.illustrate("overview")

    window.page("CPU")
    window.rows("Hot Spots")
    window.description("Flame graph", "All")
    window.illustrate("cpu")

    window.page("Call Tree")
    window.menu("View", "Dark Theme")
    window.drag("Timeline", 0.6, 0.9)
    window.press("l")
    window.click(window.cell("Call Tree", "Catalog.closest"))
    window.rows("Callers")
    window.illustrate("call-tree")


def take_workspace(tomcat, viewer, tmp_path):
    server = loaded_shop(tomcat)
    folder = tmp_path / "shop"

    def session(verb, *arguments):
        sonde("session", verb, "--workspace", folder, *arguments)

    session("add", "Requests", "--target", "tomcat", "--jvm", server.pid, "--duration", "3s")
    session("add", "Start-up", "--record", "wall", "--target", "tomcat", "--", "catalina.sh", "run")
    session("run", "Requests", "--name", "cold", "--note", "Just started", "--repeat", 3)
    time.sleep(10)
    session("run", "Requests", "--name", "warm", "--note", "After the JIT's work", "--repeat", 3)
    window = viewer(folder)
    window.click(window.cell("Runs", "warm"))
    window.illustrate("workspace")

    window.click("Compare", "push button")
    window.rows("Largest Changes")
    window.description("Flame graph", "All")
    window.illustrate("compare")
