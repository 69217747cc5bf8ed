"""Small and large inputs, made by real JVMs.

    cd tests && ../scripts/python -m bench.inputs FOLDER [NAME...]
"""

import contextlib
import random
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from collections.abc import Callable, Iterator

from harness.java import Jvm, default_jdk
from harness.product import CLASSES, sonde
from harness.tomcat import Tomcat

LAYERS, METHODS_A_CLASS = 20, 100
OBJECTS_A_CUSTOMER = 7


def class_source(layer: int, number: int, classes: int, chance: random.Random) -> str:
    """Each method calls the one of its name in the next layer, and now and then any other."""
    def call(callee: int, method: int) -> str:
        if layer + 1 == LAYERS:
            return "Sprawl.finish(seed)"
        return f"Layer{layer + 1}Service{callee}.step{method}(seed)"

    methods = "".join(f"""
    public static long step{i}(long seed) {{
        for (int i = 0; i < {chance.randrange(1, 40)}; i++)
            seed = seed * 6364136223846793005L + 1442695040888963407L;
        if (seed >>> 60 == 0)
            return {call(chance.randrange(classes), chance.randrange(METHODS_A_CLASS))};
        return {call(number, i)};
    }}""" for i in range(METHODS_A_CLASS))
    cases = "".join(f"case {i}: return step{i}(seed);\n" for i in range(METHODS_A_CLASS))
    return f"""
public class Layer{layer}Service{number} implements java.util.function.LongUnaryOperator {{{methods}
    public long applyAsLong(long seed) {{
        switch ((int) ((seed >>> 8) % {METHODS_A_CLASS})) {{ {cases if layer == 0 else ""} }}
        return seed;
    }}
}}"""


def compile_sprawl(folder: Path, methods: int) -> list[str]:
    """Returns the classes of the first layer."""
    classes, chance = methods // METHODS_A_CLASS // LAYERS, random.Random(1)
    for layer in range(LAYERS):
        for number in range(classes):
            source = class_source(layer, number, classes, chance)
            (folder / f"Layer{layer}Service{number}.java").write_text(source)
    subprocess.run([default_jdk().tool("javac"), "-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1",
                    "-cp", CLASSES, *folder.glob("*.java")], check=True)
    return [f"Layer0Service{number}" for number in range(classes)]


@contextlib.contextmanager
def running(command: list[str], seconds: float = 0) -> Iterator[Jvm]:
    with contextlib.closing(Jvm(command)) as jvm:
        jvm.expect("ready")
        time.sleep(seconds)
        yield jvm


@contextlib.contextmanager
def sprawl(methods: int, modes: str, seconds: float, file: Path) -> Iterator[Jvm]:
    with tempfile.TemporaryDirectory() as folder:
        entries = compile_sprawl(Path(folder), methods)
        with running(default_jdk().command("Sprawl", *entries, agent=f"{modes},file={file}",
                                           flags=["-Xmx512m"], classpath=[folder]), seconds) as jvm:
            yield jvm


def crowd(threads: int, seconds: float, file: Path) -> contextlib.AbstractContextManager[Jvm]:
    return running(default_jdk().command("Crowd", threads, agent=f"cpu,wall,locks,file={file}",
                                         flags=["-Xmx512m"]), seconds)


@contextlib.contextmanager
def customers(objects: int, file: Path) -> Iterator[Jvm]:
    """Saves a memory snapshot, and the JVM's own dump beside it."""
    count = round(objects / OBJECTS_A_CUSTOMER)
    flags = ["-XX:+UseParallelGC", f"-Xms{objects * 50 + (256 << 20) >> 20}m", "-Xmn128m",
             "-Xmx8g"]
    with running(default_jdk().command("Customers", count, flags=flags)) as jvm:
        sonde("snapshot", jvm.pid, "--kind", "memory", "-o", file)
        sonde("snapshot", jvm.pid, "--kind", "hprof", "-o", file.with_suffix(".hprof"))
        yield jvm


@contextlib.contextmanager
def tomcat(seconds: float, file: Path) -> Iterator[Jvm]:
    agent = f"cpu,wall,alloc,locks,exceptions,file={file}"
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(
            Tomcat(Path(folder) / "tomcat", agent=agent)) as server:
        server.start_load()
        time.sleep(seconds)
        yield server


SAMPLED = "cpu,interval=200us,alloc,exceptions"

# Each writes the file that it is given, and its JVM still runs inside the context.
INPUTS: dict[str, Callable[[Path], contextlib.AbstractContextManager[Jvm]]] = {
    "tomcat-minute": partial(tomcat, 60),
    "tomcat-hour": partial(tomcat, 3600),
    "methods-10k": partial(sprawl, 10_000, SAMPLED, 6),
    "methods-100k": partial(sprawl, 100_000, SAMPLED, 60),
    "traced-100k": partial(sprawl, 100_000, "tracing", 20),
    "threads-200": partial(crowd, 200, 120),
    "threads-2000": partial(crowd, 2000, 120),
    "heap-10m": partial(customers, 10_000_000),
    "heap-100m": partial(customers, 100_000_000),
}


def saved(folder: Path, name: str) -> Path:
    """Makes the input unless the folder has it."""
    file = folder / f"{name}.sonde"
    if not file.exists():
        with INPUTS[name](file):
            pass
    return file


if __name__ == "__main__":
    for each in sys.argv[2:] or INPUTS:
        print(saved(Path(sys.argv[1]).resolve(), each), flush=True)
