"""The pictures of docs/threads.md."""

import time

from harness.lanes import click_longest_wait
from harness.product import sonde


def take_threads(tomcat, viewer):
    server = tomcat(agent="name=Tomcat shop")
    server.start_load()
    time.sleep(8)
    sonde("start", server.pid, "wall", "locks", "--interval", "2ms")
    window = viewer(server.pid, "--page", "threads")
    time.sleep(4)

    window.point("Load", at=(0.9, 0.5))
    window.turn_wheel("ctrl", 4, 14)
    click_longest_wait(window, 1)
    window.rows("Owner's Stack")
    window.illustrate("threads")

    server.get("/deadlock")
    window.click("Show Deadlock", "push button")
    window.description("Cycle", "audit")
    window.illustrate("deadlock")
