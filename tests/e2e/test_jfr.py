"""JFR files: public samples, and recordings that each JDK and async-profiler make here."""

import collections
import gzip
import json
import subprocess

import pytest

from harness.java import default_jdk
from harness.product import CACHE, SAMPLES, report, sonde, summary

ASYNC_PROFILER = CACHE / "peers" / "libasyncProfiler.so"


def own_samples(path, measure):
    counts = collections.Counter()
    for row in report(path, "tree", "--invert", "--depth", 1, "--measure", measure):
        counts[row["method"]] += row["samples"]
    return counts


@pytest.mark.skipif(not SAMPLES.exists(), reason="The public samples are absent")
@pytest.mark.parametrize("name, facts, measure, top", [
    ("flush_incremental_metadata.jfr",
     {"cpu_samples": 86, "wall_samples": 86 + 21, "locks_count": 1, "gc": 5, "chunks": 2}, "cpu",
     {"spec.jbb.infra.Util.TransactionLogBuffer.clearBuffer": 9,
      "spec.jbb.CustomerReportTransaction.process": 7}),
    ("cpool-uint64-constant-index.jfr.gz",
     {"cpu_samples": 88, "wall_samples": 88 + 204, "gc": 9,
      "events:jdk.ObjectAllocationInNewTLAB": 817, "events:jdk.ObjectAllocationOutsideTLAB": 25,
      "events:jdk.ObjectAllocationSample": 786}, "cpu",
     {"java.util.Arrays.copyOf": 11, "java.util.regex.Matcher.reset": 10}),
    # Its CPU and wall-clock samplers both wrote ExecutionSample. One epoll_wait is the CPU's.
    ("async-profiler.jfr.gz",
     {"events:jdk.ExecutionSample": 199_661, "cpu_samples": 110, "wall_samples": 199_551,
      "events:jdk.ObjectAllocationInNewTLAB": 16, "events:jdk.ObjectAllocationOutsideTLAB": 1},
     "wall", {"pthread_cond_wait": 187_317, "epoll_wait": 6_001}),
    ("FastSlow_2024_01_16_180855.jfr.gz",
     {"wall_samples": 1012, "events:jdk.ObjectAllocationSample": 6, "events:jdk.CPULoad": 100,
      "chunks": 3}, "wall", {"FastSlow.fib": 999}),
])
def test_public_samples_give_their_counts(name, facts, measure, top):
    path = SAMPLES / name
    assert not sonde("report", path, "methods").stderr
    assert facts.items() <= {**summary(path), "gc": len(report(path, "gc"))}.items()
    assert dict(own_samples(path, measure).most_common(len(top))) == top
    assert any(row["cpu_percent"] is not None for row in report(path, "telemetry"))


@pytest.mark.skipif(not SAMPLES.exists(), reason="The public samples are absent")
def test_chunks_of_different_jvms_keep_their_own_names(tmp_path):
    first = (SAMPLES / "flush_incremental_metadata.jfr").read_bytes()
    parts = [first, first.replace(b"clearBuffer", b"emptyBuffer"),
             gzip.decompress((SAMPLES / "cpool-uint64-constant-index.jfr.gz").read_bytes())]
    expected, path = collections.Counter(), tmp_path / "part"
    for part in parts:
        path.write_bytes(part)
        expected += own_samples(path, "cpu")
    path.write_bytes(b"".join(parts))
    assert own_samples(path, "cpu") == expected


def record(jdk, path):
    flags = [f"-XX:StartFlightRecording=filename={path},settings=profile", "-Xmx64m"]
    jdk.run("Recorded", agent=None, flags=flags)
    return path


@pytest.mark.jdks(11, 25)
def test_a_recording_reads_as_the_jdk_reads_it(jdk, tmp_path):
    path = record(jdk, tmp_path / "recording.jfr")
    printed = subprocess.check_output([
        jdk.tool("jfr"), "print", "--json", "--stack-depth", "1", "--events",
        "jdk.ExecutionSample,jdk.GarbageCollection", path,
    ])
    events = [event["values"] for event in json.loads(printed)["recording"]["events"]]
    tops = [each["stackTrace"]["frames"][0]["method"] for each in events if "stackTrace" in each]
    assert own_samples(path, "cpu") == collections.Counter(
        f"{top['type']['name'].replace('/', '.')}.{top['name']}" for top in tops
    )
    assert sorted(row["cause"] for row in report(path, "gc")) == sorted(
        each["cause"] for each in events if "cause" in each
    )
    waits = {row["method"]: row["time_ns"] for row in report(path, "methods", "--measure", "locks")}
    assert waits["Recorded.contend"] >= 40e6
    assert ("waiter", "main") in {(row["waiter"], row["owner"]) for row in report(path, "locks")}
    assert report(path, "methods", "--measure", "alloc", "--label", "byte[]", "--method", "churn")


def test_joined_compressed_and_cut_recordings(tmp_path):
    path = record(default_jdk(), tmp_path / "one")
    data, samples = path.read_bytes(), summary(path)["cpu_samples"]
    path.write_bytes(gzip.compress(data * 3))
    assert summary(path)["cpu_samples"] == 3 * samples

    path.write_bytes(data + data[:1000])
    assert summary(path)["cpu_samples"] == samples
    assert "cut short" in sonde("report", path, "summary").stderr
    path.write_bytes(data[:100])
    assert "cut short" in sonde("report", path, "summary", status=1).stderr


@pytest.mark.skipif(not ASYNC_PROFILER.exists(), reason="Run scripts/install-peers")
def test_async_profilers_batched_wall_samples_add_up_to_the_run(tmp_path):
    path = tmp_path / "wall.jfr"
    flag = f"-agentpath:{ASYNC_PROFILER}=start,event=itimer,wall=20ms,file={path}"
    default_jdk().run("Recorded", agent=None, flags=[flag])
    facts = summary(path)
    assert facts["wall_ns"] == facts["wall_samples"] * 20_000_000
    assert facts["wall_samples"] > facts["events:profiler.WallClockSample"]
    assert facts["cpu_samples"] == facts["events:jdk.ExecutionSample"]
    assert report(path, "methods", "--method", "Recorded.churn")
