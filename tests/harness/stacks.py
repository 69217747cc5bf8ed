"""Sampled stacks, and a check of them against the bytecode."""

import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any
from collections.abc import Callable, Iterable

from harness.java import Jdk
from harness.product import BUILD, CLASSES, sonde

LIBRARIES = BUILD / "tests" / "lib"

Stack = tuple[str, ...]


def record(
    jdk: Jdk, folder: Path, options: str, main: str, *arguments: object, **more: Any
) -> Path:
    """Runs a workload to its end under `cpu`, and returns the snapshot."""
    file = folder / "cpu.sonde"
    jdk.run(main, *arguments, agent=f"cpu,{options},file={file}", **more)
    return file


def parse_collapsed(text: str) -> Counter[Stack]:
    counts: Counter[Stack] = Counter()
    for line in text.splitlines():
        frames, count = line.rsplit(" ", 1)
        counts[tuple(frames.split(";"))] += int(count)
    return +counts


def stacks(source: object, *arguments: object) -> Counter[Stack]:
    """Each stack from its root, with its count."""
    result = sonde("export", source, "--to", "collapsed", *arguments, status=None)
    assert result.returncode == 0 or "no stacks" in result.stderr, result.stderr
    return parse_collapsed(result.stdout)


def share(counts: Counter[Stack], condition: Callable[[Stack], object]) -> float:
    return sum(n for stack, n in counts.items() if condition(stack)) / counts.total()


def in_order(stack: Stack, *names: str) -> bool:
    """Whether the stack has these frames from the root on, with any others between them."""
    frames = iter(stack)
    return all(name in frames for name in names)


def _invocations(jdk: Jdk, classes: Iterable[str]) -> dict[str, set[str]]:
    """The names that each method invokes; "*" where only the running JVM knows."""
    listing = subprocess.run(
        [jdk.tool("javap"), "-c", "-p", "-cp", CLASSES, *classes], capture_output=True, text=True
    ).stdout
    invoked: dict[str, set[str]] = defaultdict(set)
    owner, names = "", set[str]()
    for line in listing.splitlines():
        if found := re.match(r"(?!\s).*?\b(?:class|interface) ([\w.$]+)", line):
            owner = found[1]
        elif re.match(r"  \S", line):
            found = re.search(r"([\w.$]+)\(", line)
            name = "<clinit>" if not found else "<init>" if found[1] == owner else found[1]
            names = invoked[f"{owner}.{name}"]
            names.update("*" if " native " in line else "")
        elif found := re.match(r"\s+\d+: invoke(\w+).*// \w+ (.*?):[(\w]", line):
            is_linked_late = found[1] == "dynamic" or "Handle." in found[2]
            names.add("*" if is_linked_late else found[2].split(".")[-1].strip('"'))
    return invoked


def _class_of(frame: str) -> str | None:
    return frame.rsplit(".", 1)[0] if re.fullmatch(r"[\w.$]+\.[\w$<>]+", frame) else None


def impossible(jdk: Jdk, counts: Counter[Stack]) -> Counter[Stack]:
    """The stacks in which a Java method directly calls one that its bytecode does not name."""
    classes = {_class_of(frame) for stack in counts for frame in stack}
    invoked = _invocations(jdk, (name for name in classes if name and "Lambda" not in name))

    def is_possible(caller: str, callee: str) -> bool:
        return (caller not in invoked or callee not in invoked
                or bool(invoked[caller] & {"*", callee.rsplit(".", 1)[1]}))

    assert invoked, "javap found none of the classes"
    return Counter({stack: n for stack, n in counts.items()
                    if not all(map(is_possible, stack, stack[1:]))})
