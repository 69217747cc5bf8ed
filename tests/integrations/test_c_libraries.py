"""The agent's one file, on the oldest glibc that it supports and on musl."""

import contextlib
import re
import shutil
from pathlib import Path

import pytest

from harness.java import Jvm
from harness.product import AGENT, CACHE, CLASSES, by_class, report, sonde, summary, wait_for
from harness.steering import method_times
from harness.tools import needed, output

MUSL_AGENT = AGENT.with_name("libsonde-musl.so")
needs_musl = pytest.mark.skipif(not MUSL_AGENT.exists(), reason="needs scripts/build-musl")


def test_the_agent_needs_only_glibc_2_28_and_exports_only_its_entry_points():
    assert needed(AGENT) <= {"libc.so.6", "libm.so.6", "libpthread.so.0", "libdl.so.2",
                             "librt.so.1"}
    imports = re.findall(r"(\S+)@GLIBC_2\.(\d+)", output("nm", "-Du", AGENT))
    assert imports and [name for name, minor in imports if int(minor) > 28] == []
    exports = output("nm", "-Dj", "--defined-only", AGENT).split()
    assert [name for name in exports if not name.startswith(("Agent_On", "Java_"))] == []


@contextlib.contextmanager
def busy(jdk, folder, patches, libraries, *flags):
    """The launcher finds its JDK from its own path, so a copy of it can name another loader."""
    home = jdk.home / "jre" if jdk.version == 8 else jdk.home
    java = folder / "bin/java"
    java.parent.mkdir()
    shutil.copy(home / "bin/java", java)
    for part in ("lib", "conf"):
        (folder / part).symlink_to(home / part)
    output("patchelf", *patches, java)
    (server,) = folder.glob("lib/**/server")
    path = ":".join(map(str, [server, server.parent, *libraries]))
    with contextlib.closing(Jvm([java, *flags, "-cp", CLASSES, "Busy"], cwd=folder,
                                env={"LD_LIBRARY_PATH": path})) as jvm:
        jvm.expect("ready")
        yield jvm
        jvm.finish()


def maps(jvm):
    return Path(f"/proc/{jvm.pid}/maps").read_text()


@pytest.mark.slow
@pytest.mark.jdks(11)
def test_a_jvm_on_glibc_2_28_is_attached_to_and_sampled(jdk, tmp_path):
    prefix = CACHE / "glibc-2.28"
    if not prefix.exists():
        output("micromamba", "create", "-qy", "-p", prefix, "--override-channels", "-c",
               "conda-forge", "--no-deps", "sysroot_linux-64=2.28", "libstdcxx", "libgcc",
               "libzlib")
    old = prefix / "x86_64-conda-linux-gnu/sysroot/lib64"
    with busy(jdk, tmp_path, ["--set-interpreter", old / "ld-linux-x86-64.so.2"],
              [old, prefix / "lib"]) as jvm:
        assert "libc-2.28.so" in maps(jvm)
        sonde("start", jvm.pid, "cpu")
        wait_for(lambda: "Busy.hot" in method_times(jvm.pid))
        parts = {row["part"]: row["resident_bytes"] for row in report(jvm.pid, "ledger")}
        assert parts["malloc in use"] > 0 < parts["malloc freed but kept"]


@needs_musl
@pytest.mark.parametrize("flags", [[], [f"-agentpath:{MUSL_AGENT}"]], ids=["attach", "launch"])
@pytest.mark.jdks(8, 11, 21, 25)  # Debian's 17 needs many more of glibc's names
@pytest.mark.slow
def test_a_jvm_on_musl_runs_every_mode(jdk, flags, tmp_path):
    assert needed(MUSL_AGENT) == {"libc.so"}
    # The JDK asks for glibc's loader by name, so the missing functions take that name.
    names = tmp_path / "ld-linux-x86-64.so.2"
    output("musl-gcc", "-shared", "-fPIC", "-o", names, Path(__file__).with_name("glibc-names.c"))
    patches = ["--set-interpreter", "/lib/ld-musl-x86_64.so.1", "--add-needed", names]
    libraries = [tmp_path, "/usr/lib/x86_64-linux-gnu"]
    with busy(jdk, tmp_path, patches, libraries, *flags) as jvm:
        sonde("start", jvm.pid, "cpu", "wall", "locks", "exceptions", "tracing",
              *["alloc"] * (jdk.version > 8))
        assert "/libsonde-musl.so" in maps(jvm) and "libc.so.6" not in maps(jvm)
        for measure in ("cpu", "wall", "traced"):
            wait_for(lambda: "Busy.hot" in method_times(jvm.pid, "--measure", measure), measure)
        ledger = {row["part"]: row["resident_bytes"] for row in report(jvm.pid, "ledger")}
        assert ledger["Java heap"] and ledger["unexplained"]

        sonde("snapshot", jvm.pid, "--kind", "memory", "-o", tmp_path / "heap.sonde")
        assert summary(tmp_path / "heap.sonde")["capture_method"] == "fork"
        assert by_class(tmp_path / "heap.sonde")["java.lang.String"]["objects"] > 1000
        sonde("detach", jvm.pid)
