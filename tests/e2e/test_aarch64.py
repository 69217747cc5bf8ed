"""The sampler's tests again, with Debian's arm64 JDK under qemu-user."""

import os
import platform
import subprocess
import sys

import pytest

from harness.product import ROOT


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="cross-compiles from x86-64")
@pytest.mark.parametrize("tests", ["test_cpu.py", "test_stacks.py", "test_native_frames.py"])
def test_the_walker_works_on_aarch64(tests):
    subprocess.run(["flock", ROOT / "scripts", ROOT / "scripts" / "build-aarch64"], check=True)
    build = ROOT / "build-aarch64"
    subprocess.run(
        [sys.executable, "-m", "pytest", "--tb=short", ROOT / "tests" / "e2e" / tests], check=True,
        env={**os.environ, "SONDE_BUILD": str(build), "SONDE_JDKS": "17",
             "PATH": f"{build / 'jdk' / 'bin'}:{os.environ['PATH']}"},
    )
