"""Native frames: unwinding, symbols, and libraries that misbehave."""

import random
import re
import shutil
import subprocess

import pytest

from harness.java import default_jdk
from harness.product import report, summary
from harness.stacks import LIBRARIES, in_order, record, share, stacks

MILL = LIBRARIES / "libmill.so"
TURN = "mill::Stone<int,long>::turn"


def mill(tmp_path, seconds, *tasks, jdk=None):
    return record(jdk or default_jdk(), tmp_path, "interval=1ms", "Mill", MILL, seconds, *tasks)


def plugin_frames(file):
    """The frames from the plugin's entry on, for the commonest stack that has any."""
    for stack, _ in stacks(file, "--thread", "main").most_common():
        if "Java_Mill_plug" in stack[:-1]:
            assert stack[:2] == ("Mill.main", "Mill.plug")
            return stack[stack.index("Java_Mill_plug") + 1:]
    return None


def test_native_frames_join_the_java_frames_above_and_below(jdk, tmp_path):
    file = mill(tmp_path, 0.25, "grind", "bounce", "thread", jdk=jdk)
    main = stacks(file, "--thread", "main")

    for frames in [
        ("Mill.main", "Mill.grind", "Java_Mill_grind", "sort", "compare", TURN),
        ("Mill.main", "Mill.bounce", "Java_Mill_bounce", "call_back", "jni_CallStaticVoidMethod",
         "Mill.called", "Busy.hot"),
    ]:
        assert share(main, lambda stack: in_order(stack, *frames)) > 0.15
    assert share(stacks(file, "--thread", "miller"), lambda stack: stack[0] != "[broken]"
                 and in_order(stack, "run_alone", "sort", TURN)) > 0.8
    kinds = {row["method"]: row["kind"] for row in report(file, "methods")}
    assert (kinds[TURN], kinds["jni_CallStaticVoidMethod"]) == ("native", "jvm")


def test_the_collectors_compilers_and_kernel_are_sampled(tmp_path):
    file = record(default_jdk(), tmp_path, "interval=200us", "Churn", 0.2,
                  flags=["-XX:+UseSerialGC"])
    counts = stacks(file)

    for function in ["VMThread::run", "CompileBroker::compiler_thread_loop"]:
        assert any(in_order(stack, "thread_native_entry", function) for stack in counts)
    if "perf" in summary(file)["cpu_sampler"]:
        assert "kernel" in {row["kind"] for row in report(file, "methods")}


@pytest.mark.jdks(25)
def test_foreign_calls_are_followed_both_ways(jdk, tmp_path):
    file = record(jdk, tmp_path, "interval=1ms", "Foreign", 0.3,
                  flags=["--enable-native-access=ALL-UNNAMED"],
                  classpath=[jdk.compile("jdk22/Foreign.java", tmp_path)])

    assert share(stacks(file, "--search", "Busy.hot"), lambda stack: stack[0] == "Foreign.main"
                 and any("qsort" in frame for frame in stack)) > 0.95


@pytest.fixture
def plugin(tmp_path):
    return shutil.copy(LIBRARIES / "libnorth.so", tmp_path / "lib north.so")


def objcopy(*arguments):
    subprocess.run(["objcopy", *arguments], check=True)


def test_a_stripped_library_shows_its_name_and_an_offset(plugin, tmp_path):
    symbols = subprocess.check_output(["nm", plugin], text=True)
    offset = int(re.search(r"(\w+) t north_inner", symbols)[1], 16)
    objcopy("--strip-all", plugin)
    assert plugin_frames(mill(tmp_path, 0.5, plugin)) == ("north", f"lib_north.so+{offset:#x}")


@pytest.mark.parametrize("source, has_id, is_used", [
    ("libnorth.so", True, True), ("libnorth.so", False, True), ("libsouth.so", True, False),
])
def test_only_the_right_debug_file_is_used(source, has_id, is_used, plugin, tmp_path):
    debug = tmp_path / "north.debug"
    objcopy("--only-keep-debug", LIBRARIES / source, debug)
    objcopy("--strip-all", f"--add-gnu-debuglink={debug}", plugin,
            *([] if has_id else ["--remove-section=.note.gnu.build-id"]))

    inner = plugin_frames(mill(tmp_path, 0.5, plugin))[1]
    assert inner == "north_inner" if is_used else inner.startswith("lib_north.so+0x")


def test_a_deleted_library_keeps_its_exported_names(plugin, tmp_path):
    assert plugin_frames(mill(tmp_path, 0.5, "doom", plugin))[0] == "north"
    assert not plugin.exists()


def test_libraries_that_take_each_others_place_are_not_confused(tmp_path):
    counts = stacks(mill(tmp_path, 1.2, "alternate", LIBRARIES), "--thread", "main")

    assert any(stack[-1].endswith("_inner") for stack in counts)
    for caller, other in [("Mill.north", "south"), ("Mill.south", "north")]:
        assert not [stack for stack in counts
                    if caller in stack and {other, f"{other}_inner"} & set(stack)]


@pytest.mark.parametrize("seed", [
    1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 20)),
])
def test_corrupt_unwind_tables_leave_the_java_frames_whole(seed, plugin, tmp_path):
    sections = subprocess.check_output(["objdump", "-h", plugin], text=True)
    size, offset = (int(text, 16) for text in
                    re.search(r"\.eh_frame +(\w+) +\w+ +\w+ +(\w+)", sections).groups())
    data, dice = bytearray(plugin.read_bytes()), random.Random(seed)
    for _ in range(size // 8):
        data[offset + dice.randrange(size)] = dice.randrange(256)
    plugin.write_bytes(data)

    counts = stacks(mill(tmp_path, 0.4, plugin), "--search", "north_inner")
    assert share(counts, lambda stack: stack[:2] == ("Mill.main", "Mill.plug")) == 1
