"""The `cpu` mode: its figures, and its life in a JVM."""

import os
import resource
import subprocess
from pathlib import Path

import pytest

from harness.java import agent_flags, default_jdk
from harness.product import CACHE, report, sonde, summary, wait_for
from harness.stacks import LIBRARIES, in_order, record, share, stacks


def thread_ns(file, name):
    return sum(row["own_ns"] for row in report(file, "methods", "--thread", name))


@pytest.mark.parametrize("options", [
    "interval=100us", "interval=1ms,sampler=timers", "interval=10ms", "interval=1s",
])
def test_a_threads_time_agrees_with_its_clock(options, tmp_path):
    file = tmp_path / "cpu.sonde"
    lines = default_jdk().run("Clocks", 0.1, 0.3, agent=f"cpu,{options},file={file}").splitlines()

    assert len(lines) == 2
    for clock_ns, name in map(str.split, lines):
        # The thread goes on a little after it has read its clock.
        assert int(clock_ns) - 1e6 <= thread_ns(file, name) <= int(clock_ns) + 15e6


@pytest.mark.jdks(17, 25)
def test_inlined_leaves_get_their_shares_and_lines(jdk, tmp_path):
    file = record(jdk, tmp_path, "interval=200us", "Leaves", 0.8, flags=["-Xbatch"])
    rows = {row["method"]: row for row in report(file, "methods", "--focus", "Leaves.measured")}

    total = rows["Leaves.all"]["time_ns"]
    error = 2.5 / rows["Leaves.all"]["samples"] ** 0.5
    for name, truth in [("light", 0.1), ("medium", 0.3), ("heavy", 0.6)]:
        assert rows[f"Leaves.{name}"]["time_ns"] / total == pytest.approx(truth, abs=0.02 + error)
    assert rows["Leaves.heavy"]["kind"] == "inlined"
    hottest = report(file, "lines", "--sort", "own_ns")[0]
    assert (hottest["method"], hottest["line"]) in [("Leaves.heavy", 23), ("Leaves.heavy", 24)]


def test_a_call_that_was_inlined_late_takes_no_time_from_a_loop(jdk, tmp_path):
    file = record(jdk, tmp_path, "interval=200us", "Strays", 0.6, flags=[
        "-Xbatch", "-XX:CompileCommand=dontinline,Strays::search", "-XX:InlineSmallCode=20000"])
    rows = {row["method"]: row for row in report(file, "methods", "--focus", "Strays.measured")}
    assert rows["Strays.distance"]["kind"] == "inlined"
    assert rows["Strays.distance"]["time_ns"] > 0.85 * rows["Strays.search"]["time_ns"]


def test_code_without_a_position_is_not_given_to_a_method_that_never_ran(jdk, tmp_path):
    file = record(jdk, tmp_path, "interval=200us", "Detours", 0.3,
                  flags=["-Xbatch", "-XX:CompileCommand=dontinline,Detours::either",
                         "-XX:CompileCommand=dontinline,Detours::last"])
    times = {row["method"]: row["time_ns"]
             for row in report(file, "methods", "--focus", "Detours.measured")}
    assert times.get("Detours.idle", 0) < 0.1 * times["Detours.copy"]
    assert times["Detours.make"] > 0.5 * times["Detours.last"]


def test_the_summary_counts_every_sample(tmp_path):
    file = record(default_jdk(), tmp_path, "interval=1ms", "Tangle", 0.3)
    counts, facts = stacks(file), summary(file)

    assert facts["cpu_sampler"].startswith("stack walker")
    assert facts["samples_taken"] + facts["samples_lost"] == counts.total() > 20
    assert facts["samples_broken"] == sum(counts[key] for key in counts if key[0] == "[broken]")


@pytest.mark.jdks(8, 25)
def test_the_jvmti_sampler_is_labelled(jdk, tmp_path):
    file = record(jdk, tmp_path, "sampler=jvmti,interval=2ms", "Leaves", 0.1)

    assert summary(file)["cpu_sampler"] == "JVMTI, at safepoints"
    assert "safepoints" in sonde("report", file, "methods").stderr
    assert share(stacks(file, "--thread", "main"), lambda stack: stack[0] == "Leaves.main") > 0.8
    assert thread_ns(file, "main") >= 0.3e9


def test_an_unknown_sampler_is_refused(launch):
    jvm = launch("Busy")
    assert "auto, perf, timers or jvmti" in sonde(
        "start", jvm.pid, "cpu", "--sampler", "magic", status=None).stderr
    assert summary(jvm.pid)["modes"] == "none"


def open_files(process):
    return [os.path.realpath(fd) for fd in (process / "fd").iterdir()]


def test_the_jvms_own_threads_have_whole_names(launch):
    jvm = launch("Busy", agent="wall")
    wait_for(lambda: "C2 CompilerThread" in [row["thread"] for row in report(jvm.pid, "threads")])


def test_stopping_gives_back_timers_and_descriptors(launch):
    jvm = launch("Busy")
    process = Path(f"/proc/{jvm.pid}")

    for _ in range(3):
        sonde("start", jvm.pid, "cpu", "--interval", "200us")
        wait_for(lambda: sum(n for stack, n in stacks(jvm.pid).items() if "Busy.hot" in stack) > 30)
        sonde("stop", jvm.pid)
        assert "perf_event" not in (process / "maps").read_text()
        assert not (process / "timers").exists() or (process / "timers").read_text() == ""
        assert not [fd for fd in open_files(process) if ".so" in fd]
        sonde("reset", jvm.pid)
        assert summary(jvm.pid)["samples_taken"] == 0
    assert "done" in jvm.finish()


@pytest.mark.parametrize("limit, value, expected", [
    (resource.RLIMIT_NOFILE, 60, "Leaves.main"), (resource.RLIMIT_SIGPENDING, 0, "[not sampled]"),
])
def test_a_tight_limit_loses_no_time(limit, value, expected, tmp_path):
    file = tmp_path / "cpu.sonde"
    subprocess.run(
        default_jdk().command("Leaves", 0.1, agent=f"cpu,interval=1ms,file={file}"), check=True,
        preexec_fn=lambda: resource.setrlimit(limit, (value, value)),
    )

    assert summary(file)["cpu_sampler"] == "stack walker, CPU timers"
    assert report(file, "tree", "--thread", "main")[0]["method"] == expected
    assert thread_ns(file, "main") >= 0.3e9
    assert ("no timer" in sonde("report", file, "methods").stderr) == (value == 0)


def test_sampling_moves_on_when_its_signal_is_taken(tmp_path):
    file = record(default_jdk(), tmp_path, "interval=1ms", "Mill", LIBRARIES / "libmill.so", 0.5,
                  "take-signals", "bounce")
    assert share(stacks(file, "--thread", "main"), lambda stack: "Mill.called" in stack) > 0.2
    assert thread_ns(file, "main") >= 0.5e9


@pytest.mark.jdks(25)
def test_it_runs_beside_the_flight_recorders_cpu_sampler(jdk, tmp_path):
    flight = tmp_path / "flight.jfr"
    file = record(jdk, tmp_path, "interval=1ms", "Leaves", 0.1, flags=[
        f"-XX:StartFlightRecording=jdk.CPUTimeSample#enabled=true,filename={flight}"])

    assert any(in_order(stack, "Leaves.main", "Leaves.heavy") for stack in stacks(file))
    assert os.path.getsize(flight) > 0


@pytest.mark.jdks(8, 21)
def test_attaching_amid_overflows_and_short_threads_harms_nothing(jdk, launch):
    jvm = launch("Hostile", agent=None)

    for _ in range(2):
        sonde("start", jvm.pid, "cpu", "--interval", "1ms")
        wait_for(lambda: any(row["method"] == "Hostile.overflow" and row["samples"] > 3
                             for row in report(jvm.pid, "methods", "--thread", "short")))
        sonde("stop", jvm.pid)
        facts = summary(jvm.pid)
        assert facts["samples_taken"] + facts["samples_lost"] == facts["cpu_samples"]
        sonde("reset", jvm.pid)
    assert "done" in jvm.finish()


@pytest.mark.slow
@pytest.mark.parametrize("is_first", [False, True])
def test_it_runs_beside_async_profiler(jdk, is_first, tmp_path):
    ours, theirs = tmp_path / "cpu.sonde", tmp_path / "theirs.txt"
    peer = CACHE / "peers" / "libasyncProfiler.so"
    if not peer.exists():
        pytest.skip("needs scripts/install-peers")
    agents = [f"-agentpath:{peer}=start,event=cpu,wall=1ms,interval=1ms,jfr,file={theirs}",
              *agent_flags(f"cpu,interval=200us,file={ours}")]
    jdk.run("Tangle", 1, agent=None, flags=agents[::-1] if is_first else agents)

    assert share(stacks(ours, "--thread", "main"), lambda stack: stack[0] == "Tangle.main") > 0.8
    assert theirs.stat().st_size > 0


def test_the_default_interval_uses_timers(launch):
    jvm = launch("Busy", agent="cpu")
    wait_for(lambda: summary(jvm.pid)["samples_taken"] > 10)
    assert "perf" not in summary(jvm.pid)["cpu_sampler"]
