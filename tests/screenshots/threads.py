"""The pictures of docs/threads.md."""

import time

from harness.lanes import click_longest_wait
from harness.product import report, sonde


def take_threads(tomcat, viewer):
    server = tomcat(agent="name=Tomcat shop")
    server.start_load()
    time.sleep(8)
    sonde("start", server.pid, "wall", "locks", "exceptions", "--interval", "2ms")
    window = viewer(server.pid, "--page", "threads")
    time.sleep(4)

    window.point("Load", at=(0.9, 0.5))
    window.turn_wheel("ctrl", 4, 14)
    click_longest_wait(window, 1)
    window.rows("Owner's Stack")
    window.illustrate("threads")

    window.page("Locks")
    window.rows("Owner's Stack")
    window.screenshot("threads-locks")
    for tab in ["Totals", "Blame", "Exceptions"]:
        window.page(tab)
        window.screenshot(f"threads-{tab}")

    server.get("/deadlock")
    window.click("Show Deadlock", "push button")
    window.description("Cycle", "audit")
    window.illustrate("deadlock")
    window.page("Thread Dump")
    window.click("Take Thread Dump", "push button")
    window.rows("Stack")
    window.screenshot("threads-dump")
    print(report(server.pid, "findings"))
