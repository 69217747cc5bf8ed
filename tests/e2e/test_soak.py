"""The soak's short form. scripts/soak runs the long one."""

import re
import subprocess

import pytest

from harness.java import default_jdk
from harness.product import PATIENCE, summary
from harness.tracing import library
from soak.soak import COLLECTORS, MODES, Soak, has_collector

# Each JDK gets another collector, so that all are covered.
CHOSEN = {8: "Parallel", 11: "Serial", 17: "Shenandoah", 21: "G1", 25: "Z"}


def test_every_mode_alone_and_together_changes_nothing(jdk, tmp_path):
    collector = CHOSEN.get(jdk.version, "G1")
    flags = COLLECTORS[collector] if has_collector(jdk, collector) else []
    with Soak(jdk, [*flags, "-Xcheck:jni"], tmp_path) as run:
        run.wait_until_ready()
        run.each_mode(0.1)
        run.toggle(12)
        run.end()
    assert run.tally.samples > 0


def test_every_mode_runs_beside_the_flight_recorder_and_a_debugger(tmp_path):
    with Soak(default_jdk(), [], tmp_path, ["jfr", "debugger"]) as run:
        run.wait_until_ready()
        run.start(run.modes)
        run.debug()
        run.toggle(4)
        run.end()
    assert run.tally.samples > 0


@pytest.mark.slow
def test_a_real_test_suite_gives_the_same_results_in_every_mode(tmp_path):
    jars = list(map(library, ["commons-lang3", "commons-lang3-tests", "junit-pioneer",
                              "junit-platform-console-standalone"]))
    packages = [f"--select-package=org.apache.commons.lang3.{name}"
                for name in ("builder", "exception", "math", "mutable", "text", "tuple")]

    # Without these many tests fail, and what they leave in a weak map makes others depend on GC.
    opens = [f"--add-opens=java.base/java.{name}=ALL-UNNAMED"
             for name in ("lang", "lang.reflect", "util", "math", "text", "io", "time")]

    def results(agent):
        command = default_jdk().command(
            "org.junit.platform.console.ConsoleLauncher", "execute", "--details=summary", *packages,
            "--exclude-classname=.*(Concurrency|ExtendedMessageFormat).*",  # these take minutes
            agent=agent, flags=opens, classpath=jars,
        )
        output = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE).stdout
        return re.findall(r"^(?:  JUnit .*|\[ +\d+ tests .*)$", output, re.M)

    plain = results(None)
    assert re.search(r"\b\d{4} tests successful", "".join(plain)), plain
    for mode in MODES:
        path = tmp_path / f"{mode}.sonde"
        agent = f"{mode},interval=1ms,include=org.apache.commons.*,file={path}"
        assert results(agent) == plain, mode
        assert summary(path)["modes"] == mode
