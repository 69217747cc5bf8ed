"""The JIT's figures are those that the JVM itself prints."""

import re
import subprocess
from collections import defaultdict

import pytest

from harness.java import default_jdk
from harness.product import report, sonde, wait_for

COMPILATION = re.compile(
    r"^ *\d+ +\d+ (?P<osr>.).{4} +(?P<tier>\d) +Compiled::(?P<name>\w+) (?:@ -?\d+ )?"
    r"\((?P<size>\d+) bytes\)(?P<rest>.*)$", re.M)


def own_rows(source, prefix="Compiled"):
    rows = report(source, "jit", "--method", f"{prefix}.*")
    assert len({row["method"] for row in rows}) == len(rows)
    return {row["method"].split(".")[1]: row for row in rows}


def test_figures_agree_with_print_compilation(jdk, launch, tmp_path):
    log = tmp_path / "vm.log"
    jvm = launch("Compiled", agent="cpu", flags=[
        "-Xbatch", "-XX:+PrintCompilation", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogVMOutput",
        "-XX:-DisplayVMOutput", f"-XX:LogFile={log}"])
    rows = own_rows(jvm.pid)
    inlined, hosts = (report(jvm.pid, "inlining", "--method", f"Compiled.{name}")
                      for name in ("host", "small"))
    jvm.finish()

    printed = defaultdict(list)
    for line in COMPILATION.finditer(log.read_text()):
        printed[line["name"]].append(line)
    assert {"small", "host", "loop"} <= set(printed)
    for name, lines in printed.items():
        made = [line for line in lines if not line["rest"].strip()]
        assert rows[name]["bytecode_bytes"] == int(made[0]["size"])
        assert rows[name]["compilations"] == len(made)
        assert rows[name]["osr_compilations"] == sum(line["osr"] == "%" for line in made)
        assert rows[name]["invalidations"] == sum("not entrant" in line["rest"] for line in lines)
        assert rows[name]["highest_tier"] == max(int(line["tier"]) for line in made)
    assert rows["loop"]["osr_compilations"] > 0
    assert ("Compiled.small", "inlines") in [(row["method"], row["relation"]) for row in inlined]
    assert ("Compiled.host", "is inlined into") in [
        (row["method"], row["relation"]) for row in hosts]


@pytest.mark.jdks(11, 17, 21, 25)
def test_code_from_before_attach_agrees_with_the_code_list(jdk, launch):
    jvm = launch("Compiled", agent=None, flags=["-Xbatch"])
    sonde("attach", jvm.pid)
    rows = own_rows(jvm.pid)
    listed = subprocess.run([jdk.tool("jcmd"), str(jvm.pid), "Compiler.codelist"], check=True,
                            capture_output=True, text=True).stdout
    for name in ("small", "host"):
        tier, begin, end = re.search(
            rf"^\d+ (\d) 0 Compiled\.{name}\(\S+ \[\w+, (\w+) - (\w+)\]", listed, re.M).groups()
        assert (rows[name]["tier"], rows[name]["native_bytes"]) == (
            int(tier), int(end, 16) - int(begin, 16))
        assert rows[name]["tier"] >= 3 and rows[name]["own_ns"] is None


@pytest.fixture(scope="module")
def sized(tmp_path_factory):
    """A class that spends its time in a method of 8,402 bytes and one of 1,202."""
    def method(name, steps):
        return f"static long {name}(long x) {{\n" + "x = x * x + 1;\n" * steps + "return x; }\n"

    folder = tmp_path_factory.mktemp("sized")
    (folder / "Sized.java").write_text(
        "public class Sized { static volatile long sink;\n" + method("huge", 1400)
        + method("large", 200) + """
        public static void main(String[] a) throws Exception {
            sink = huge(1);
            System.out.println("ready");
            while (System.in.available() == 0) {
                sink = huge(sink);
                for (int i = 0; i < 10; i++) sink = large(sink);
            }
        } }""")
    return [default_jdk().compile(folder / "Sized.java", folder)]


def test_oversized_methods_are_ranked_and_explained(launch, sized):
    jvm = launch("Sized", agent="cpu,interval=1ms", classpath=sized)
    wait_for(lambda: own_rows(jvm.pid, "Sized").get("large", {}).get("c2_ns", 0) > 50e6)
    rows = [row for row in report(jvm.pid, "jit", "--oversized")
            if row["method"].startswith("Sized.")]
    assert [row["own_ns"] for row in rows] == sorted((row["own_ns"] for row in rows), reverse=True)
    huge, large = sorted(rows, key=lambda row: row["method"])
    assert (huge["tier"], huge["compilations"], huge["bytecode_bytes"]) == (0, 0, 8402)
    assert huge["oversized"] is True and huge["interpreted_ns"] == huge["own_ns"] > 0
    assert "limit of 8000" in huge["advice"] and "limit of 325" in large["advice"]
    assert large["own_ns"] == large["interpreted_ns"] + large["c1_ns"] + large["c2_ns"]
    wait_for(lambda: ("oversized-method", "Sized.huge") in [
        (row["finding"], row["subject"]) for row in report(jvm.pid, "findings")])


def test_the_limits_are_those_of_this_jvm(launch, sized):
    jvm = launch("Sized", agent="cpu", classpath=sized,
                 flags=["-XX:-DontCompileHugeMethods", "-XX:FreqInlineSize=9000", "-Xbatch"])
    wait_for(lambda: own_rows(jvm.pid, "Sized").get("huge", {}).get("tier"))
    assert not any(row["oversized"] for row in own_rows(jvm.pid, "Sized").values())


def test_a_method_that_was_never_compiled_or_sampled_has_its_row(launch, sized):
    jvm = launch("Sized", classpath=sized)
    assert own_rows(jvm.pid, "Sized")["huge"]["oversized"] is True


def test_a_method_that_is_recompiled_again_and_again_is_named(launch, tmp_path):
    jvm = launch("Compiled", "fickle", agent=f"cpu,file={tmp_path}/a.sonde", flags=["-Xbatch"])
    jvm.finish()
    rows = own_rows(tmp_path / "a.sonde")
    assert rows["fickle"]["deoptimizations"] >= 10
    assert (rows["fickle"]["problem"], rows["host"]["problem"]) == ("recompiled often", "")
    assert "was thrown away" in sonde("report", tmp_path / "a.sonde", "jit").stderr


def test_totals_and_segments(launch):
    jvm = launch("Compiled", flags=["-XX:ReservedCodeCacheSize=256m"])
    wait_for(lambda: report(jvm.pid, "code-cache"))
    last = report(jvm.pid, "compiler")[-1]
    assert last["compile_ns"] > 0 and last["compilations"] > last["osr_compilations"] >= 0
    segments = report(jvm.pid, "code-cache")
    assert len(segments) == 3 and sum(row["limit_bytes"] for row in segments) == 256 << 20
    assert all(0 < row["used_bytes"] <= row["peak_bytes"] < row["limit_bytes"] for row in segments)
    assert not sonde("report", jvm.pid, "code-cache").stderr


def test_a_full_cache_is_a_finding(launch):
    # The JVM ends if it has no room for its own stubs, so they get a segment to themselves.
    jvm = launch("Calls", agent="cpu", flags=[
        "-Xcomp", "-XX:TieredStopAtLevel=3", "-XX:-UseCodeCacheFlushing",
        "-XX:+SegmentedCodeCache", "-XX:ReservedCodeCacheSize=8704k",
        "-XX:NonNMethodCodeHeapSize=8m",
        "-XX:ProfiledCodeHeapSize=256k", "-XX:NonProfiledCodeHeapSize=256k"])
    wait_for(lambda: "code-cache-full" in [row["finding"] for row in report(jvm.pid, "findings")])
    assert "ReservedCodeCacheSize" in sonde("report", jvm.pid, "jit").stderr
