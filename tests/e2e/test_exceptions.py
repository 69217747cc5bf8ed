"""Counting exceptions."""

from harness.product import report, sonde
from harness.scenes import play


def counts(source):
    return {(row["class"], row["method"]): row["count"] for row in report(source, "exceptions")}


def test_counts_are_exact_and_end_with_the_mode(jdk, launch):
    jvm = launch("Throws", agent=None, flags=["-Xcheck:jni", "-Xverify:all"])
    play(jvm, "known")
    for times in (1, 2):
        sonde("start", jvm.pid, "exceptions")
        assert play(jvm, "known") == "divide"
        sonde("stop", jvm.pid)
        play(jvm, "known")
        found = counts(jvm.pid)
        assert found["Throws$Signal", "Throws.signal"] == 20_000 * times
        assert found["java.lang.IllegalStateException", "Throws$Account.<init>"] == 30 * times
        assert found["java.lang.ArithmeticException", "Throws.divide"] == times

    seconds = report(jvm.pid, "exception-rate", "--class", "*Signal")
    assert sum(row["count"] for row in seconds) == 40_000
    assert "Throws.known" in [row["method"] for row in report(jvm.pid, "methods")]
    assert "WARNING" not in jvm.finish()


def test_from_launch_beside_tracing_and_through_a_stack_overflow(launch, tmp_path):
    jvm = launch("Throws", agent=f"exceptions,tracing,include=Throws,file={tmp_path}/a.sonde")
    assert play(jvm, "overflow") == "overflowed"
    play(jvm, "known")
    jvm.finish()
    assert counts(tmp_path / "a.sonde")["Throws$Signal", "Throws.signal"] == 20_000
