"""The picture of docs/remote.md."""

from harness.product import ROOT


def take_connect(viewer):
    window = viewer()
    window.click("Connect…", "push button")
    window.fill("Server", "ann@web1")
    window.fill("JVM", "Bootstrap")
    window.screenshot("connect")
    left, top, width, height = window.box(window.find("Connect to a JVM", "dialog"))
    window.grab().crop((left, top, left + width, top + height)).save(
        ROOT / "docs/images/connect.png", optimize=True)
