"""The stack walker, against what the JVM and the bytecode say."""

import pytest

from harness.product import ROOT, report, sonde, summary, wait_for
from harness.stacks import impossible, in_order, record, share, stacks

COMPILERS = {
    "interpreted": ["-Xint"],
    "c1": ["-Xbatch", "-XX:TieredStopAtLevel=1"],
    "c2": ["-Xbatch", "-XX:-TieredCompilation", "-XX:CompileThreshold=3000"],
}


def sample_bottom(jvm, sampler):
    """The stack of Pit's main thread, and the lines and kinds of its frames."""
    sonde("start", jvm.pid, "cpu", "--sampler", sampler, "--interval", "1ms")
    choice = ["--thread", "main", "--frames", "java"]
    stack = wait_for(lambda: next(
        (stack for stack in stacks(jvm.pid, *choice) if stack[-1] == "Pit.bottom"), None))
    sonde("stop", jvm.pid)
    lines = {(row["method"], row["line"]) for row in report(jvm.pid, "lines", *choice)}
    kinds = {row["kind"] for row in report(jvm.pid, "methods", *choice)}
    sonde("reset", jvm.pid)
    return stack, {line for line in lines if line[0] in stack[:-1]}, kinds


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_stack_is_the_one_that_jvmti_gives(jdk, compiler, launch):
    jvm = launch("Pit", 9, flags=COMPILERS[compiler])
    stack, lines, kinds = sample_bottom(jvm, "auto")

    assert (stack, lines) == sample_bottom(jvm, "jvmti")[:2]
    assert stack.count("Pit.descend") == 10
    assert kinds - {"java", "note"} == (
        {"interpreted"} if compiler == "interpreted" else {"interpreted", compiler, "inlined"})


@pytest.mark.parametrize("depth, root", [(3000, "Pit.main"), (5000, "[truncated]")])
def test_deep_stacks_are_whole_or_say_so(depth, root, launch):
    stack = sample_bottom(launch("Pit", depth, flags=["-Xint", "-Xss4m"]), "auto")[0]
    assert stack[0] == root
    assert stack.count("Pit.descend") > 3000


def check_main_thread(jdk, file, root):
    counts = stacks(file, "--thread", "main")
    assert share(counts, lambda stack: stack[0] == root) > 0.8
    assert share(counts, lambda stack: stack[0] == "[broken]") < 0.01 + 2 / counts.total()
    wrong = impossible(jdk, counts)
    # JDK 8's x87 intrinsics move the stack pointer, so their frames are found by a search.
    assert wrong.total() <= 2 + counts.total() / (300 if jdk.version == 8 else 1000), wrong
    return counts


def test_stubs_and_intrinsics_lead_to_their_true_callers(jdk, tmp_path):
    counts = check_main_thread(
        jdk, record(jdk, tmp_path, "interval=200us", "Tangle", 0.7), "Tangle.main")
    assert any(in_order(stack, "Tangle.main", "vtable_chunks") for stack in counts)


@pytest.mark.slow
@pytest.mark.parametrize("flags", [
    [], ["-Xint"], ["-XX:TieredStopAtLevel=3"], ["-XX:-TieredCompilation"],
    ["-XX:+UseParallelGC", "-XX:+PreserveFramePointer", "-XX:-UseCompressedOops"],
], ids=" ".join)
def test_javac_has_whole_and_true_stacks(jdk, flags, tmp_path):
    file = record(jdk, tmp_path, "interval=200us", "Compile", 3, ROOT / "tests" / "workloads",
                  tmp_path, flags=flags)
    check_main_thread(jdk, file, "Compile.main")


@pytest.mark.jdks(8, 17, 25)
@pytest.mark.parametrize("flags", [
    ["-XX:+UseSerialGC"],
    pytest.param(["-XX:+UseG1GC", "-XX:-UsePerfData"], marks=pytest.mark.slow),
], ids=" ".join)
def test_unloaded_classes_and_flushed_code_are_never_misnamed(jdk, flags, tmp_path):
    file = record(jdk, tmp_path, "interval=200us", "Churn", 1,
                  flags=["-XX:ReservedCodeCacheSize=4m", "-Xmx16m", *flags,
                         "-XX:CompileCommand=dontinline,*::applyAsLong"])
    counts = stacks(file, "--thread", "main")

    assert any("[unloaded]" in stack for stack in counts)
    assert not [stack for stack in counts
                if in_order(stack, "Churn.red", "Churn$Tan.applyAsLong")
                or in_order(stack, "Churn.tan", "Churn$Red.applyAsLong")]
    # A method is named from the second batch on, however late the agent's thread gets a core.
    assert share(counts, lambda stack: stack[0] in ("Churn.main", "[unloaded]")) > 0.7
    assert any(in_order(stack, "Churn.main", "Churn.run") for stack in counts)
    assert summary(file)["samples_lost"] == 0


@pytest.mark.jdks(21, 25)
@pytest.mark.parametrize("flags", [
    [], ["-Xint"], pytest.param(["-XX:+UseZGC"], marks=pytest.mark.slow),
    pytest.param(["-XX:+UseSerialGC", "-XX:-UseCompressedOops"], marks=pytest.mark.slow),
], ids=" ".join)
def test_a_virtual_threads_stack_includes_its_frames_in_the_heap(jdk, flags, tmp_path):
    classes = jdk.compile("jdk21/Resumed.java", tmp_path)
    file = record(jdk, tmp_path, "interval=1ms", "Resumed", 0.03 if "-Xint" in flags else 0.2,
                  flags=flags, classpath=[classes])

    counts = stacks(file, "--search", "Busy.hot")
    assert share(counts, lambda stack: stack.count("Resumed.descend") == 100 and in_order(
        stack, "java.util.concurrent.ForkJoinWorkerThread.run", "Resumed.measured")) > 0.95


@pytest.mark.jdks(8, 25)
def test_a_loop_between_two_calls_of_one_method_stays_in_the_stack(jdk, tmp_path):
    file = record(jdk, tmp_path, "interval=1ms", "Evaluator",
                  flags=["-Xbatch", "-XX:CompileCommand=quiet",
                         "-XX:CompileCommand=dontinline,Evaluator::*"])
    counts = stacks(file, "--thread", "main", "--search", "Evaluator.evaluate")

    assert share(counts, lambda stack: stack[1:3] == ("Evaluator.evaluate",) * 2) < 0.01
    assert share(counts, lambda stack: "Evaluator.loop" in stack) > 0.5
