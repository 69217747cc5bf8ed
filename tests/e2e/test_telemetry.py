"""What the agent always records: gauges, the JVM's identity, and garbage collections."""

import statistics
import subprocess

import pytest

from harness.gclog import log_flags, logged_cycles, logged_pauses
from harness.product import report, sonde, summary, wait_for

MB = 1 << 20


def truth(jvm):
    jvm.send("truth")
    figures = [int(word) for word in jvm.read_line().split()]
    jvm.expect("done")
    return figures


def test_gauges_agree_with_the_jvm_after_attach(jdk, launch):
    jvm = launch("Garbage", agent=None, flags=["-Xmx128m"])
    sonde("attach", jvm.pid)
    jvm.obey("threads 7", "keep 20")
    sonde("gc", jvm.pid)
    # The first reading of each loads classes.
    truth(jvm)
    report(jvm.pid, "ledger")
    threads, classes, limit = truth(jvm)

    last = report(jvm.pid, "telemetry")[-1]
    assert last["threads"] == threads
    assert last["classes"] == pytest.approx(classes, abs=30)
    assert 20 * MB < last["heap_used_bytes"] < 28 * MB
    assert last["heap_used_bytes"] <= last["heap_allocated_bytes"] <= last["heap_limit_bytes"]
    assert last["heap_limit_bytes"] == pytest.approx(limit, rel=0.1)
    assert 0 < last["nonheap_used_bytes"] <= last["nonheap_allocated_bytes"]
    assert last["nonheap_limit_bytes"] is None
    assert 0 <= last["cpu_percent"] <= 100

    pools = {row["pool"]: row for row in report(jvm.pid, "pools")}
    in_heap = sum(row["used_bytes"] for row in pools.values() if row["kind"] == "heap")
    assert in_heap == pytest.approx(last["heap_used_bytes"], abs=4 * MB)
    assert pools["Metaspace"]["kind"] == "non-heap"
    assert report(jvm.pid, "gc")[-1]["after_bytes"] == pytest.approx(21 * MB, abs=3 * MB)
    assert summary(jvm.pid)["java_version"].startswith((f"{jdk.version}.", f"1.{jdk.version}."))


def test_cpu_is_the_share_of_all_processors(launch):
    jvm = launch("Busy")

    def busy_second():
        rows = report(jvm.pid, "telemetry")
        return len(rows) > 1 and rows[-1]["cpu_percent"] > 0 and rows[-1]["system_cpu_percent"]

    wait_for(busy_second, "a second with CPU time")
    assert int(summary(jvm.pid)["agent_cpu_ns"]) > 0


def test_secrets_reach_no_snapshot(launch, tmp_path):
    jvm = launch("Garbage", "--api-token", "s3cr3t-a", "--port", 80, flags=[
        "-Ddb.password=s3cr3t b", "-Ddb.url=postgres://me:s3cr3t-c@db/shop", "-Dcolour=blue",
    ])
    sonde("snapshot", jvm.pid, "-o", tmp_path / "a.sonde")

    text = sonde("report", tmp_path / "a.sonde", "summary", "--properties").stdout
    assert "s3cr3t" not in text
    facts = summary(tmp_path / "a.sonde")
    assert facts["command"] == "Garbage --api-token *** --port 80"
    assert "-Ddb.url=postgres://me:***@db/shop -Dcolour=blue" in facts["flags"]
    assert int(facts["pid"]) == jvm.pid


def collector_flags(jdk, collector):
    flags = ["-Xms96m", "-Xmx96m", "-XX:+UnlockExperimentalVMOptions", f"-XX:+Use{collector}GC"]
    if collector == "G1":
        flags.append("-XX:InitiatingHeapOccupancyPercent=10")
    if subprocess.run([jdk.tool("java"), *flags, "-version"], capture_output=True).returncode:
        pytest.skip(f"This JDK has no {collector}")
    return flags


def record_collections(jdk, launch, tmp_path, flags, *commands):
    log, path = tmp_path / "gc.log", tmp_path / "gc.sonde"
    jvm = launch("Garbage", agent=f"file={path}", flags=[*flags, *log_flags(jdk, log)])
    sonde("status", jvm.pid)
    jvm.obey(*commands)
    jvm.finish()
    return log, path


@pytest.mark.parametrize("collector", ["Serial", "Parallel", "G1"])
def test_pauses_agree_with_the_log(jdk, launch, tmp_path, collector):
    log, path = record_collections(jdk, launch, tmp_path, collector_flags(jdk, collector),
                                   "churn 200", "gc")
    logged, pauses = logged_pauses(log), report(path, "gc")

    assert len(pauses) == len(logged) > 3
    for pause, line in zip(pauses, logged):
        kind = ("Full" if "Full" in line.text
                else "Marking" if "emark" in line.text or "Cleanup" in line.text else "Young")
        assert pause["collector"] == f"{collector} {kind}", line.text
        if kind != "Marking":
            assert pause["cause"] in line.text
        for figure, logged_mb in ("before_bytes", line.before_mb), ("after_bytes", line.after_mb):
            if logged_mb is not None and pause[figure] is not None:
                assert pause[figure] / MB == pytest.approx(logged_mb + 0.5, abs=1.6), line.text
    ratios = [pause["pause_ns"] / 1e6 / line.ms for pause, line in zip(pauses, logged)]
    assert statistics.median(ratios) == pytest.approx(1, abs=0.25)
    assert pauses[0]["before_bytes"] and pauses[-1]["after_bytes"]

    [total] = report(path, "gc-summary")
    assert total["paused_ns"] == sum(pause["pause_ns"] for pause in pauses)
    assert total["promoted_bytes_per_second"] > 0 and total["to_safepoint_mean_ns"] > 0


@pytest.mark.jdks(11, 17, 21, 25)
@pytest.mark.parametrize("collector", ["G1", "Z", "Shenandoah"])
def test_concurrent_cycles_agree_with_the_log(jdk, launch, tmp_path, collector):
    """Only requested cycles run, and the agent gets to look after each."""
    quiet = {"G1": ["-XX:+ExplicitGCInvokesConcurrent"], "Shenandoah": [],
             "Z": ["-XX:+UnlockDiagnosticVMOptions", "-XX:-ZProactive"]}
    log = tmp_path / "gc.log"
    jvm = launch("Garbage", flags=[*collector_flags(jdk, collector), *quiet[collector], "-Xmx1g",
                                   *log_flags(jdk, log)])
    for count in range(1, 4):
        jvm.obey("churn 8", "keep 4", "gc")
        wait_for(lambda: len(report(jvm.pid, "gc-cycles")) >= count, "the cycle")
    pauses, cycles = report(jvm.pid, "gc"), report(jvm.pid, "gc-cycles")
    jvm.finish()

    assert len(pauses) == len(logged_pauses(log))
    assert len(cycles) == len(logged_cycles(log)) == 3
    for cycle, line in zip(cycles, logged_cycles(log)):
        assert cycle["cause"] == "System.gc()"
        assert cycle["duration_ns"] >= 0
        if (jdk.version, collector) == (11, "Z"):
            assert cycle["after_bytes"] is None
        elif line.after_mb is not None:
            assert cycle["after_bytes"] / MB == pytest.approx(line.after_mb, abs=4.1), line.text


@pytest.mark.jdks(25)
@pytest.mark.parametrize("collector,agent", [("Serial", ""), ("G1", None), ("Z", "")])
def test_the_allocation_rate_covers_all_of_a_short_run(jdk, launch, tmp_path, collector, agent):
    jvm = launch("Garbage", agent=agent, flags=[f"-XX:+Use{collector}GC", "-Xmx512m"])
    if agent is None:
        jvm.obey("churn 300")
        sonde("attach", jvm.pid)
    jvm.obey("churn 600", "gc")

    def allocated():
        path = tmp_path / "a.sonde"
        path.unlink(missing_ok=True)
        sonde("snapshot", jvm.pid, "-o", path)
        rate = report(path, "gc-summary")[0]["allocated_bytes_per_second"]
        return rate and rate * summary(path)["duration_ns"] / 1e9

    assert wait_for(allocated) == pytest.approx(600 * MB, rel=0.15)


@pytest.mark.jdks(25)
@pytest.mark.parametrize("collector", ["Z", "Shenandoah"])
def test_short_pauses_include_the_work_of_the_agent(jdk, launch, tmp_path, collector):
    """Following thousands of objects takes most of a Mark End of ZGC."""
    log = tmp_path / "gc.log"
    jvm = launch("Garbage", agent="alloc,alloc-interval=8k",
                 flags=[*collector_flags(jdk, collector), "-Xmx512m", *log_flags(jdk, log)])
    jvm.obey("keep 100", *["gc"] * 8)
    pauses = report(jvm.pid, "gc")
    jvm.finish()

    ratios = [pause["pause_ns"] / 1e6 / line.ms for pause, line in zip(pauses, logged_pauses(log))
              if collector != "Z" or "Mark End" in line.text]
    assert statistics.median(ratios) > 0.8


@pytest.mark.jdks(8, 25)
def test_a_pause_has_its_time_to_safepoint_after_other_safepoints(jdk, launch):
    jvm = launch("Garbage", flags=["-XX:+UseSerialGC"])

    def collect():
        jvm.obey("stacks")
        report(jvm.pid, "gc")
        jvm.obey("gc")
        return report(jvm.pid, "gc")[-1]["to_safepoint_ns"]

    assert 0 < wait_for(collect) < 60e9


@pytest.mark.jdks(8, 25)
def test_without_counters_the_rest_works_and_the_unknown_is_null(jdk, launch, tmp_path):
    flags = [*collector_flags(jdk, "G1"), "-XX:-UsePerfData"]
    log, path = record_collections(jdk, launch, tmp_path, flags, "churn 100", "gc")
    pauses = report(path, "gc")

    assert len(pauses) == len(logged_pauses(log))
    assert [pause["collector"] for pause in (pauses[0], pauses[-1])] == ["G1 Young", "G1 Full"]
    assert pauses[0]["before_bytes"] > pauses[0]["after_bytes"] > 0
    assert {(pause["cause"], pause["to_safepoint_ns"]) for pause in pauses} == {(None, None)}
    assert all(row["classes"] != 0 and row["threads"] != 0 for row in report(path, "telemetry"))
    assert "-XX:-UsePerfData" in sonde("report", path, "gc").stderr


def test_a_full_heap_is_left_alone(launch):
    jvm = launch("Garbage", agent="alloc", flags=["-Xmx48m", "-XX:+UseSerialGC"])
    jvm.obey("fill")

    last = report(jvm.pid, "telemetry")[-1]
    assert last["heap_used_bytes"] > 0.9 * last["heap_limit_bytes"]
    assert last["nonheap_used_bytes"] is None
    assert "nearly full" in summary(jvm.pid)["warning_pools"]
    assert "full-heap" in [row["finding"] for row in report(jvm.pid, "findings")]
    assert report(jvm.pid, "allocations")[0]["method"] == "Garbage.keep"
    assert report(jvm.pid, "ledger")[0]["part"] == "Java heap"

    jvm.obey("drop", "gc")
    assert report(jvm.pid, "telemetry")[-1]["nonheap_used_bytes"] > 0
    assert "warning_pools" not in summary(jvm.pid)


def test_slow_commands_work_when_not_a_byte_is_left(jdk, launch, tmp_path):
    jvm = launch("Garbage", flags=["-Xmx32m", "-XX:+UseG1GC"])
    jvm.obey("choke")

    assert "Java heap" in [row["part"] for row in report(jvm.pid, "ledger")]
    assert "nearly full" in summary(jvm.pid)["warning_pools"]
    sonde("gc", jvm.pid)
    assert "Garbage.choke" in sonde("report", jvm.pid, "dump").stdout
    sonde("snapshot", jvm.pid, "--kind", "memory", "-o", tmp_path / "full.sonde")
    assert "long[]" in [row["class"] for row in report(tmp_path / "full.sonde", "classes")[:2]]
    assert jvm.errors() == ""
    jvm.process.kill()  # The JVM's handler of SIGTERM needs heap.


def test_a_jvm_without_the_management_module_says_what_is_missing(launch):
    jvm = launch("Garbage", flags=["--limit-modules", "java.base"])
    jvm.obey("gc")

    last = report(jvm.pid, "telemetry")[-1]
    assert last["heap_used_bytes"] > 0 and last["nonheap_used_bytes"] is None
    assert "java.management" in summary(jvm.pid)["warning_pools"]
    assert report(jvm.pid, "gc")[-1]["cause"] == "System.gc()"


def test_logging_is_not_set_up_before_the_application_does_it(jdk, launch):
    """An application server installs its own LogManager, which works only if none exists yet."""
    jvm = launch("Garbage", flags=["-verbose:class", "-XX:NativeMemoryTracking=summary"])
    jvm.obey("gc")
    report(jvm.pid, "ledger")
    assert "java.util.logging.LogManager" not in jvm.finish()
