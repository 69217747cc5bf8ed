"""The Memory page: a running JVM's classes, and a heap's tabs."""

import re

import pytest

from harness.product import sonde


@pytest.fixture
def hoard(launch, tmp_path):
    def snapshot(jvm, name):
        sonde("snapshot", jvm.pid, "--kind", "memory", "-o", tmp_path / name)
        return tmp_path / name

    return launch("Hoard", 3000), snapshot


def test_a_running_jvm_shows_its_classes_their_growth_and_their_retained_sizes(hoard, viewer):
    jvm, _ = hoard
    window = viewer(jvm.pid)
    window.page("Memory", "Classes")
    window.click("Mark", "push button")
    window.cell("Classes", "Hoard$Order")

    jvm.send("1234")
    jvm.expect("ready")
    window.click("Count Objects", "push button")
    window.cell("Classes", "1,234")
    window.screenshot("memory-live")

    window.click("Retained Sizes", "push button")
    window.cell("Classes", "4.20 MB")
    assert not window.unnamed_controls()


def test_a_snapshot_leads_from_a_class_or_a_text_to_its_holder(hoard, viewer):
    jvm, snapshot = hoard
    window = viewer(snapshot(jvm, "heap.sonde"))
    window.page("Memory", "Classes")
    window.click(window.cell("Classes", "Hoard$Order"))
    window.page("Paths from Roots")
    window.cell("Paths from Roots", "ORDERS of class Hoard")
    window.screenshot("memory-classes")
    window.page("Retained Set")
    window.find(re.compile("retains 2.98 MB in 6,000 objects"))

    window.choose("Scope", "Softly reachable")
    window.cell("Classes", "Hoard$Softly")
    window.choose("Scope", "Strongly reachable")
    window.click("By Package")
    window.cell("Classes", "java.util")

    window.page("Biggest Objects")
    window.click(window.cell("Biggest Objects", "ORDERS = "))
    window.cell("Contents", "[“order-")
    window.screenshot("memory-biggest")

    window.page("Treemap")
    window.description("Treemap", "class Hoard")
    window.rows("Contents")
    window.screenshot("memory-treemap")
    window.click("Treemap", "drawing area", times=2, at=(0.2, 0.07))
    window.description("Treemap", "size 3000")

    window.page("Objects")
    window.choose("Find By", "String")
    window.fill("Find Objects", "<b>😀")
    window.click(window.cell("Objects", "naïve <b>😀 secret-text"))
    window.page("Incoming References")
    window.cell("Incoming References", "text of Hoard$Oddest")
    window.screenshot("memory-objects")
    assert not window.unnamed_controls()

    window.page("Stacks")
    window.cell("Stacks", "“main”")
    window.page("Inspections")
    window.cell("Inspections", "duplicate strings")
    window.screenshot("memory-inspections")
