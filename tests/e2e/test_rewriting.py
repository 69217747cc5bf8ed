"""Probes change nothing that a program can see, and what cannot take them is reported."""

import re
import subprocess
from pathlib import Path

import pytest

from harness.java import agent_flags, default_jdk
from harness.product import CLASSES, report, sonde, summary
from harness.tracing import MODES, calls, library, record

VERIFY = ["-Xverify:all"]
LANGUAGES = ["kotlin-stdlib", "kotlinx-coroutines-core-jvm", "scala-library"]


def test_output_and_stack_traces_stay_the_same(jdk):
    plain = jdk.run("Awkward", agent=None)
    for options in ["lines", "counting,include=java.lang.*,include=Awkward"]:
        assert jdk.run("Awkward", agent=options, flags=VERIFY) == plain


def test_the_jit_still_compiles_methods_that_lock():
    output = default_jdk().run("Awkward", agent="lines", flags=[
        "-Xbatch", "-XX:+PrintCompilation", "-Xlog:monitormismatch", "-XX:TieredStopAtLevel=1"])
    assert "Awkward::nestedFinally" in output
    assert not re.search("Monitor mismatch|Awkward.*COMPILE SKIPPED", output)


def check_all_link(jdk, mode, jars, folder, sources=None):
    options = dict(flags=VERIFY, classpath=jars)
    snapshot = folder / "linked.sonde"
    plain = jdk.run("LinkAll", *(sources or jars), agent=None, **options)
    assert plain == jdk.run(
        "LinkAll", *(sources or jars), agent=f"{mode},include=*,file={snapshot}", **options)
    facts = summary(snapshot)
    assert facts["instrumented_classes"] > 0.6 * int(plain.split()[-1])
    assert not re.search("malformed|verify|refused", facts["skipped"])


@pytest.mark.slow
@pytest.mark.parametrize("mode", MODES)
def test_all_of_java_base_verifies(jdk, mode, tmp_path):
    check_all_link(jdk, mode, [], tmp_path, ["java.base"])
    assert jdk.run("Awkward", agent=f"{mode},include=*", flags=VERIFY) == jdk.run("Awkward")


@pytest.mark.slow
@pytest.mark.jdks(25)
@pytest.mark.parametrize("mode", MODES)
def test_all_of_tomcat_kotlin_and_scala_verifies(jdk, mode, tmp_path):
    tomcat = {jar.resolve() for jar in Path("/usr/share/java").glob("tomcat10-*.jar")}
    assert tomcat
    check_all_link(jdk, mode, [*sorted(tomcat), *map(library, LANGUAGES)], tmp_path)


def test_kotlin_and_scala_run_the_same(tmp_path):
    jdk, jars = default_jdk(), list(map(library, LANGUAGES))
    classes = [jdk.compile("libraries/Polyglot.java", tmp_path, jars), *jars]
    snapshot = tmp_path / "a.sonde"
    assert jdk.run("Polyglot", agent=None, classpath=classes) == jdk.run(
        "Polyglot", agent=f"lines,include=kotlin*,include=scala.*,file={snapshot}",
        classpath=classes, flags=VERIFY)
    assert calls(snapshot)["scala.collection.concurrent.TrieMap.put"] == 2000


@pytest.mark.parametrize("first", ["sonde", "jacoco"])
def test_jacoco_sees_the_same_coverage(first, tmp_path):
    def coverage(name, ours):
        jacoco = [f"-javaagent:{library('org.jacoco.agent-runtime')}="
                  f"destfile={tmp_path / name},includes=Calls,sessionid=s"]
        flags = ours + jacoco if first == "sonde" else jacoco + ours
        default_jdk().run("Calls", "leaves", "collatz", agent=None, flags=flags)
        data = (tmp_path / name).read_bytes()
        return data[data.index(b"Calls") - 10:]  # from the class's checksum on

    assert coverage("with", agent_flags(f"lines,file={tmp_path}/a.sonde")) == coverage("alone", [])
    assert calls(tmp_path / "a.sonde")["Calls.leaf"] == 100_000


def test_mockito_rewrites_the_same_class(tmp_path):
    jdk = default_jdk()
    jars = list(map(library, ["mockito-core", "byte-buddy", "byte-buddy-agent", "objenesis"]))
    output = jdk.run(
        "Mocked", agent=f"lines,file={tmp_path}/a.sonde", flags=[f"-javaagent:{jars[0]}"],
        classpath=[jdk.compile("libraries/Mocked.java", tmp_path, jars), *jars])
    assert output == "42 7 42\n"
    assert calls(tmp_path / "a.sonde")["Mocked$Service.answer"] == 4


def test_a_named_module_is_traced(tmp_path):
    jdk = default_jdk()
    (tmp_path / "module-info.java").write_text("module shop {}")
    (tmp_path / "Main.java").write_text(
        "package shop; public class Main { public static void main(String[] a) {} }")
    subprocess.run([jdk.tool("javac"), "-d", tmp_path / "shop", *tmp_path.glob("*.java")],
                   check=True)
    sonde("run", "--tracing", "-o", tmp_path / "a.sonde", "--",
          jdk.tool("java"), "-p", tmp_path / "shop", "-m", "shop/shop.Main")
    assert calls(tmp_path / "a.sonde") == {"shop.Main.main": 1}


def test_damaged_and_unknown_classes_are_left_and_reported(tmp_path):
    whole = (CLASSES / "Busy.class").read_bytes()
    files = {"Cut": whole[:len(whole) // 2], "Future": whole[:6] + b"\0\xff" + whole[8:]}
    for name, data in files.items():
        (tmp_path / f"{name}.class").write_bytes(data)
    output = default_jdk().run("LoadFiles", *(tmp_path / f"{name}.class" for name in files),
                               agent=f"lines,file={tmp_path}/a.sonde")
    assert output == "Cut: ClassFormatError\nFuture: UnsupportedClassVersionError\n"
    assert {row["class"]: row["reason"] for row in report(tmp_path / "a.sonde", "skipped")} == {
        "Cut": "the class file is malformed", "Future": "the class file's version is unknown"}
    assert "1 class (the class file is malformed)" in summary(tmp_path / "a.sonde")["skipped"]


def test_what_was_left_is_still_reported_after_a_reset(launch):
    jvm = launch("Locks", agent="counting,include=java.lang.Thread")
    sonde("reset", jvm.pid)
    assert [row["class"] for row in report(jvm.pid, "skipped")] == ["java.lang.Thread"]


def test_methods_at_a_size_limit_are_left_and_reported(tmp_path):
    def method(name, size):
        """An increment takes three bytes, and returning two."""
        return f"static int {name}(int x) {{\n" + "x++;\n" * ((size - 2) // 3) + "return x; }\n"

    (tmp_path / "Large.java").write_text(
        "public class Large {\n" + method("compiled", 7997) + method("full", 65534)
        + method("tall", 6000)
        + "public static void main(String[] a) { compiled(full(tall(0))); } }\n")
    jdk = default_jdk()
    snapshot = record(jdk, tmp_path, "lines", "Large",
                      classpath=[jdk.compile(tmp_path / "Large.java", tmp_path)])
    assert calls(snapshot) == {"Large.main": 1, "Large.tall": 1}
    skipped = {row["method"]: (row["part"], row["reason"]) for row in report(snapshot, "skipped")}
    assert skipped == {
        "Large.full": ("method", "probes would pass the JVM's limit on a method's size"),
        "Large.compiled": ("method", "probes would make it too large for the JIT to compile"),
        "Large.tall": ("lines", "probes would make it too large for the JIT to compile"),
    }
    listing = report(snapshot, "lines", "--method", "Large.tall", "--source", tmp_path)
    body = [row for row in listing if row["source"] == "x++;"]
    assert len(body) == 1999
    assert {(row["hits"], row["time_ns"], row["note"]) for row in body} == {
        (None, None, "not instrumented")}
