"""The ledger of the process's resident memory."""

import re
import subprocess
from pathlib import Path

import pytest

from harness.product import report, sonde

MB = 1 << 20


def ledger(source):
    return {row["part"]: row["resident_bytes"] for row in report(source, "ledger")}


def check_total(jvm, parts):
    text = Path(f"/proc/{jvm.pid}/smaps_rollup").read_text()
    resident = int(re.search(r"^Rss: +(\d+)", text, re.M)[1]) * 1024
    assert sum(parts.values()) == pytest.approx(resident, rel=0.05, abs=4 * MB)
    assert parts["unexplained"] <= 0.05 * resident


def test_each_leak_shows_in_its_row(jdk, launch):
    collector = ["-XX:+UseZGC"] if jdk.version == 21 else []
    jvm = launch("NativeLeaks", flags=["-Xmx256m", "-XX:TieredStopAtLevel=1", *collector])
    before = ledger(jvm.pid)

    for command, part, least_mb, most_mb in [
        ("direct 32", "direct buffers", 31, 33),
        ("mapped 32", "mapped buffers", 30, 34),
        ("threads 60", "thread stacks", 2, 12),
        ("classes 600", "metaspace", 4, 12),
        ("malloc 32", "malloc in use", 28, 40),
        ("fragment 32", "malloc freed but kept", 26, 40),
    ]:
        jvm.obey(command)
        after = ledger(jvm.pid)
        assert least_mb <= (after[part] - before[part]) / MB <= most_mb, (command, before, after)
        check_total(jvm, after)
        before = after


@pytest.mark.jdks(25)
def test_a_foreign_mapping_is_unexplained(jdk, launch, tmp_path):
    jvm = launch("Mapper", classpath=[jdk.compile("jdk22/Mapper.java", tmp_path)], agent=None,
                 flags=["-Xmx32m"])
    jvm.obey("")
    sonde("attach", jvm.pid)
    assert ledger(jvm.pid)["unexplained"] == pytest.approx(64 * MB, abs=8 * MB)


def test_the_parts_of_tomcat_agree_with_native_memory_tracking(tomcat):
    server = tomcat(flags=["-XX:NativeMemoryTracking=summary", "-XX:TieredStopAtLevel=1",
                           "-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch", "-XX:+UseG1GC"])
    server.get("/products")
    parts = ledger(server.pid)
    text = subprocess.run(["jcmd", str(server.pid), "VM.native_memory", "summary"],
                          capture_output=True, text=True, check=True).stdout
    tracked = {name: int(kb) * 1024
               for name, kb in re.findall(r"^- +(.*?) \(reserved=\w+, committed=(\d+)", text, re.M)}

    check_total(server, parts)
    assert parts["Java heap"] == pytest.approx(tracked["Java Heap"], rel=0.03)
    assert parts["metaspace"] == pytest.approx(tracked["Metaspace"] + tracked["Class"], rel=0.15)
    assert parts["shared archive"] == pytest.approx(tracked["Shared class space"], rel=0.2)
    # What is committed need not be resident.
    assert 0.1 * tracked["GC"] < parts["GC structures"] <= 1.05 * tracked["GC"]
    assert 0.2 * tracked["Code"] < parts["code cache"] <= tracked["Code"]
    assert parts["JVM internals"] > tracked["Symbol"]


def test_a_short_run_ends_with_a_reading(jdk, tmp_path):
    jdk.run("Busy", 0, agent=f"file={tmp_path / 'short.sonde'}")
    parts = ledger(tmp_path / "short.sonde")
    assert parts["Java heap"] > 0 and parts["code cache"] > 0 and "JVM internals" not in parts
