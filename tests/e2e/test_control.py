"""Pausing, resetting, recording for a while, the Java API, and profiling child processes."""

import shlex
import signal
import subprocess

import pytest

from harness.java import default_jdk
from harness.product import PATIENCE, SONDE, report, sonde, summary, wait_for
from harness.steering import API, ask, listed, method_times, tell


@pytest.fixture
def steered(launch):
    return lambda agent="", **more: launch("Steered", agent=agent, classpath=[API], **more)


def begin_recording(jvm, path):
    recorder = subprocess.Popen([SONDE, "record", str(jvm.pid), "-o", path],
                                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for(lambda: "cpu" in sonde("status", jvm.pid, status=None).stdout)
    return recorder


def test_paused_time_is_in_no_total(steered):
    jvm = steered("cpu,paused")
    tell(jvm, "first")
    assert ask("resume", jvm.pid)["paused"] in (False, "false")
    tell(jvm, "second")
    sonde("pause", jvm.pid)
    before = summary(jvm.pid)
    tell(jvm, "first")
    after = summary(jvm.pid)
    times = method_times(jvm.pid)
    assert "Steered.second" in times and "Steered.first" not in times
    assert (after["duration_ns"], after["cpu_ns"]) == (before["duration_ns"], before["cpu_ns"])
    assert after["paused_ns"] >= before["paused_ns"] + 200e6


def test_reset_clears_the_statistics_and_goes_on(steered):
    jvm = steered("cpu")
    tell(jvm, "first")
    sonde("reset", jvm.pid)
    tell(jvm, "second")
    times = method_times(jvm.pid)
    assert "Steered.second" in times and "Steered.first" not in times


def test_stop_exit_finishes_the_file_and_runs_the_hooks(steered, tmp_path):
    jvm = steered("cpu,file=run.sonde")
    tell(jvm, "first")
    sonde("stop", jvm.pid, "--exit")
    assert jvm.process.wait(PATIENCE) == 0 and jvm.read_line() == "hook ran"
    assert sonde("report", tmp_path / "run.sonde", "summary").stderr == ""
    assert "Steered.first" in method_times(tmp_path / "run.sonde")


def test_the_api_steers_and_names_spans(jdk, steered, tmp_path):
    jvm = steered()
    assert [tell(jvm, line) for line in ("active", "start cpu interval=5ms")] == ["true"] * 2
    for line in ("first", "mark <begin> 😀", "span import", "pause", "mark hidden", "resume"):
        tell(jvm, line)
    path = tell(jvm, "save 100%p.sonde")
    assert path == str(tmp_path / "100%p.sonde") and jvm.errors() == ""

    moment, span = report(path, "markers")
    assert (moment["name"], moment["duration_ns"], moment["thread"]) == ("<begin> 😀", 0, "main")
    assert span["name"] == "import" and span["duration_ns"] >= 200e6
    for selection in (["--span", "import"], ["--span", "import#1"], ["--from", "<begin> 😀"]):
        times = method_times(path, *selection)
        assert "Steered.second" in times and "Steered.first" not in times


def test_the_api_does_nothing_until_an_agent_attaches(steered, tmp_path):
    jvm = steered(None)
    answers = [tell(jvm, line) for line in ("active", "start cpu", "mark a", "save a.sonde")]
    assert answers == ["false", "false", "0", "none"]
    assert jvm.errors() == "" and not any(tmp_path.iterdir())

    sonde("attach", jvm.pid)
    assert [tell(jvm, line) for line in ("active", "start cpy", "mark b")] == ["true", "false", "0"]
    assert "Did you mean “cpu”" in jvm.errors()
    assert "“b”" in sonde("report", jvm.pid, "markers", "--span", "a", status=2).stderr
    sonde("detach", jvm.pid)
    assert tell(jvm, "active") == "false"


def test_record_attaches_saves_and_detaches(launch, tmp_path):
    jvm = launch("Busy", agent=None)
    path = tmp_path / "busy.sonde"
    sonde("record", jvm.pid, "--duration", "700ms", "--interval", "1ms", "-o", path)
    assert summary(path)["duration_ns"] >= 690e6 and "Busy.hot" in method_times(path)
    wait_for(lambda: not listed(jvm.pid)["agent"])
    assert "--force" in sonde("record", jvm.pid, "-o", path, status=1).stderr
    assert "30s" in sonde("record", jvm.pid, "--duration", "30", "-o", "x", status=2).stderr
    assert not listed(jvm.pid)["agent"]


def test_ctrl_c_saves_only_what_came_since_and_keeps_the_agent_as_it_was(steered, tmp_path):
    jvm = steered("cpu")
    tell(jvm, "first")
    sonde("stop", jvm.pid)
    recorder = begin_recording(jvm, tmp_path / "early.sonde")
    sonde("record", jvm.pid, "--duration", "1ms", "-o", tmp_path / "other.sonde")
    tell(jvm, "second")
    recorder.send_signal(signal.SIGINT)
    assert recorder.wait(PATIENCE) == 0
    times = method_times(tmp_path / "early.sonde")
    assert "Steered.second" in times and "Steered.first" not in times
    assert ask("status", jvm.pid)["modes"] == "none"
    assert "Steered.first" in method_times(jvm.pid)


def test_a_recorder_that_dies_leaves_nothing_running(steered, tmp_path):
    jvm = steered(None)
    recorder = begin_recording(jvm, tmp_path / "lost.sonde")
    recorder.kill()
    recorder.wait()
    wait_for(lambda: tell(jvm, "active") == "false")


def test_record_saves_when_the_jvm_ends(steered, tmp_path):
    jvm = steered(None)
    recorder = begin_recording(jvm, tmp_path / "last.sonde")
    tell(jvm, "first")
    jvm.finish()
    assert recorder.wait(PATIENCE) == 0
    assert "Steered.first" in method_times(tmp_path / "last.sonde")


def test_top_shows_methods_threads_and_heap(launch):
    jvm = launch("Busy", agent=None)
    screen = sonde("top", jvm.pid, "--count", "1", "--interval", "1ms").stdout
    assert "Busy.hot" in screen and "main" in screen and "Heap" in screen and "\033" not in screen
    wait_for(lambda: not listed(jvm.pid)["agent"])


def test_children_get_a_file_each_and_can_be_chosen(tmp_path):
    jdk = default_jdk()
    script = "; ".join(shlex.join(command) for command in (
        jdk.command("Busy", 0.05, agent=None), jdk.command("Steered", agent=None, classpath=[API])))

    def run(*options, status=0):
        return sonde("run", "--children", *options, "--", "sh", "-c", script, status=status,
                     stdin=subprocess.DEVNULL, cwd=tmp_path)

    def names(pattern):
        return sorted(path.name.rsplit("-", 1)[0] for path in tmp_path.glob(pattern))

    run("-o", "all's here/")
    assert names("all's here/*.sonde") == ["Busy", "Steered"]
    run("--only", "steer", "-o", "some.sonde")
    assert names("some*") == ["some-Steered"]
    assert "--only" in run("--only", "Absent", "-o", "some.sonde", status=1).stderr


def test_yourkits_options_are_understood_and_open_no_port(steered, tmp_path):
    jvm = steered("sampling,sessionname=old shop,port=10001,onexit=snapshot,usedmem=90,delay=300,"
                  "disablestacktelemetry,exceptions=disable")
    wait_for(lambda: ask("status", jvm.pid)["modes"] == "cpu")
    status = ask("status", jvm.pid)
    assert (status["name"], status["triggers"]) == ("old shop", "exit,heap:90:memory")
    assert "listen" not in status and "No port is opened" in jvm.errors()
    assert "counting" in ask("start", jvm.pid, "call_counting")["modes"]
    jvm.finish()
    assert len(list(tmp_path.glob("old_shop-exit-*.sonde"))) == 1
