"""Loading the agent into running JVMs, and leaving alone what must not be signalled."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest

from harness.java import Jvm, default_jdk
from harness.product import BUILD, CLASSES, sonde, summary, wait_for
from harness.steering import ask, listed, method_times, needs_root


def as_user(uid):
    return ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]


@pytest.fixture
def public():
    """The product and a workload, where other users can run them."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        for part in ("bin/sonde", "lib/sonde/libsonde.so"):
            (folder / part).parent.mkdir(parents=True)
            shutil.copy(BUILD / part, folder / part)
        shutil.copy(CLASSES / "Busy.class", folder)
        yield folder


@pytest.fixture
def start_busy(public):
    jvms = []

    def start(*prefix):
        jvms.append(Jvm([*prefix, default_jdk().tool("java"), "-cp", str(public), "Busy"], cwd="/"))
        jvms[-1].expect("ready")
        return jvms[-1]

    yield start
    for jvm in jvms:
        jvm.finish()


def child_of(pid):
    return int(Path(f"/proc/{pid}/task/{pid}/children").read_text())


def test_attach_detach_and_attach_again(jdk, launch):
    jvm = launch("Busy", agent=None)
    row = listed(jvm.pid)
    assert (row["name"], row["agent"]) == ("Busy", False)
    assert row["version"].removeprefix("1.").startswith(str(jdk.version))
    assert row["uptime_ns"] > 0 and row["user"]

    for _ in range(2):
        assert ask("attach", jvm.pid)["modes"] == "none"
        assert "cpu_samples" not in summary(jvm.pid)
        sonde("start", jvm.pid, "cpu")
        wait_for(lambda: "Busy.hot" in method_times(jvm.pid))
        assert listed(jvm.pid)["agent"]
        sonde("detach", jvm.pid)
        assert not listed(jvm.pid)["agent"]
        assert Path(f"/proc/{jvm.pid}/timers").read_text() == ""
        assert not any("perf_event" in os.readlink(fd)
                       for fd in Path(f"/proc/{jvm.pid}/fd").iterdir() if fd.is_symlink())
    assert jvm.finish() == "done\n"


def test_a_name_finds_one_jvm_or_lists_the_candidates(launch):
    stem = uuid.uuid4().hex + "x"
    shop, admin = (launch("Busy", agent=f"name={stem}{end}") for end in ("-shop", "-shop-admin"))
    assert ask("status", f"{stem}-shop")["pid"] == shop.pid
    assert ask("status", f"{stem}-shop-ad")["pid"] == admin.pid
    message = sonde("status", stem, status=1).stderr
    assert f"{shop.pid}  {stem}-shop" in message and str(admin.pid) in message
    assert "sonde ps" in sonde("status", f"{stem}-none", status=1).stderr


@needs_root
def test_root_reaches_a_service_and_another_user_does_not(public, start_busy):
    jvm = start_busy(*as_user(54321))
    sonde("start", jvm.pid, "cpu")
    wait_for(lambda: "Busy.hot" in method_times(jvm.pid))
    assert jvm.socket().parent.stat().st_mode & 0o777 == 0o700

    def status_as(uid):
        return subprocess.run([*as_user(uid), public / "bin/sonde", "status", str(jvm.pid)],
                              capture_output=True, text=True)

    assert status_as(54321).returncode == 0
    refused = status_as(54322)
    assert refused.returncode == 1 and "as that user, or as root" in refused.stderr


@needs_root
def test_a_folder_that_someone_else_made_is_not_the_agents(start_busy):
    jvm = start_busy(*as_user(54321))
    taken = Path(f"/tmp/.sonde-54321-{jvm.pid}")
    taken.mkdir()
    try:
        os.chown(taken, 54322, 54322)
        assert "has no agent" in sonde("status", jvm.pid, status=1).stderr
        assert ask("attach", jvm.pid)["pid"] == jvm.pid
        assert not any(taken.iterdir())
    finally:
        taken.rmdir()


@needs_root
def test_a_container_with_its_own_pids_files_and_network(public, start_busy, tmp_path):
    hide = f"""cd {public} && mount -t tmpfs none /tmp && mkdir {public} &&
        cp Busy.class {public} &&
        {{ ! test -d {BUILD} || mount -t tmpfs none {BUILD}; }} && cd / && exec "$@" """
    outer = start_busy("unshare", "--pid", "--fork", "--mount-proc", "--net", "sh", "-c", hide,
                       "sh", *as_user(54321))
    pid = child_of(outer.pid)
    assert listed(pid)["container"]
    sonde("start", pid, "cpu")
    wait_for(lambda: "Busy.hot" in method_times(pid))
    sonde("snapshot", pid, "-o", tmp_path / "inside.sonde")
    assert "Busy.hot" in method_times(tmp_path / "inside.sonde")
    assert not list(Path(f"/proc/{pid}/root/tmp").rglob("*.so"))


@needs_root
def test_record_all_takes_each_jvm_of_the_user(public, start_busy):
    uid = 60000 + os.getpid() % 5000
    mine = [start_busy(*as_user(uid)) for _ in range(2)]
    start_busy(*as_user(54321))
    (public / "out").mkdir()
    os.chown(public / "out", uid, uid)
    subprocess.run([*as_user(uid), public / "bin/sonde", "record", "--all", "--duration", "200ms",
                    "-o", public / "out"], check=True, cwd="/")
    files = sorted(path.name for path in (public / "out").iterdir())
    assert files == sorted(f"Busy-{jvm.pid}.sonde" for jvm in mine)
    assert all(summary(public / "out" / name)["modes"] == "cpu" for name in files)


def test_what_is_not_a_jvm_is_not_signalled():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as cat:
        assert "is not a JVM" in sonde("attach", cat.pid, status=1).stderr
    assert cat.returncode == 0
    assert "no process" in sonde("attach", cat.pid, status=1).stderr


@pytest.mark.jdks(8, 25)
def test_a_jvm_that_is_starting_is_waited_for(jdk):
    jvm = Jvm(jdk.command("Busy", agent=None))
    assert ask("attach", jvm.pid)["pid"] == jvm.pid
    assert jvm.finish() == "ready\ndone\n"


@pytest.mark.jdks(21)
@pytest.mark.parametrize("flag", ["-XX:+DisableAttachMechanism", "-XX:-EnableDynamicAgentLoading"])
def test_a_jvm_that_forbids_it_is_left_alone(jdk, launch, flag):
    jvm = launch("Busy", agent=None, flags=[flag, "-XX:-UsePerfData"])
    assert "-agentpath" in sonde("attach", jvm.pid, status=1).stderr
    assert jvm.finish() == "done\n"


def test_xrs_is_never_signalled(launch):
    jvm = launch("Busy", agent=None, flags=["-Xrs"])
    listener = wait_for(lambda: next(Path("/tmp").glob(f".java_pid{jvm.pid}"), None))
    sonde("attach", jvm.pid)
    sonde("detach", jvm.pid)
    listener.unlink()
    assert "without -Xrs" in sonde("attach", jvm.pid, status=1).stderr
    assert jvm.finish() == "done\n"


def test_a_stopped_jvm_is_named_as_such(launch):
    jvm = launch("Busy", agent=None)
    jvm.process.send_signal(signal.SIGSTOP)
    wait_for(lambda: "T (stopped)" in Path(f"/proc/{jvm.pid}/status").read_text())
    message = sonde("attach", jvm.pid, status=1).stderr
    jvm.process.send_signal(signal.SIGCONT)
    assert "kill -CONT" in message


def test_options_that_do_not_work_are_explained_and_leave_no_agent(launch, tmp_path):
    jvm = launch("Busy", agent=None)
    for options, cause in [(["--file", tmp_path / "no/such.sonde"], "No such file"),
                           (["--listen", "127.0.0.1:0"], "without a token"),
                           (["--dir", "/dev/null/x"], "Not a directory")]:
        assert cause in sonde("attach", jvm.pid, *options, status=1).stderr
        assert not listed(jvm.pid)["agent"]

    (tmp_path / "here").mkdir()
    sonde("attach", jvm.pid, "--file", "a,b %n.sonde", cwd=tmp_path / "here")
    sonde("detach", jvm.pid)
    assert sonde("report", tmp_path / "here/a,b Busy.sonde", "summary").stderr == ""
