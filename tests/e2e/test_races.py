"""Each threaded part, under ThreadSanitizer."""

import os
import re
import subprocess

import pytest

from harness.forwarding import Collector, metric, serving
from harness.product import BUILD as PLAIN_BUILD
from harness.product import PATIENCE, ROOT, sonde, wait_for
from soak.soak import Soak

BUILD = ROOT / "build-threads"
HEAP_VIEWS = ["dominators", "inspections", "paths --class Integer", "objects --string customer-7",
              "retained --class ArrayList", "leaks"]


def test_only_the_window_uses_locks_that_the_sanitizer_cannot_see():
    unseen = re.compile(r"\b(GMutex|GCond|GThreadPool|GAsyncQueue|G_LOCK\w*) *[\w*(]")
    assert not [path for folder in ("analysis", "client", "cli")
                for path in (ROOT / "viewer" / folder).rglob("*.[ch]")
                if unseen.search(path.read_text())]


@pytest.fixture(scope="module")
def built():
    for target in "sonde", "sonde-agent", "test-queue", "test-parallel":
        subprocess.run([ROOT / "scripts" / "build", BUILD, target, "-DSONDE_SANITIZE_THREADS=ON",
                        "-DSONDE_VIEWER=OFF"], check=True)


def is_within_gio(report):
    """GIO's sockets and GObject keep their own state under GLib's locks, which it cannot see."""
    stacks = re.findall(r"^  [\w ]*(?:[Rr]ead|[Ww]rite) of size.*\n((?:    #.*\n)+)", report, re.M)
    inside = [bool(re.match(r"(.*\(libtsan.*\n)+.*\(lib(glib|gio|gobject)-", stack))
              for stack in stacks]
    # A GCancellable makes its descriptor on first use, and every thread then polls that.
    return len(stacks) == 2 and inside[1] and (inside[0] or "#0 eventfd " in stacks[1])


@pytest.fixture
def run(built, request, tmp_path, monkeypatch):
    """Runs a program of that build. A report of any process fails the test."""
    monkeypatch.setenv("G_SLICE", "always-malloc")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("TSAN_OPTIONS", f"log_path={tmp_path}/race exitcode=0")

    yield lambda program, *arguments: subprocess.check_output(
        [BUILD / program, *map(str, arguments)], cwd=ROOT, text=True, timeout=5 * PATIENCE)
    reports = "".join(log.read_text() for log in tmp_path.glob("race.*")).split("WARNING: ")[1:]
    excused = is_within_gio if request.function is test_forwarding_two_jvms else lambda _: False
    assert not [report for report in reports if not excused(report)]


@pytest.mark.slow
@pytest.mark.parametrize("program", ["test-queue", "test-parallel"])
def test_unit_tests(run, program):
    assert "ok 1" in run(f"tests/{program}")


@pytest.mark.slow
def test_jfr_chunks(run, launch, tmp_path):
    recording = "-XX:StartFlightRecording:settings=profile,filename=a.jfr"
    launch("Busy", 1, agent=None, flags=[recording]).finish()
    (tmp_path / "many.jfr").write_bytes((tmp_path / "a.jfr").read_bytes() * 8)
    assert "Busy.hot" in run("bin/sonde", "report", tmp_path / "many.jfr", "methods")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["hprof", "memory"])
@pytest.mark.parametrize("options", [[], ["--memory-limit", "16m"]], ids=["memory", "disk"])
def test_heap_views(run, launch, tmp_path, kind, options):
    """Every step is split among threads at this size. Later views start from the cache."""
    file = tmp_path / "heap"
    sonde("snapshot", launch("Customers", 60_000).pid, "--kind", kind, "-o", file)
    for view in HEAP_VIEWS:
        words = ["report", file, *view.split(), "--limit", 5, *options]
        assert run("bin/sonde", *words) == sonde(*words).stdout


@pytest.mark.slow
def test_a_long_recording(run, tmp_path):
    file = tmp_path / "long.sonde"
    file.write_bytes(subprocess.check_output([PLAIN_BUILD / "tests" / "make-snapshot", "100000"]))
    assert run("bin/sonde", "report", file, "methods") == sonde("report", file, "methods").stdout


@pytest.mark.slow
def test_forwarding_two_jvms(run, launch):
    jvms = [launch("Busy"), launch("Busy")]
    with Collector() as collector, serving(
        [BUILD / "bin" / "sonde", "forward", *(jvm.pid for jvm in jvms), "--period", "1s",
         "--prometheus", 0, "--otlp", collector.url], r"http://(127\.0\.0\.1:\d+)/metrics",
    ) as process:
        wait_for(lambda: (metric(process, "sonde_profiles_sent_total") or 0) >= 4)


@pytest.mark.slow
@pytest.mark.jdks(17, 25)
def test_the_agent_in_a_soak(run, jdk, tmp_path, monkeypatch):
    # A walk under the sanitizer takes longer than the soak's own interval.
    monkeypatch.setattr(Soak, "interval", "10ms")
    options = (f"{os.environ['TSAN_OPTIONS']} ignore_noninstrumented_modules=1 handle_segv=0 "
               "report_thread_leaks=0 die_after_fork=0 history_size=4 "
               f"suppressions={ROOT}/tests/soak/intended-races.txt")
    environment = {**os.environ, "LD_PRELOAD": "libtsan.so.2", "TSAN_OPTIONS": options}
    with Soak(jdk, ["-XX:+UseSerialGC"], tmp_path, agent=BUILD / "lib/sonde/libsonde.so",
              environment=environment) as soak:
        soak.wait_until_ready()
        soak.each_mode(0.5)
        soak.toggle(20)
        soak.end()
