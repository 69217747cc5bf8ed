"""The pictures of docs/gc.md, docs/allocations.md, docs/leaks.md and docs/ledger.md."""

import time

from harness.product import report, sonde, wait_for


def take_gc(tomcat, viewer):
    server = tomcat(agent="name=Tomcat shop,alloc")
    server.start_load()
    window = viewer(server.pid, "--page", "gc")
    time.sleep(20)
    window.drag("GC Pauses chart", 0.55, 0.8)
    window.rows("Garbage")
    window.illustrate("gc")

    window.press("Escape")
    window.page("Memory", "Allocations")
    window.rows("Allocation Sites")
    window.illustrate("allocations")


def take_leaks(launch, viewer):
    jvm = launch("Leaks", agent="alloc,name=Leaks", flags=["-Xmx256m", "-Xmn32m"])
    window = viewer(jvm.pid, "--page", "memory/leaks")
    wait_for(lambda: report(jvm.pid, "leaks"))
    window.click("Confirm", "push button")
    window.cell("Leaks", "confirmed")
    window.rows("Leaks")
    window.illustrate("leaks")


def take_ledger(launch, viewer):
    jvm = launch("NativeLeaks", agent="name=Native leaks")
    window = viewer(jvm.pid, "--page", "memory/ledger")
    for _ in range(15):
        for command in ("direct 8", "threads 12", "classes 60"):
            jvm.send(command)
            jvm.expect("done")
        sonde("report", jvm.pid, "ledger")
        time.sleep(1)
    window.rows("Ledger")
    window.illustrate("ledger")
