"""The annotated listing and where its source is found; the call graph; "what if"."""

import os
import re
import zipfile

import pytest

from harness.java import all_jdks, default_jdk
from harness.product import report, sonde
from harness.tracing import WORKLOADS, record

TEXT = """package com.acme.shop;

/** Größen. */
public class Cart {
    static int total(int n) {
        int sum = 0;
        // One at a time.
        for (int i = 0; i < n; i++) {
\t\t\tsum += i;
        }
        return sum;
    }

    public static void main(String[] args) {
        total(7);
    }
}
"""
ENTRY = "com/acme/shop/Cart.java"


@pytest.fixture(scope="module")
def cart(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cart")
    (folder / "Cart.java").write_text(TEXT.replace("öß", "oss"))
    classes = default_jdk().compile(folder / "Cart.java", folder)
    return record(default_jdk(), folder, "lines", "com.acme.shop.Cart", classpath=[classes])


def listing(snapshot, home, *arguments, method="Cart.total", **options):
    return sonde("report", snapshot, "lines", "--method", method, *arguments,
                 env={**os.environ, "HOME": str(home), "GRADLE_USER_HOME": str(home / ".gradle")},
                 **options)


def check_listing(result):
    rows = [re.search(r"(\S+) +(\d+)  ( *[a-z/}].*)", line).groups()
            for line in result.stdout.splitlines()[1:]]
    assert [(visits, int(line)) for visits, line, _ in rows] == [
        ("–", 5), ("1", 6), ("–", 7), ("8", 8), ("7", 9), ("–", 10), ("1", 11), ("–", 12)]
    assert [text for _, _, text in rows] == TEXT.expandtabs(4).splitlines()[4:12]
    assert not result.stderr


def save(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".jar":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as jar:
            jar.writestr("META-INF/é.txt", "")
            jar.writestr(ENTRY, data)
    else:
        path.write_bytes(data)
    return path


@pytest.mark.parametrize("data", [
    TEXT.encode(), TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    TEXT.replace("\n", "\r").encode(), TEXT.rstrip().encode("cp1252"),
], ids=["plain", "windows", "cr", "cp1252"])
def test_the_listing_is_the_same_however_the_file_was_saved(cart, data, tmp_path):
    save(tmp_path / "my project" / "api" / "Cart.java", b"package other;\nclass Cart {}")
    save(tmp_path / "my project" / "src" / "main" / "java" / ENTRY, data)
    check_listing(listing(cart, tmp_path, "--source", tmp_path / "my project"))


@pytest.mark.parametrize("path, is_named", [
    ("lib/cart.jar", True),
    (".m2/repository/com/acme/cart/1.0/cart-1.0-sources.jar", False),
    (".gradle/caches/modules-2/files-2.1/com.acme/cart/1.0/5eed/cart-1.0-sources.jar", False),
])
def test_source_jars_are_read_and_the_version_that_ran_is_chosen(cart, path, is_named, tmp_path):
    jar = save(tmp_path / path, TEXT.encode())
    later = save(tmp_path / path.replace("1.0", "2.0").replace("lib", "old"),
                 ("\n" + TEXT).encode())
    check_listing(listing(cart, tmp_path, *(["--source", later, "--source", jar] * is_named)))


@pytest.mark.parametrize("name, data, message", [
    ("Cart.java", TEXT.encode("utf-16"), "may be UTF-16"),
    ("Cart.java", ("\n" + TEXT).encode(), "is not the version that ran"),
    ("src.zip", b"PK\3\4 cut short", "cannot be read as a jar or a zip file"),
    ("Other.java", TEXT.encode(), "Cart.java was not found"),
])
def test_without_the_right_source_the_figures_stay(cart, name, data, message, tmp_path):
    result = listing(cart, tmp_path, "--source", save(tmp_path / name, data).parent)
    assert message in result.stderr
    assert re.search(r" 7 +9  ", result.stdout)


def test_a_place_that_does_not_exist_is_wrong_usage(cart, tmp_path):
    assert "does not exist" in listing(cart, tmp_path, "--source", "nowhere", status=2).stderr


def test_the_jdk_has_its_own_source(tmp_path):
    jdk = next((jdk for jdk in all_jdks().values() if (jdk.home / "lib/src.zip").exists()), None)
    if not jdk:
        pytest.skip("No JDK here has a src.zip")
    snapshot = record(jdk, tmp_path, "lines,include=java.util.ArrayList.<init>", "Calls",
                      "constructors")
    rows = report(snapshot, "lines", "--method", "ArrayList.<init>", "--signature", "(I)V")
    assert [row["hits"] for row in rows if "throw new Illegal" in row["source"]] == [500]


def test_a_sampled_profile_has_a_listing_too(tmp_path):
    snapshot = record(default_jdk(), tmp_path, "cpu,interval=1ms", "KnownCost", 20_000, 500)
    rows = report(snapshot, "lines", "--method", "KnownCost.spin", "--source", WORKLOADS)
    assert rows[0]["samples"] > 0 and re.search(r"value \* value|for \(", rows[0]["source"])


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    return record(default_jdk(), tmp_path_factory.mktemp("traced"), "tracing", "Calls", "catcher",
                  "leaves", "sleep")


def graph(snapshot, *arguments):
    """The calls on each edge, and whether it is direct."""
    dot = sonde("export", snapshot, "--to", "dot", *arguments).stdout
    names = dict(re.findall(r'^  (\d+) \[.* tooltip="Calls\.(.*?)"', dot, re.M))
    edges = re.findall(r'(\d+) -> (\d+) \[label="[^"\\]*(?:\\n ([\d,]+)×)?".*style=(\w+)', dot)
    return {(names[caller], names[callee]): (calls, style)
            for caller, callee, calls, style in edges}


def test_the_call_graph_has_each_method_once_and_can_focus(traced):
    whole = graph(traced)
    assert whole["catcher", "thrower"] == ("1,000", "solid")
    assert whole["thrower", "thrower"] == ("2,000", "solid")
    assert set(graph(traced, "--method", "thrower")) == {
        ("main", "run"), ("run", "catcher"), ("catcher", "thrower"), ("thrower", "thrower")}
    assert len(graph(traced, "--nodes", 2)) <= 2
    refused = sonde("export", traced, "--to", "dot", "--method", "x", status=1)
    assert "No stack has" in refused.stderr


def test_what_if_gives_the_totals_again(traced):
    def times(*arguments):
        return {row["method"]: row["time_ns"] for row in report(traced, "methods", *arguments)}

    whole, without = times(), times("--hide", "Calls.catcher")
    assert without["Calls.main"] == whole["Calls.main"] - whole["Calls.catcher"]
    assert "Calls.thrower" not in without
    assert times("--focus", "Calls.catcher").keys() == {
        "Calls.catcher", "Calls.thrower", "Calls.leaf"}
    assert re.search(r"That leaves .* of .* \(\d+\.\d%\)",
                     sonde("report", traced, "tree", "--hide", "Calls.catcher").stderr)
