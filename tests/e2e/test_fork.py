"""Memory snapshots from a forked copy: they equal the JVM's own dump, and never harm the JVM."""

import contextlib
import ctypes
import errno
import os
import resource
import signal
import socket
import struct
import subprocess
import time
from pathlib import Path

import pytest

from harness.java import Jvm, default_jdk
from harness.product import PATIENCE, SONDE, report, sonde, summary, wait_for
from harness.wire import blocks_of, hello, request

G1, PARALLEL, SERIAL = "-XX:+UseG1GC", "-XX:+UseParallelGC", "-XX:+UseSerialGC"
WIDE, COMPACT = "-XX:-UseCompressedOops", "-XX:+UseCompactObjectHeaders"


def snapshot(jvm, path, *options):
    sonde("snapshot", jvm.pid, "--kind", "memory", "--force", "-o", path, *options)
    return path


def forked(jvm, path, *options):
    found = summary(snapshot(jvm, path, *options))
    assert found["capture_method"] == "fork", found["capture_reason"]
    return path


def classes(path, prefix="Customers$", scope="strong"):
    return {
        row["class"]: (row["objects"], row["shallow_bytes"], row["retained_bytes"])
        for row in report(path, "classes", "--scope", scope)
        if row["class"].startswith(prefix) and row["objects"]
    }


def check_against_the_dump(launch, tmp_path, flags):
    jvm = launch("Customers", 2000, flags=["-Xmx128m", *flags])
    ours = classes(forked(jvm, tmp_path / "a.sonde"))
    sonde("snapshot", jvm.pid, "--kind", "hprof", "-o", tmp_path / "a.hprof")
    assert ours == classes(tmp_path / "a.hprof")
    assert (ours["Customers$Customer"][0], ours["Customers$OnStack"][0]) == (2000, 1)
    assert (jvm.finish(), jvm.errors()) == ("done\n", "")


@pytest.mark.parametrize("flags", [[G1], [PARALLEL, WIDE], [SERIAL]], ids=" ".join)
def test_a_fork_equals_the_dump(launch, jdk, tmp_path, flags):
    check_against_the_dump(
        launch, tmp_path, flags + [COMPACT] * (jdk.version == 25 and G1 in flags)
    )


@pytest.mark.slow
@pytest.mark.parametrize("collector", [G1, PARALLEL, SERIAL])
@pytest.mark.parametrize(
    "layout",
    [
        [],
        [WIDE],
        [COMPACT],
        [WIDE, COMPACT],
        ["-XX:-UseCompressedClassPointers"],
        ["-Xshare:off"],
        ["-XX:ObjectAlignmentInBytes=16"],
        ["-Xmx31g", "-Xms32m"],
        ["-XX:-UsePerfData"],
    ],
    ids=" ".join,
)
def test_a_fork_equals_the_dump_in_every_layout(launch, jdk, tmp_path, collector, layout):
    if COMPACT in layout and jdk.version < 25:
        pytest.skip("Compact headers came with JDK 25")
    check_against_the_dump(launch, tmp_path, [collector, "-XX:-PrintWarnings", *layout])


def test_strengths_values_and_stacks_are_kept(launch, jdk, tmp_path):
    jvm = launch("Customers", 1, flags=["-Xmn64m"])
    jvm.ask("weak")
    path = forked(jvm, tmp_path / "a.sonde")
    assert list(classes(path, scope="soft")) == ["Customers$Softly"]
    assert list(classes(path, scope="weak")) == ["Customers$Weakly"]
    assert fields_of_a_customer(path) == {
        "name": "“customer-0”",
        "orders": "size 1",
        "initial": "'c'",
        "balance": "1234.5678",
        "grade": "7",
        "number": "0",
        "friend": None,
    }
    frames = {
        frame["value"].split(":")[0]: [local["class"] for local in frame["children"]]
        for frame in report(path, "locals", "--thread", "holder", "--depth", 3)[0]["children"]
        if frame["field"].startswith("#")
    }
    assert frames["Customers.rest"] == [] and "Customers$OnStack" in frames["Customers.hold"]


def fields_of_a_customer(path):
    [customer] = report(path, "objects", "--class", "Customers$Customer", "--depth", 2)
    return {field["field"]: field["value"] for field in customer["children"]}


def expanded(path):
    return b"".join(payload for _, payload in blocks_of(path))


@pytest.mark.jdks(17)
@pytest.mark.parametrize("collector, method", [(G1, "fork"), ("-XX:+UseZGC", "dumper")])
def test_redacting_keeps_sizes_and_duplicates_but_no_value(
    launch, jdk, tmp_path, collector, method
):
    jvm = launch("Customers", 1, flags=[collector, "-Xmx128m"])
    plain, redacted = snapshot(jvm, tmp_path / "a"), snapshot(jvm, tmp_path / "b", "--redact")
    assert summary(redacted)["capture_method"] == method
    assert ("temporary file" in summary(redacted)["capture_redacted"]) == (method == "dumper")
    for secret in b"customer-0", struct.pack("<d", 1234.5678):
        assert secret in expanded(plain) and secret not in expanded(redacted)
    assert classes(redacted) == classes(plain)

    def duplicates(path):
        return sum(
            row["wasted_bytes"]
            for row in report(path, "inspections")
            if "uplicate" in row["finding"]
        )

    assert duplicates(redacted) == pytest.approx(duplicates(plain), rel=0.2)
    assert duplicates(redacted) > 100_000


@pytest.mark.jdks(21, 25)
def test_the_stacks_of_virtual_threads_hold_their_objects(launch, jdk, tmp_path):
    jvm = launch(
        "Parked",
        200,
        classpath=[jdk.compile("jdk21/Parked.java", tmp_path)],
        flags=["-Djdk.trackAllThreads=false"],
    )
    assert classes(forked(jvm, tmp_path / "a.sonde"), "Parked$Held")["Parked$Held"][0] == 401


@pytest.mark.parametrize("collector", [G1, PARALLEL])
@pytest.mark.jdks(8, 17, 25)
def test_no_coin_is_lost_under_mutation_and_collection(launch, jdk, tmp_path, collector):
    jvm = launch(
        "Customers",
        1,
        flags=[collector, "-Xmx48m", "-Xmn4m", "-XX:InitiatingHeapOccupancyPercent=1"],
    )
    jvm.ask("shuffle 20000")
    for _ in range(4):
        assert classes(forked(jvm, tmp_path / "a.sonde"))["Customers$Coin"][0] == 20000


@pytest.mark.jdks(25)
def test_zgc_gets_the_dumper_unless_a_fork_was_asked_for(launch, jdk, tmp_path):
    jvm = launch("Customers", 10, flags=["-XX:+UseZGC", "-Xmx128m"])
    found = summary(snapshot(jvm, tmp_path / "a.sonde"))
    assert found["capture_method"] == "dumper" and "ZGC" in found["capture_reason"]
    refusal = sonde(
        "snapshot", jvm.pid, "--kind", "memory", "--fork", "-o", tmp_path / "b", status=1
    )
    assert "ZGC" in refusal.stderr and not (tmp_path / "b").exists()


def forbid_forking():
    """A seccomp filter that answers clone(0) with ENOMEM, as a system without overcommit does."""
    load, jump_if_equal, answer = 0x20, 0x15, 0x06
    clone = {"x86_64": 56, "aarch64": 220}[os.uname().machine]
    steps = [(load, 0, 0, 0), (jump_if_equal, 0, 3, clone), (load, 0, 0, 16),
             (jump_if_equal, 0, 1, 0), (answer, 0, 0, 0x50000 | errno.ENOMEM),
             (answer, 0, 0, 0x7FFF0000)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    prctl, no_new_privileges, set_filter = ctypes.CDLL(None).prctl, 38, 22
    assert prctl(no_new_privileges, 1, 0, 0, 0) == 0
    assert prctl(set_filter, 2, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0


def test_a_refused_fork_leaves_it_to_the_dumper(tmp_path):
    jvm = Jvm(default_jdk().command("Customers", 100), preexec_fn=forbid_forking)
    with contextlib.closing(jvm):
        jvm.expect("ready")
        found = summary(path := snapshot(jvm, tmp_path / "a.sonde"))
        assert found["capture_method"] == "dumper" and "refused" in found["capture_reason"]
        assert classes(path)["Customers$Customer"][0] == 100
        assert (jvm.finish(), jvm.errors()) == ("done\n", "")


@pytest.mark.slow
def test_a_client_that_reads_nothing_loses_its_copy_after_five_minutes(launch):
    jvm = launch("Customers", 1_000_000, flags=["-Xmx2g"])
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(str(jvm.socket()))
        client.sendall(hello() + request("memory"))
        wait_for(lambda: children_of(jvm.pid))
        time.sleep(280)
        assert children_of(jvm.pid)
        wait_for(lambda: not children_of(jvm.pid))
    assert jvm.finish() == "done\n"


def children_of(pid):
    return [
        int(child)
        for task in Path(f"/proc/{pid}/task").iterdir()
        for child in read(task / "children").split()
    ]


def read(path):
    try:
        return Path(path).read_text()
    except OSError:
        return ""


def state_of(pid):
    return read(f"/proc/{pid}/stat").rpartition(") ")[2][:1]


class Stalled:
    """A capture whose client is stopped, so that the child waits in the middle of the graph."""

    def __init__(self, jvm, folder, *options):
        self.jvm, self.folder = jvm, folder
        folder.mkdir()
        command = [
            SONDE,
            "snapshot",
            str(jvm.pid),
            "--kind",
            "memory",
            "-o",
            folder / "a",
            *options,
        ]
        for _ in range(10):
            self.client = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
            if self.stall():
                return
            self.client.send_signal(signal.SIGCONT)
            self.client.communicate(timeout=PATIENCE)
            (folder / "a").unlink()
        pytest.fail("Every capture ended before it could be stalled")

    def stall(self):
        while self.client.poll() is None and not (children := children_of(self.jvm.pid)):
            continue
        if self.client.returncode is not None:
            return False
        self.client.send_signal(signal.SIGSTOP)
        self.child = children[0]
        wait_for(lambda: state_of(self.child) in ("S", "", "Z"))
        return state_of(self.child) not in ("", "Z")

    def fails_with(self, message):
        self.client.send_signal(signal.SIGCONT)
        errors = self.client.communicate(timeout=PATIENCE)[1]
        assert self.client.returncode == 1 and message in errors, errors
        self.leaves_nothing()

    def leaves_nothing(self):
        wait_for(lambda: state_of(self.child) in ("", "Z"))
        assert not list(self.folder.iterdir())


@pytest.fixture
def noisy(launch):
    jvm = launch("Customers", 1, flags=["-Xmx256m"])
    jvm.ask("noise 100")
    return jvm


def check_unharmed(jvm):
    wait_for(lambda: not children_of(jvm.pid))
    assert (jvm.finish(), jvm.errors()) == ("done\n", "")


def test_the_child_holds_nothing_of_the_application(noisy, tmp_path):
    noisy.ask("open locked")
    capture = Stalled(noisy, tmp_path / "out")
    child = Path(f"/proc/{capture.child}")
    assert read(child / "oom_score_adj") == "1000\n"
    assert os.getpriority(os.PRIO_PROCESS, capture.child) > os.getpriority(
        os.PRIO_PROCESS, noisy.pid
    )
    if os.geteuid() == 0:
        assert [os.readlink(fd)[:5] for fd in (child / "fd").iterdir()] == ["pipe:"]
        assert "locked" not in read(child / "maps")
    assert str(capture.child) not in sonde("ps", "--format", "csv").stdout.split(",")

    capture.client.kill()
    capture.client.communicate()
    capture.leaves_nothing()
    check_unharmed(noisy)


def test_the_ledger_counts_the_pages_that_the_child_shares(noisy, tmp_path):
    def parts():
        # The capture itself uses malloc.
        return {row["part"]: row["resident_bytes"] for row in report(noisy.pid, "ledger")
                if "malloc" not in row["part"]}

    before = parts()
    capture = Stalled(noisy, tmp_path / "out")
    during = parts()
    capture.client.kill()
    capture.client.communicate()
    assert during == pytest.approx(before, abs=4 << 20)


def test_a_child_that_dies_fails_the_snapshot_alone(noisy, tmp_path):
    capture = Stalled(noisy, tmp_path / "out")
    os.kill(capture.child, signal.SIGKILL)
    capture.fails_with("died of signal 9")
    forked(noisy, tmp_path / "again.sonde")
    check_unharmed(noisy)


def test_a_child_that_hangs_is_ended(noisy, tmp_path):
    capture = Stalled(noisy, tmp_path / "out")
    os.kill(capture.child, signal.SIGSTOP)
    capture.fails_with("hung")
    check_unharmed(noisy)


@pytest.mark.parametrize("killed", [False, True])
def test_the_child_ends_with_the_jvm(noisy, tmp_path, killed):
    capture = Stalled(noisy, tmp_path / "out")
    if killed:
        noisy.process.kill()
    else:
        assert noisy.finish() == "done\n"
    wait_for(lambda: state_of(capture.child) in ("", "Z"))
    capture.fails_with("sonde: ")


def test_a_full_disk_leaves_no_file(noisy, tmp_path):
    result = sonde(
        "snapshot",
        noisy.pid,
        "--kind",
        "memory",
        "-o",
        tmp_path / "a",
        status=1,
        restore_signals=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
    )
    assert "too large" in result.stderr and not list(tmp_path.iterdir())
    check_unharmed(noisy)


@pytest.fixture
def contained(tmp_path):
    """A JVM that sees a made-up cgroup of 1 GB, and a function that sets how much of it is free."""
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("Needs a mount namespace")
    group = tmp_path / "cgroup"
    (group / "memory").mkdir(parents=True)

    def leave(megabytes):
        for name, value in [
            ("memory.max", 1024),
            ("memory/memory.limit_in_bytes", 1024),
            ("memory.current", 1024 - megabytes),
            ("memory/memory.usage_in_bytes", 1024 - megabytes),
        ]:
            (group / "new").write_text(f"{value << 20}\n")
            (group / "new").rename(group / name)

    leave(1000)
    jvm = Jvm(
        [
            "unshare",
            "--mount",
            "sh",
            "-c",
            'mount --bind "$0" /sys/fs/cgroup && exec "$@"',
            group,
            *default_jdk().command("Customers", 1, flags=["-Xmx256m", "-XX:-UseContainerSupport"]),
        ]
    )
    try:
        jvm.expect("ready")
        jvm.ask("noise 100")
        yield jvm, leave
    finally:
        jvm.close()


def test_a_fork_needs_room_for_the_heap_and_ends_when_room_runs_out(contained, tmp_path):
    jvm, leave = contained
    leave(120)
    found = summary(snapshot(jvm, tmp_path / "a.sonde"))
    assert (
        found["capture_method"] == "dumper" and "cgroup has 120 MB free" in found["capture_reason"]
    )

    capture = Stalled(jvm, tmp_path / "out", "--fork")
    leave(50)
    wait_for(lambda: state_of(capture.child) in ("", "Z"))
    capture.fails_with("memory ran low")
    check_unharmed(jvm)
