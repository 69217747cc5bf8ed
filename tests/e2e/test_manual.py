"""Runs the commands that the manual shows, on a JVM, hosts and servers of this test's own."""

import contextlib
import re
import shlex
import shutil
import signal
import subprocess

import pytest

from harness.forwarding import Collector
from harness.java import default_jdk
from harness.product import PATIENCE, ROOT, SONDE, report, sonde, wait_for
from harness.steering import free_port, make_token, method_times, ssh_server

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TARGETS = re.compile(r"Bootstrap|4242|shop|billing|shop\.jar|tomcat")
# For each host of `integrate`: the operand, and a file that makes it one, with its text.
HOSTS = {"tomcat": (".", "conf/server.xml", ""), "eclipse": (".", "eclipse.ini", ""),
         "systemd": ("shop.service", "shop.service", "[Service]")}


def commands_of(page):
    for block in re.findall(r"^ *```(?:console|sh)\n(.*?)```", page.read_text(), re.S | re.M):
        for line in block.replace("\\\n", " ").splitlines():
            if found := re.match(r" *(?:\$ )?(?:sudo )?(sonde(?:-viewer)? .*)", line):
                yield shlex.split(re.split(r" (?:\||>|&&) ", found[1])[0], comments=True)


def value_of(words, option):
    return words[words.index(option) + 1]


class Stage(contextlib.ExitStack):
    """Gives the manual's made-up JVMs, files and names something real to stand for."""

    def __init__(self, jvm, folder, viewer):
        super().__init__()
        self.jvm, self.folder, self.viewer, self.port = jvm, folder, viewer, free_port()
        self.ssh_port = self.environment = None
        self.collector = self.enter_context(Collector())
        self.samples = {".sonde": folder / "sample", ".hprof": folder / "dump"}
        wait_for(lambda: "Busy.hot" in method_times(jvm.pid))
        sonde("snapshot", jvm.pid, "--kind", "memory", "-o", self.samples[".sonde"])
        sonde("export", self.samples[".sonde"], "--to", "hprof", "-o", self.samples[".hprof"])
        self.values = {
            "--duration": "50ms", "--method": "Busy.hot", "--class": "java.lang.String",
            "--object": report(self.samples[".sonde"], "dominators", "--limit", 1)[0]["id"],
            "--include": "Busy", "--only": "Busy", "--source": ROOT / "tests/workloads",
            "--focus": "Busy.main", "--hide": "Busy.hot",
            "--via": "env", "--repeat": 2, "--dir": folder, "--otlp": self.collector.url,
            "--prometheus": "127.0.0.1:0",
        }

    def provide(self, word, is_folder=False):
        path = self.folder / word
        if is_folder and not path.suffix and not path.exists():
            path.mkdir(parents=True)
            for run in range(3):
                shutil.copy(self.samples[".sonde"], path / f"{run}.sonde")
        elif path.suffix and not path.exists() and not word.startswith(("-", "/")):
            shutil.copy(self.samples.get(path.suffix, self.samples[".sonde"]), path)

    def target(self, word):
        """The test's JVM for a word that names one, and otherwise the word."""
        if word.startswith("ssh://"):
            if not self.ssh_port:
                self.ssh_port, self.environment = self.enter_context(ssh_server(self.folder))
            return f"ssh://127.0.0.1:{self.ssh_port}/{self.jvm.pid}"
        if re.fullmatch(r"[\w.]+:10001", word):
            return f"127.0.0.1:{self.port}"
        return str(self.jvm.pid) if TARGETS.fullmatch(word) else word

    def listen(self, token):
        if not token.exists():
            sonde("attach", self.jvm.pid, "--listen", f"127.0.0.1:{self.port}", "--token-file",
                  make_token(token))

    def host(self, kind):
        operand, mark, text = HOSTS[kind]
        (self.folder / kind / mark).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / kind / mark).write_text(text)
        return self.folder / kind / operand

    def adapt(self, words):
        own = words[:words.index("--")] if "--" in words else words
        command = ["--", *default_jdk().command("Busy", 0.3, agent=None)] * (own != words)
        own = [self.values.get(before) or self.target(word)
               for before, word in zip(["", *own], own)]
        if words[0] == "integrate":
            own[1:3] = words[1], self.host(words[1])
        for word in own[1:{"report": 2, "export": 2, "diff": 3}.get(words[0], 0)]:
            self.provide(word, words[0] == "diff")
        if "-o" in own:
            (self.folder / value_of(own, "-o")).parent.mkdir(parents=True, exist_ok=True)
            own.append("--force")
        if "--token-file" in own:
            self.listen(self.folder / value_of(own, "--token-file"))
        if words[0] == "top" and "--count" not in own:
            own += ["--count", 1]
        return own + command

    def forward(self, words):
        for option in {"--otlp", "--prometheus"} - set(words):
            words += [option, self.values[option]]
        self.collector.taken.clear()
        with subprocess.Popen([SONDE, *words, "--period", "1s"]) as process:
            try:
                wait_for(lambda: self.collector.taken or process.poll() is not None)
            finally:
                process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE) == 0 and self.collector.taken

    def view(self, source, *options):
        self.provide(source)
        window = self.viewer(self.target(source), *options)
        window.find(re.compile("Sessions|Summary"))
        window.close()

    def run(self, program, *words):
        if program == "sonde-viewer":
            return self.view(*words)
        adapted = self.adapt(list(words))
        if words[0] == "forward":
            return self.forward(adapted)
        result = sonde(*adapted, status=None, cwd=self.folder, env=self.environment)
        assert result.returncode in (0, 3), f"{shlex.join(words)}\n{result.stderr}"
        # So short a recording may lack what the next command looks at.
        if words[0] in ("record", "run") and (self.folder / value_of(words, "-o")).is_file():
            shutil.copy(self.samples[".sonde"], self.folder / value_of(words, "-o"))


@pytest.mark.parametrize("page", [page for page in PAGES if any(commands_of(page))],
                         ids=lambda page: page.name)
def test_the_commands_of(page, launch, viewer, tmp_path):
    jvm = launch("Busy", agent="cpu,wall,alloc,alloc-interval=1k,locks,exceptions")
    with Stage(jvm, tmp_path, viewer) as stage:
        for words in commands_of(page):
            stage.run(*words)
