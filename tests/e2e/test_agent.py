"""The agent is a guest: whatever goes wrong, the application runs on and the recording stays."""

import os
import random
import resource
import shutil
import signal
import socket
import stat
import subprocess
import time

import pytest

from harness.java import Jvm, default_jdk
from harness.product import AGENT, PATIENCE, report, sonde, summary, wait_for
from harness.steering import ask
from harness.wire import block, hello, request


def connect(jvm):
    client = socket.socket(socket.AF_UNIX)
    client.settimeout(PATIENCE)
    client.connect(str(jvm.socket()))
    return client


def read_until_closed(client):
    received = b""
    try:
        while more := client.recv(65536):
            received += more
    except ConnectionResetError:
        pass
    return received


def has_hot(source):
    return any(row["method"] == "Busy.hot" for row in report(source, "methods"))


def start_and_fail(options):
    command = default_jdk().command("Busy", 0, agent=options)
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode != 0 and "ready" not in result.stdout
    return result.stderr


def test_a_wrong_option_stops_the_start_and_names_the_nearest():
    assert "“intervall”. Did you mean “interval”?" in start_and_fail("cpu,intervall=1ms")


def test_an_unwritable_path_stops_the_start(tmp_path):
    assert "No such file or directory" in start_and_fail(f"file={tmp_path}/missing/a.sonde")


def test_the_agent_prints_nothing_and_leaves_nothing(launch, jdk, tmp_path):
    jvm = launch("Busy", agent="cpu,file=a.sonde")
    folder = jvm.socket().parent
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    wait_for(lambda: has_hot(jvm.pid))

    assert (jvm.finish(), jvm.errors()) == ("done\n", "")
    assert not folder.exists()
    assert stat.S_IMODE((tmp_path / "a.sonde").stat().st_mode) == 0o600
    assert has_hot(tmp_path / "a.sonde")
    assert sonde("report", tmp_path / "a.sonde", "summary").stderr == ""


def test_a_restart_writes_a_sibling(launch, tmp_path):
    (tmp_path / "a.sonde").write_text("earlier")
    jvm = launch("Busy", agent="file=a.sonde,name=second")
    jvm.finish()
    assert "a-1.sonde" in jvm.errors()
    assert (tmp_path / "a.sonde").read_text() == "earlier"
    assert summary(tmp_path / "a-1.sonde")["name"] == "second"


def test_a_full_disk_stops_the_file_and_loses_nothing(launch, tmp_path):
    jvm = launch("Busy", agent="cpu,file=a.sonde")
    file = tmp_path / "a.sonde"
    wait_for(lambda: "Busy.hot" in sonde("report", file, "methods", status=None).stdout)
    limit = file.stat().st_size + 5
    resource.prlimit(jvm.pid, resource.RLIMIT_FSIZE, (limit, limit))

    wait_for(lambda: "Stopped writing" in str(summary(jvm.pid)))
    sonde("snapshot", jvm.pid, "-o", tmp_path / "rescued.sonde")
    assert jvm.finish() == "done\n"
    assert has_hot(tmp_path / "rescued.sonde") and has_hot(file)
    assert "partial" in sonde("report", file, "methods").stderr


def test_a_killed_jvm_leaves_a_file_that_opens(launch, tmp_path):
    jvm = launch("Busy", agent="cpu,file=a.sonde")
    wait_for(lambda: has_hot(jvm.pid))
    folder = jvm.socket().parent
    jvm.process.kill()
    jvm.process.wait()
    assert has_hot(tmp_path / "a.sonde")
    assert str(jvm.pid) in sonde("status", jvm.pid, status=1).stderr
    for left in folder.iterdir():
        left.unlink()
    folder.rmdir()


@pytest.mark.slow
@pytest.mark.parametrize("seconds", [2.2, 2.5, 2.9])
def test_a_killed_jvm_loses_at_most_two_seconds(launch, tmp_path, seconds):
    jvm = launch("Busy", agent="wall,file=a.sonde")
    folder = jvm.socket().parent
    time.sleep(seconds)
    asked = time.monotonic()
    recorded_ns = summary(jvm.pid)["duration_ns"]
    time.sleep(seconds)
    jvm.process.kill()
    lived_ns = recorded_ns + (time.monotonic() - asked) * 1e9
    jvm.process.wait()
    shutil.rmtree(folder)
    assert summary(tmp_path / "a.sonde")["duration_ns"] > lived_ns - 2e9


def test_a_recording_can_be_bounded_by_age(launch, tmp_path):
    leftover = tmp_path / "a.sonde.next"
    leftover.write_text("of a JVM that was killed")
    jvm = launch("Busy", agent="cpu,file=a.sonde,max-age=4s")
    first = (tmp_path / "a.sonde").stat().st_ino
    wait_for(lambda: (tmp_path / "a.sonde").stat().st_ino != first)
    jvm.finish()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.sonde", leftover.name]
    assert leftover.read_text() == "of a JVM that was killed"
    assert has_hot(tmp_path / "a.sonde")
    assert report(tmp_path / "a.sonde", "telemetry")[0]["time_ns"] > 2e9


def test_bad_clients_are_dropped_and_good_ones_served(launch):
    jvm = launch("Busy", agent="cpu")
    noise = random.Random(1)
    for sent in [
        b"GET / HTTP/1.1\r\n\r\n",
        block(b"", size=60 << 20),
        hello(99),
        request("status"),
        hello() + hello(),
        *(hello() + block(noise.randbytes(noise.randrange(1, 40))) for _ in range(20)),
    ]:
        with connect(jvm) as client:
            client.sendall(sent)
            read_until_closed(client)

    for _ in range(20):
        with connect(jvm) as vanishing:
            vanishing.sendall(hello() + request("performance"))
    wait_for(lambda: has_hot(jvm.pid))
    assert (jvm.finish(), jvm.errors()) == ("done\n", "")


def test_a_client_that_waits_out_a_long_pause_is_served(launch):
    jvm = launch("Busy")
    with connect(jvm) as client:
        wait_for(lambda: int(ask("status", jvm.pid)["clients"]) == 2)
        jvm.process.send_signal(signal.SIGSTOP)
        time.sleep(5.2)
        client.sendall(hello())
        jvm.process.send_signal(signal.SIGCONT)
        answer = client.recv(4096)
    assert answer[8:9] == hello()[8:9] and b"no hello" not in answer


def test_watchers_that_never_read_hold_up_nobody(launch):
    jvm = launch("Busy", agent="cpu")
    watchers = [connect(jvm) for _ in range(5)]
    for watcher in watchers:
        watcher.sendall(hello() + request("watch"))
    wait_for(lambda: has_hot(jvm.pid))

    assert jvm.finish() == "done\n"
    for watcher in watchers:
        with watcher:
            assert len(read_until_closed(watcher)) > 500


@pytest.mark.parametrize("closed", [(0,), (0, 1, 2)])
def test_closed_standard_streams_do_no_harm(tmp_path, closed):
    command = default_jdk().command("Busy", 0.1, agent=f"cpu,file={tmp_path}/a.sonde")
    subprocess.run(command, check=True, timeout=PATIENCE, stdout=subprocess.DEVNULL,
                   preexec_fn=lambda: [os.close(fd) for fd in closed])
    assert summary(tmp_path / "a.sonde")["modes"] == "cpu"


def test_an_agent_named_twice_runs_once(tmp_path):
    environment = {**os.environ, "JAVA_TOOL_OPTIONS": f"-agentpath:{AGENT}=name=twice"}
    jvm = Jvm(default_jdk().command("Busy", agent="cpu"), env=environment)
    try:
        jvm.socket()
        found = summary(jvm.pid)
        assert (found["name"], found["modes"]) == ("twice", "cpu")
        jvm.finish()
    finally:
        jvm.close()


def test_only_entry_points_are_exported():
    symbols = subprocess.check_output(["nm", "-Dj", "--defined-only", AGENT], text=True).split()
    assert {"Agent_OnLoad", "Agent_OnAttach"} <= set(symbols)
    assert all(symbol.startswith(("Agent_On", "Java_", "JNI_On")) for symbol in symbols)
