"""The JDKs on this machine, and JVMs that run the workloads."""

import functools
import os
import re
import select
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from collections.abc import Sequence

from harness.product import AGENT, CACHE, CLASSES, PATIENCE, ROOT, wait_for


def agent_flags(options: str | None) -> list[str]:
    return [] if options is None else [f"-agentpath:{AGENT}" + (options and f"={options}")]


@dataclass(frozen=True)
class Jdk:
    version: int
    home: Path

    def tool(self, name: str) -> str:
        return str(self.home / "bin" / name)

    def command(
        self,
        main: str,
        *arguments: object,
        agent: str | None = "",
        flags: Sequence[str] = (),
        classpath: Sequence[object] = (),
    ) -> list[str]:
        """Runs a workload. `agent` is the agent's options, or None for no agent."""
        path = ":".join(map(str, [CLASSES, *classpath]))
        return [self.tool("java"), *flags, *agent_flags(agent), "-cp", path, main,
                *map(str, arguments)]

    def run(self, main: str, *arguments: object, **options: Any) -> str:
        """Runs a workload to its end, and returns its output."""
        result = subprocess.run(
            self.command(main, *arguments, **options),
            stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=PATIENCE,
        )
        assert result.returncode == 0, f"{result.returncode}\n{result.stdout}\n{result.stderr}"
        return result.stdout

    def compile(self, source: object, folder: Path, classpath: Sequence[object] = ()) -> Path:
        """Compiles a file of tests/workloads that needs a newer JDK or a library."""
        path = ":".join(map(str, [CLASSES, *classpath]))
        subprocess.run(
            [self.tool("javac"), "-g", "-Xlint:all", "-Werror", "-cp", path, "-d", folder,
             ROOT / "tests" / "workloads" / str(source)],
            check=True,
        )
        return folder


def _read_jdk(home: Path) -> Jdk | None:
    if (home / "lib" / "jvm" / "bin" / "java").exists():
        home = home / "lib" / "jvm"
    if not (home / "bin" / "java").exists():
        return None
    if (home / "release").exists():
        text = (home / "release").read_text()
    else:
        text = subprocess.run([home / "bin" / "java", "-version"], capture_output=True,
                              text=True).stderr
    found = re.search(r'(?:JAVA_VERSION=|version )"(?:1\.)?(\d+)', text)
    return Jdk(int(found[1]), home) if found else None


@functools.cache
def default_jdk() -> Jdk:
    """The one that built the workloads."""
    jdk = _read_jdk(Path(shutil.which("javac") or "").resolve().parents[1])
    assert jdk, "No JDK is installed"
    return jdk


@functools.cache
def all_jdks() -> dict[int, Jdk]:
    """One of each version: from scripts/install-jdks, or else the system's."""
    homes = [*Path("/usr/lib/jvm").glob("*"), *(CACHE / "jdk").glob("*")]
    # Debian's Tomcat brings a runtime without the JDK's tools.
    found = {jdk.version: jdk for jdk in map(_read_jdk, homes)
             if jdk and (jdk.home / "bin/javac").exists()}
    found[default_jdk().version] = default_jdk()
    return dict(sorted(found.items()))


def chosen_jdks() -> list[Jdk]:
    """All of them, or the versions in SONDE_JDKS, such as "17,25"."""
    wanted = re.findall(r"\d+", os.environ.get("SONDE_JDKS", ""))
    return [jdk for jdk in all_jdks().values() if not wanted or str(jdk.version) in wanted]


class Jvm:
    """A running workload, which should end when its standard input does."""

    def __init__(self, command: Sequence[str], **options: Any) -> None:
        self._errors = tempfile.TemporaryFile()
        self._unread = b""
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors, bufsize=0,
            **options,
        )
        self.pid = self.process.pid

    def errors(self) -> str:
        return os.pread(self._errors.fileno(), 1 << 20, 0).decode(errors="replace")

    def send(self, line: str) -> None:
        assert self.process.stdin
        self.process.stdin.write(line.encode() + b"\n")

    def read_line(self) -> str:
        assert self.process.stdout
        while b"\n" not in self._unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "The JVM is silent"
            more = self.process.stdout.read(65536)
            assert more, f"The JVM ended: {self.errors()}"
            self._unread += more
        line, self._unread = self._unread.split(b"\n", 1)
        return line.decode()

    def ask(self, line: str) -> str:
        self.send(line)
        return self.read_line()

    def expect(self, start: str) -> str:
        """Reads up to a line that starts so, and returns it."""
        skipped: list[str] = []
        try:
            while not (line := self.read_line()).startswith(start):
                skipped.append(line)
        except AssertionError as error:
            raise AssertionError("\n".join([str(error), *skipped[-40:]])) from None
        return line

    def obey(self, *commands: str) -> None:
        """Sends each line to a workload that answers "done"."""
        for command in commands:
            self.send(command)
            self.expect("done")

    def socket(self) -> Path:
        """Waits for the agent's socket."""
        pattern = f".sonde-*-{self.pid}"
        return wait_for(
            lambda: next((path for suffix in ("", "-*")
                          for path in Path("/tmp").glob(f"{pattern}{suffix}/socket")), None),
            "the agent's socket",
        )

    def finish(self, status: int = 0) -> str:
        """Closes the input, checks the exit status, and returns the rest of the output."""
        output = self._unread + self.process.communicate(timeout=PATIENCE)[0]
        assert self.process.returncode == status, f"{output!r}\n{self.errors()}"
        return output.decode()

    def close(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self._errors.close()
