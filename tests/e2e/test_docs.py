"""The manual's links, its references and its examples in C."""

import re

import pytest

from harness.java import default_jdk
from harness.product import BUILD, ROOT, sonde
from harness.tools import output


def test_the_reference_has_every_option():
    table = (ROOT / "include/sonde/options.def").read_text()
    names = re.findall(r'^OPTION\("([^"]+)"', table, re.M)
    text = (ROOT / "docs/options.md").read_text()
    assert [name for name in names if not re.search(f"`{name}[`=]", text)] == []


@pytest.mark.parametrize("command, heading, page", [([], "Commands", "cli.md"),
                                                    (["report"], "Views", "views.md")])
def test_the_reference_has_all_that_help_lists(command, heading, page):
    section = sonde(*command, "--help").stdout.split(f"\n\n{heading}")[1].split("\n\n")[0]
    names = re.findall(r"^  (\S+)", section, re.M)
    text = (ROOT / "docs" / page).read_text()
    assert names and [name for name in names if not re.search(f"`{name}[` ]", text)] == []


def test_the_examples_of_the_architecture_page_compile():
    examples = re.findall(r"```c\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)
    jdk = default_jdk().home / "include"
    folders = [ROOT / "include", ROOT / "agent", ROOT / "viewer/gui", BUILD / "protocol", jdk,
               jdk / "linux"]
    for example in examples:
        output("cc", "-fsyntax-only", "-Wall", "-Werror", "-D_GNU_SOURCE", "-xc", "-",
               *(f"-I{folder}" for folder in folders),
               *output("pkg-config", "--cflags", "gtk+-3.0").split(), input=example)
    assert examples


def anchors_of(page):
    text = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", text, re.M)}


def links_of(page):
    """The file and the anchor of each link and picture that stays in the tree."""
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", page.read_text()):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_somewhere():
    assert [f"{page.name}: {path}#{anchor}"
            for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
            for path, anchor in links_of(page)
            if not path.exists() or anchor and anchor not in anchors_of(path)] == []


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    assert set(index.parent.glob("*.md")) - {path for path, _ in links_of(index)} == {index}
