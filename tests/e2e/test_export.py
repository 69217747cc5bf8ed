"""Exports, as the tools that they are for read them."""

import base64
import csv
import html
import io
import json
import re
import subprocess

import pytest

from harness.product import report, sonde
from harness.readers import browse, decode_otlp, program, reader

HOSTILE = ["</script><script>document.title='broken'</script>", "=cmd()", "<img src=x>\"'&"]


@pytest.fixture
def stacks(tmp_path):
    path = tmp_path / "stacks"
    path.write_text("[main tid=1];a.Shop.main;a.Shop.<init> 50\n[io tid=2];a.Shop.main;read 20\n"
                    + "".join(f"[{name} tid=3];a.Shop.main;{name} 10\n" for name in HOSTILE))
    return path


def export(source, kind, *options):
    path = source.with_name(f"exported.{kind}")
    sonde("export", source, "--to", kind, "-o", path, *options)
    return path


def test_names_stay_text(stacks):
    assert set(HOSTILE) < {row["method"] for row in report(stacks, "methods")}
    table = csv.DictReader(io.StringIO(sonde("report", stacks, "methods", "--format=csv").stdout))
    assert "'=cmd()" in {row["method"] for row in table}
    for page in (sonde("report", stacks, "tree", "--by-thread", "--format", "html").stdout,
                 sonde("diff", stacks, stacks, "tree", "--format", "html").stdout,
                 export(stacks, "html").read_text()):
        assert "<img" not in page and "<script>document" not in page
        assert HOSTILE[0] in html.unescape(page)


def test_every_view_prints_as_html(stacks):
    listed = sonde("report", "--help").stdout.split("one):\n")[1].split("\n\n")[0]
    for view in (line.split()[0] for line in listed.splitlines()):
        status = sonde("report", stacks, view, status=None).returncode
        page = sonde("report", stacks, view, "--format", "html", status=status).stdout
        assert status in (1, 2) or page.endswith("</html>\n")


def test_pprof_reads_totals_and_threads(stacks):
    def pprof(*options):
        return subprocess.check_output([program("go"), "tool", "pprof", *options, path], text=True)

    path = export(stacks, "pprof")
    top = pprof("-top")
    assert re.search(r"^ +50 +50\.00% .* a\.Shop\.<init>$", top, re.M)
    assert re.search(r" 100 +100% +a\.Shop\.main$", top, re.M)
    assert "accounting for 20," in pprof("-top", "-tagfocus=thread=^io$")


def test_otlp_decodes_with_its_makers_schema(stacks):
    request = decode_otlp(export(stacks, "otlp", "--thread", "io").read_bytes())
    tables = request["dictionary"]
    sample, = request["resourceProfiles"][0]["scopeProfiles"][0]["profiles"][0]["samples"]
    lines = [tables["locationTable"][i]["lines"][0]
             for i in tables["stackTable"][sample["stackIndex"]]["locationIndices"]]
    assert [tables["stringTable"][tables["functionTable"][line["functionIndex"]]["nameStrindex"]]
            for line in lines] == ["read", "a.Shop.main"]
    assert sample["values"] == ["20"]
    assert tables["attributeTable"][sample["attributeIndices"][0]]["value"] == {"stringValue": "io"}
    assert not any(table[0] for table in tables.values())


def test_speedscope_has_a_profile_for_each_thread(stacks):
    document = json.loads(export(stacks, "speedscope").read_text())
    first = document["profiles"][0]
    assert (first["name"], first["weights"], first["endValue"]) == ("main", [50], 50)
    assert [document["shared"]["frames"][i]["name"] for i in first["samples"][0]] == [
        "a.Shop.main", "a.Shop.<init>"
    ]


@pytest.mark.slow
def test_speedscope_opens_it(stacks, tmp_path):
    encoded = base64.b64encode(export(stacks, "speedscope").read_bytes()).decode()
    (tmp_path / "load.js").write_text(f"speedscope.loadFileFromBase64('a.json', '{encoded}')")
    page = reader("node_modules/speedscope/dist/release/index.html")
    document = browse(f"{page.as_uri()}#localProfilePath={tmp_path}/load.js", tmp_path / "shot.png")
    assert "<title>Java program - speedscope" in document and "Left Heavy" in document


USE_THE_PAGE = """<script>{
const box = document.querySelector(".flame"), results = [];
const [search, status, canvas] = ["input", "output", "canvas"].map(tag => box.querySelector(tag));
search.value = "SHOP.<";
search.dispatchEvent(new Event("input"));
results.push(status.value);
search.value = "";
search.dispatchEvent(new Event("input"));
const {left, top, width} = canvas.getBoundingClientRect();
canvas.dispatchEvent(new MouseEvent("click", {clientX: left + width - 9, clientY: top + 45}));
results.push(status.value, canvas.getContext("2d").getImageData(width / 2, 45, 1, 1).data.join());
document.querySelector("th").click();
results.push(document.querySelector("tbody").lastElementChild.cells[0].textContent, document.title);
document.body.appendChild(document.createElement("pre")).textContent = JSON.stringify(results);
}</script>"""


def test_the_report_searches_zooms_and_sorts_in_a_browser(stacks, tmp_path):
    page = export(stacks, "html")
    page.write_text(page.read_text().replace("</body>", USE_THE_PAGE + "</body>"))
    document = browse(page.as_uri(), tmp_path / "shot.png")
    assert json.loads(html.unescape(document.split("<pre>")[1].split("</pre>")[0])) == [
        "Matches: 50, 50.0%", "Zoomed to read: 20, 20.0%", "238,154,148,255", "read",
        "Java program – Sonde",
    ]
    assert (tmp_path / "shot.png").read_bytes().startswith(b"\x89PNG")
