"""The agent's queue and the JFR reader, under ThreadSanitizer."""

import os
import subprocess

import pytest

from harness.product import ROOT

pytestmark = pytest.mark.slow
BUILD = ROOT / "build-threads"


@pytest.fixture(scope="module")
def run():
    for target in "sonde", "test-queue":
        subprocess.run([ROOT / "scripts" / "build", BUILD, target, "-DSONDE_SANITIZE_THREADS=ON",
                        "-DSONDE_VIEWER=OFF"], check=True)

    def run_clean(program, *arguments):
        environment = {**os.environ, "G_SLICE": "always-malloc"}
        result = subprocess.run([BUILD / program, *map(str, arguments)], env=environment,
                                capture_output=True, text=True)
        assert result.returncode == 0 and "ThreadSanitizer" not in result.stderr, result.stderr
        return result.stdout

    return run_clean


def test_the_agents_queue(run):
    assert "ok 1" in run("tests/test-queue")


def test_jfr_chunks(run, launch, tmp_path):
    recording = "-XX:StartFlightRecording:settings=profile,filename=a.jfr"
    launch("Busy", 1, agent=None, flags=[recording]).finish()
    (tmp_path / "many.jfr").write_bytes((tmp_path / "a.jfr").read_bytes() * 8)
    assert "Busy.hot" in run("bin/sonde", "report", tmp_path / "many.jfr", "methods")
