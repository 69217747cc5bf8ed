"""On a JVM whose layout is unknown, every mode goes through JVMTI, or says what it lacks."""

import pytest

from harness.product import by_class, report, sonde, summary, wait_for
from harness.stacks import LIBRARIES
from soak.soak import Soak

pytestmark = pytest.mark.jdks(25)


def renamed(types=""):
    return [f"-agentpath:{LIBRARIES}/libother-layout.so={types}"]


@pytest.mark.parametrize("types", ["JavaThread", ""])
@pytest.mark.parametrize("mode", ["cpu", "wall"])
def test_samples_come_from_jvmti(launch, jdk, types, mode):
    jvm = launch("Busy", agent=mode, flags=renamed(types))
    wait_for(lambda: any(row["method"] == "Busy.hot" for row in report(jvm.pid, "methods")))
    assert mode == "wall" or "JVMTI" in summary(jvm.pid)["cpu_sampler"]
    assert "done" in jvm.finish()


def test_every_mode_is_harmless(jdk, tmp_path):
    with Soak(jdk, [*renamed("Method"), "-Xcheck:jni"], tmp_path) as run:
        run.wait_until_ready()
        run.each_mode(0.1)
        run.end()


def test_sizes_are_right_or_refused(launch, jdk, tmp_path):
    jvm = launch("Hoard", 100, flags=["-Xmx128m", *renamed()])
    refusal = sonde("snapshot", jvm.pid, "--kind", "memory", "-o", tmp_path / "a.sonde", status=1)
    assert "--kind hprof" in refusal.stderr
    sonde("snapshot", jvm.pid, "--kind", "hprof", "-o", tmp_path / "a.hprof")
    assert by_class(tmp_path / "a.hprof")["Hoard$Order"]["retained_bytes"] == 100 * 1040
