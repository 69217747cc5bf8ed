"""The ledger of the process's resident memory."""

import re
import subprocess
from pathlib import Path

import pytest

from harness.java import Jvm, default_jdk
from harness.product import report, sonde, wait_for

MB = 1 << 20


def ledger(source):
    return {row["part"]: row["resident_bytes"] for row in report(source, "ledger")}


def resident_bytes(jvm):
    text = Path(f"/proc/{jvm.pid}/smaps_rollup").read_text()
    return int(re.search(r"^Rss: +(\d+)", text, re.M)[1]) * 1024


def checked_ledger(jvm):
    """A reading during which the process kept its size. It must add up to that."""
    def steady_reading():
        before, parts, after = resident_bytes(jvm), ledger(jvm.pid), resident_bytes(jvm)
        return abs(after - before) < 2 * MB and (parts, after)

    parts, resident = wait_for(steady_reading)
    assert sum(parts.values()) == pytest.approx(resident, rel=0.05, abs=4 * MB)
    assert parts["unexplained"] <= 0.05 * resident
    return parts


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
        after = checked_ledger(jvm)
        assert least_mb <= (after[part] - before[part]) / MB <= most_mb, (command, before, after)
        before = after


def test_untouched_blocks_do_not_hide_what_is_kept(launch):
    jvm = launch("NativeLeaks", flags=["-Xmx64m", "-XX:TieredStopAtLevel=1"])
    jvm.obey("untouched 100", "fragment 32")
    parts = ledger(jvm.pid)

    assert 26 * MB < parts["malloc freed but kept"] < 40 * MB and parts["malloc in use"] < 24 * MB


def test_the_tables_of_a_heap_in_a_file_are_the_collectors(launch, tmp_path):
    jvm = launch("Garbage", flags=["-XX:+UseG1GC", "-Xms400m", "-Xmx400m", "-XX:+AlwaysPreTouch",
                                   f"-XX:AllocateHeapAt={tmp_path}"])
    parts = ledger(jvm.pid)

    assert parts["GC structures"] > 6 * MB and parts["unexplained"] < 2 * MB


@pytest.mark.jdks(25)
def test_a_foreign_mapping_is_unexplained(jdk, launch, tmp_path):
    jvm = launch("Mapper", classpath=[jdk.compile("jdk22/Mapper.java", tmp_path)], agent=None,
                 flags=["-Xmx32m"])
    jvm.obey("")
    sonde("attach", jvm.pid)
    # Now and then, as much as the collector's tables could take is given to them.
    assert ledger(jvm.pid)["unexplained"] == pytest.approx(64 * MB, abs=8 * MB)


def test_the_parts_of_tomcat_agree_with_native_memory_tracking(tomcat):
    server = tomcat(flags=["-XX:NativeMemoryTracking=summary", "-XX:TieredStopAtLevel=1",
                           "-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch", "-XX:+UseG1GC"])
    server.get("/products")
    parts = checked_ledger(server)
    text = subprocess.run(["jcmd", str(server.pid), "VM.native_memory", "summary"],
                          capture_output=True, text=True, check=True).stdout
    tracked = {name: int(kb) * 1024
               for name, kb in re.findall(r"^- +(.*?) \(reserved=\w+, committed=(\d+)", text, re.M)}

    assert parts["Java heap"] == pytest.approx(tracked["Java Heap"], rel=0.03)
    assert parts["metaspace"] == pytest.approx(tracked["Metaspace"] + tracked["Class"], rel=0.15)
    assert parts["shared archive"] == pytest.approx(tracked["Shared class space"], rel=0.2)
    # What is committed need not be resident.
    assert 0.1 * tracked["GC"] < parts["GC structures"] <= 1.05 * tracked["GC"]
    assert 0.2 * tracked["Code"] < parts["code cache"] <= tracked["Code"]
    assert parts["JVM internals"] > tracked["Symbol"]


@pytest.mark.jdks(11, 21)
def test_a_heap_that_is_mapped_three_times_counts_once(jdk, launch):
    jvm = launch("Garbage", flags=["-XX:+UnlockExperimentalVMOptions", "-XX:+UseZGC", "-Xmx256m"])
    jvm.obey("keep 64", "gc", "churn 64", "gc", "gc")
    parts = checked_ledger(jvm)

    # The proportional size divides each page by the number of its mappings.
    heap = re.findall(r"java_heap.*?^Pss: +(\d+)", Path(f"/proc/{jvm.pid}/smaps").read_text(),
                      re.M | re.S)
    assert parts["Java heap"] == pytest.approx(sum(map(int, heap)) * 1024, rel=0.05)
    assert parts["heap counted again"] > 32 * MB


def version_1(folder, limit, used, cache=0):
    return {f"memory/{folder}/memory.limit_in_bytes": limit * MB if limit else 2**63 - 4096,
            f"memory/{folder}/memory.usage_in_bytes": used * MB,
            f"memory/{folder}/memory.stat": f"inactive_file 1\ntotal_inactive_file {cache * MB}"}


def version_2(folder, limit, used, cache=0):
    return {f"{folder}/memory.max": limit * MB if limit else "max",
            f"{folder}/memory.current": used * MB,
            f"{folder}/memory.stat": f"inactive_file {cache * MB}\nactive_file 0"}


@pytest.mark.parametrize("line, files", [("4:memory:/pod/box", version_1),
                                         ("0::/pod/box", version_2)], ids=["v1", "v2"])
def test_the_agent_reads_its_cgroups_limit(tmp_path, line, files):
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("Needs a mount namespace")
    root, membership = tmp_path / "cgroup", tmp_path / "membership"
    root.mkdir()
    membership.write_text(f"5:cpu:/other\n{line}\n")
    jvm = Jvm(["unshare", "--mount", "sh", "-c",
               'mount --bind "$0" /sys/fs/cgroup && mount --bind "$1" /proc/$$/cgroup && shift && '
               'exec "$@"', root, membership,
               *default_jdk().command("Garbage", flags=["-Xmx64m", "-XX:-UseContainerSupport"])])

    def note_with(*group):
        for name, value in files(*group).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(f"{value}\n")
        return sonde("report", jvm.pid, "ledger").stderr

    try:
        jvm.expect("ready")
        jvm.socket()
        assert "No cgroup limit" in note_with("pod/box", None, 100)
        # Far more is left of this than the machine has.
        assert "limit is 900 GB" in note_with(".", 900 * 1024, 100)
        assert "limit is 800 MB, with 500 MB left" in note_with("pod/box", 800, 400, 100)
        assert "limit is 900 MB, with 20.0 MB left" in note_with("pod", 900, 880)
        assert "full-container" in [row["finding"] for row in report(jvm.pid, "findings")]
    finally:
        jvm.close()


def test_a_short_run_ends_with_a_reading(jdk, tmp_path):
    jdk.run("Busy", 0, agent=f"file={tmp_path / 'short.sonde'}")
    parts = ledger(tmp_path / "short.sonde")
    assert parts["Java heap"] > 0 and parts["code cache"] > 0 and "JVM internals" not in parts
