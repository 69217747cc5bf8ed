"""Every table in docs/benchmarks has a benchmark that writes it."""

import ast
import contextlib

import pytest

from bench.common import table
from bench.pages import headers, pages, rewrite
from harness.product import ROOT

BENCH = ROOT / "tests" / "bench"


def printed_headers(path):
    """Read from the source, where a header may use only literals and the file's constants."""
    module, constants = ast.parse(path.read_text()), {}
    for node in module.body:
        if isinstance(node, ast.Assign):
            with contextlib.suppress(NameError):
                exec(ast.unparse(node), {"__builtins__": {}}, constants)
    return [tuple(eval(ast.unparse(node.args[0]), constants)) for node in ast.walk(module)
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "table"]


@pytest.mark.parametrize("name", pages())
def test_a_page_has_just_the_tables_that_its_benchmark_prints(name):
    placed = headers(pages()[name].read_text())
    assert len(set(placed)) == len(placed) > 0
    assert sorted(placed) == sorted(printed_headers(BENCH / f"{name}.py"))


def test_every_benchmark_has_a_page_of_its_own():
    folder = ROOT / "docs" / "benchmarks"
    assert {*pages().values(), folder / "README.md"} == set(folder.glob("*.md"))
    assert set(pages()) == {path.stem for path in BENCH.glob("*.py") if printed_headers(path)}


def test_only_the_table_with_the_same_header_is_rewritten(capsys):
    page = "Text.\n\n| | ms |\n|---|---|\n| old | 1 |\n\nMore.\n\n| Kept |\n|---|\n| 2 |\n"
    print("A remark.")
    table(["", "ms"], [["`a\\1`", 3], ["b", 4]])
    assert rewrite(page, capsys.readouterr().out) == page.replace(
        "| | ms |\n|---|---|\n| old | 1 |", "|  | ms |\n| --- | --- |\n| `a\\1` | 3 |\n| b | 4 |")
