"""Runs the commands that the manual shows, on a workload of this test's own."""

import re
import shlex
import shutil

import pytest

from harness.java import default_jdk
from harness.product import ROOT, report, sonde, wait_for
from harness.steering import free_port, make_token, method_times

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TARGETS = re.compile(r"Bootstrap|4242|shop|shop\.jar|tomcat|ssh://.*")
# These reach beyond the test's folder and JVM, so only their options are checked.
OUTSIDE = {"integrate", "forward", "session", "--all", "--via", "--exit", "--only"}


def commands_of(page):
    for block in re.findall(r"^ *```(?:console|sh)\n(.*?)```", page.read_text(), re.S | re.M):
        for line in block.replace("\\\n", " ").splitlines():
            if found := re.match(r" *(?:\$ )?(?:sudo )?sonde (.*)", line):
                yield shlex.split(re.split(r" (?:\||>|&&) ", found[1])[0], comments=True)


class Stage:
    """Gives the manual's made-up JVMs, files and names something real to stand for."""

    def __init__(self, jvm, folder):
        self.jvm, self.folder, self.port = jvm, folder, free_port()
        self.samples = {".sonde": folder / "sample", ".hprof": folder / "dump"}
        wait_for(lambda: "Busy.hot" in method_times(jvm.pid))
        sonde("snapshot", jvm.pid, "--kind", "memory", "-o", self.samples[".sonde"])
        sonde("export", self.samples[".sonde"], "--to", "hprof", "-o", self.samples[".hprof"])
        self.values = {
            "--duration": "50ms", "--method": "Busy.hot", "--class": "java.lang.String",
            "--object": report(self.samples[".sonde"], "dominators", "--limit", 1)[0]["id"],
            "--include": "Busy", "--source": ROOT / "tests/workloads",
        }

    def provide(self, word, is_folder):
        path = self.folder / word
        if is_folder and not path.suffix and not path.exists():
            path.mkdir(parents=True)
            for run in range(3):
                shutil.copy(self.samples[".sonde"], path / f"{run}.sonde")
        elif path.suffix and not path.exists() and not word.startswith(("-", "/")):
            shutil.copy(self.samples.get(path.suffix, self.samples[".sonde"]), path)

    def listen(self, token):
        if not token.exists():
            sonde("attach", self.jvm.pid, "--listen", f"127.0.0.1:{self.port}", "--token-file",
                  make_token(token))

    def run(self, words):
        result = sonde(*self.adapt(words), status=None, cwd=self.folder)
        assert result.returncode in (0, 3), f"{shlex.join(words)}\n{result.stderr}"
        # So short a recording may lack what the next command looks at.
        if words[0] in ("record", "run"):
            shutil.copy(self.samples[".sonde"], self.folder / words[words.index("-o") + 1])

    def adapt(self, words):
        if "--" in words:
            words = words[:words.index("--") + 1] + default_jdk().command("Busy", 0.3, agent=None)
        words = [self.values.get(before, re.sub(r"^[\w.]+:10001$", f"127.0.0.1:{self.port}", word))
                 for before, word in zip(["", *words], words)]
        for index in range(1, min(3 if words[0] == "diff" else 2, len(words))):
            if TARGETS.fullmatch(words[index]):
                words[index] = self.jvm.pid
            elif words[0] in ("report", "diff", "export"):
                self.provide(words[index], words[0] == "diff")
        if "-o" in words:
            (self.folder / words[words.index("-o") + 1]).parent.mkdir(parents=True, exist_ok=True)
        if "--token-file" in words:
            self.listen(self.folder / words[words.index("--token-file") + 1])
        if words[0] == "top" and "--count" not in words:
            words += ["--count", 1]
        return [words[0], *["--force"] * ("-o" in words), *words[1:]]


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands_of(page))],
                         ids=lambda page: page.name)
def test_the_commands_of(page, launch, tmp_path):
    jvm = launch("Busy", agent="cpu,wall,alloc,alloc-interval=1k,locks,exceptions")
    stage = Stage(jvm, tmp_path)
    for words in commands_of(page):
        if OUTSIDE & set(words):
            own = words[:words.index("--")] if "--" in words else words
            sonde(*own, "--help")
        else:
            stage.run(words)


def test_the_reference_has_every_option():
    table = (ROOT / "include/sonde/options.def").read_text()
    names = re.findall(r'^OPTION\("([^"]+)"', table, re.M)
    text = (ROOT / "docs/options.md").read_text()
    assert [name for name in names if not re.search(f"`{name}[`=]", text)] == []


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
