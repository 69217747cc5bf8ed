"""The parts that use several threads, under ThreadSanitizer."""

import os
import subprocess

import pytest

from harness.product import ROOT, sonde

pytestmark = pytest.mark.slow
BUILD = ROOT / "build-threads"


@pytest.fixture(scope="module")
def run():
    for target in "sonde", "test-queue":
        subprocess.run([ROOT / "scripts" / "build", BUILD, target, "-DSONDE_SANITIZE_THREADS=ON",
                        "-DSONDE_VIEWER=OFF"], check=True)

    def run_clean(program, *arguments):
        environment = {**os.environ, "SONDE_CACHE_LIMIT": "0", "G_SLICE": "always-malloc"}
        result = subprocess.run([BUILD / program, *map(str, arguments)], env=environment,
                                capture_output=True, text=True)
        assert result.returncode == 0 and "ThreadSanitizer" not in result.stderr, result.stderr
        return result.stdout

    return run_clean


def test_the_agents_queue(run):
    assert "ok 1" in run("tests/test-queue")


def test_heap_analysis(run, launch, tmp_path):
    jvm = launch("Customers", 100_000)
    for kind in "memory", "hprof":
        sonde("snapshot", jvm.pid, "--kind", kind, "-o", tmp_path / kind)
        for view in "classes", "inspections":
            assert "byte[]" in run("bin/sonde", "report", tmp_path / kind, view)


def test_jfr_chunks(run, launch, tmp_path):
    recording = "-XX:StartFlightRecording:settings=profile,filename=a.jfr"
    launch("Busy", 1, agent=None, flags=[recording]).finish()
    (tmp_path / "many.jfr").write_bytes((tmp_path / "a.jfr").read_bytes() * 8)
    assert "Busy.hot" in run("bin/sonde", "report", tmp_path / "many.jfr", "methods")
