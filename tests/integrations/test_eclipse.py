"""The Eclipse plugin, which p2 finds in the dropins of a real install."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from PIL import ImageGrab

from harness import desktop
from harness.eclipse import installed_eclipse, java
from harness.java import Jvm, default_jdk
from harness.product import BUILD, PATIENCE, ROOT, report, summary, wait_for
from harness.steering import tell, tree

HERE = Path(__file__).parent
JARS = Path("/usr/share/java")

# It stands in for the window: it notes what it was given, and ends an application that still runs.
VIEWER = """#!/bin/sh
echo "$1" >> "$(dirname "$0")/opened"
test -f "$1" || "$(dirname "$0")/sonde" stop --exit "$1"
"""


def make_project(folder):
    (folder / "src").mkdir(parents=True)
    for source in [*HERE.glob("maven/src/*/java/*.java"), ROOT / "tests/workloads/Busy.java"]:
        shutil.copy(source, folder / "src")
    (folder / ".project").write_text("""<projectDescription><name>primes</name>
        <buildSpec><buildCommand><name>org.eclipse.jdt.core.javabuilder</name></buildCommand>
        </buildSpec><natures><nature>org.eclipse.jdt.core.javanature</nature></natures>
        </projectDescription>""")
    (folder / ".classpath").write_text(f"""<classpath><classpathentry kind="src" path="src"/>
        <classpathentry kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER"/>
        <classpathentry kind="lib" path="{JARS}/junit4.jar"/>
        <classpathentry kind="lib" path="{JARS}/hamcrest.jar"/>
        <classpathentry kind="output" path="bin"/></classpath>""")


def build_driver(folder, bundles):
    jdk = default_jdk()
    subprocess.run([jdk.tool("javac"), "-proc:none", "-cp", ":".join(map(str, bundles)), "-d",
                    folder, *HERE.glob("eclipse/driver/*.java")], check=True)
    shutil.copy(HERE / "eclipse/plugin.xml", folder)
    (folder / "META-INF").mkdir()
    shutil.copy(HERE / "eclipse/MANIFEST.MF", folder / "META-INF")


class Eclipse:
    def __init__(self, folder):
        self.folder, self.home, self.sonde = folder, folder / "my eclipse", folder / "my sonde"
        for part in ("bin/sonde", "lib/sonde/libsonde.so", "share/sonde/sonde-eclipse.jar"):
            (self.sonde / part).parent.mkdir(parents=True)
            shutil.copy(BUILD / part, self.sonde / part)
        (self.sonde / "bin/sonde-viewer").write_text(VIEWER)
        (self.sonde / "bin/sonde-viewer").chmod(0o755)
        self.home.mkdir()
        (self.home / "eclipse.ini").write_text("-vmargs\n")
        make_project(folder / "workspace/primes")

    def integrate(self, *options):
        subprocess.run([self.sonde / "bin/sonde", "integrate", "eclipse", self.home, *options],
                       check=True, stdout=subprocess.DEVNULL)

    def install(self):
        shutil.copytree(installed_eclipse(), self.home, dirs_exist_ok=True)
        build_driver(self.home / "dropins/driver", self.home.glob("plugins/*.jar"))

    def command(self, application):
        (launcher,) = self.home.glob("plugins/org.eclipse.equinox.launcher_*.jar")
        return java(f"-Duser.home={self.folder}", "-jar", launcher, "-consoleLog", "-data",
                    self.folder / "workspace", "-application", application)

    def opened(self):
        """What the viewer has been given."""
        log = self.sonde / "bin/opened"
        return log.read_text().splitlines() if log.exists() else []

    def has_plugin(self):
        """As the next start sees it."""
        subprocess.run([*self.command("none"), "-initialize"], check=True, timeout=PATIENCE)
        (bundles,) = self.home.glob("configuration/*/bundles.info")
        return "sonde.eclipse," in bundles.read_text()


@pytest.fixture
def eclipse(tmp_path):
    if not (BUILD / "share/sonde/sonde-eclipse.jar").exists():
        pytest.skip("needs Eclipse's bundles")
    return Eclipse(tmp_path)


def test_integrating_twice_and_undoing(eclipse):
    before = tree(eclipse.home)
    eclipse.integrate()
    once = tree(eclipse.home)
    eclipse.integrate()
    assert tree(eclipse.home) == once != before
    eclipse.integrate("--undo")
    assert tree(eclipse.home) == before


@pytest.mark.slow
def test_an_eclipse_that_has_run_before_gains_the_plugin_and_loses_it(eclipse):
    eclipse.install()
    assert not eclipse.has_plugin()
    eclipse.integrate()
    assert eclipse.has_plugin()
    eclipse.integrate("--undo")
    assert not eclipse.has_plugin()


@pytest.mark.slow
def test_profiling_an_application_and_a_test_opens_the_viewer(eclipse):
    eclipse.install()
    eclipse.integrate()
    result = subprocess.run(eclipse.command("driver.headless"), capture_output=True, text=True,
                            timeout=PATIENCE, env={**os.environ, "DISPLAY": ""})
    assert result.stdout.count("exit 0\n") == 3, result.stdout + result.stderr

    opened = eclipse.opened()
    files = {summary(path)["name"]: path for path in opened if not path.isdigit()}
    for name, calls in [("Primes, it's short", 500), ("Tests", 1000)]:
        rows = report(files[name], "methods")
        assert [(row["method"], row["calls"]) for row in rows] == [("Primes.isPrime", calls)]
    assert any(path.isdigit() for path in opened)


@pytest.mark.slow
def test_the_workbench_has_profile_as_and_the_tab_and_opens_a_line(eclipse, tmp_path):
    eclipse.install()
    eclipse.integrate()
    display = desktop.screen(*desktop.LAPTOP)
    ide = Jvm([*eclipse.command("org.eclipse.ui.ide.workbench"), "-perspective",
               "org.eclipse.jdt.ui.JavaPerspective"], env={
        **os.environ, "DISPLAY": display, "XDG_CACHE_HOME": str(tmp_path), "NO_AT_BRIDGE": "1"})

    def request(line):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(tmp_path / "sonde/eclipse/socket"))
            connection.sendall(line)
            return connection.recv(100)

    try:
        ide.expect("ready")
        wait_for((tmp_path / "sonde/eclipse/socket").exists)
        assert request(b"Absent 1\n") == b"missing\n"
        assert request(b"Primes$1 7\n") == b"opened\n"
        wait_for(lambda: tell(ide, "selection") == "Primes.java 7")
        for class_name, shortcut in [("Primes", "Java Application"), ("PrimesTest", "JUnit Test")]:
            before = len(eclipse.opened())
            assert request(f"{class_name} 1\n".encode()) == b"opened\n"
            wait_for(lambda: tell(ide, "selection") == f"{class_name}.java 1")
            assert tell(ide, "menu Run/Profile As") == shortcut
            tell(ide, f"click Run/Profile As/{shortcut}")
            (file,) = wait_for(lambda: [each for each in eclipse.opened()[before:]
                                        if not each.isdigit()])
            assert (summary(file)["name"], summary(file)["modes"]) == (class_name, "cpu")

        tell(ide, "click Run/Profile Configurations...")
        wait_for(lambda: tell(ide, "tab") == "Profile Configurations")
        tell(ide, "tab")
        (BUILD / "screenshots").mkdir(exist_ok=True)
        ImageGrab.grab(xdisplay=display).save(BUILD / "screenshots/eclipse.png")
    finally:
        ide.close()
