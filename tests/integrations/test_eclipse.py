"""The Eclipse plugin, in an install that is put together from the platform's own bundles."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from PIL import ImageGrab

from harness import desktop
from harness.java import Jvm, default_jdk
from harness.product import BUILD, CACHE, PATIENCE, ROOT, report, summary, wait_for
from harness.steering import tell, tree

HERE = Path(__file__).parent
JARS = Path("/usr/share/java")
PLUGINS = CACHE / "eclipse"
# JXPath imports these, and Eclipse never reaches them.
UNUSED = """javax.servlet javax.servlet.http javax.servlet.jsp org.apache.commons.beanutils org.jdom
    org.jdom.input"""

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


def fetch_bundles():
    if not PLUGINS.exists():
        subprocess.run(["mvn", "-B", "-q", "-f", HERE / "eclipse/pom.xml",
                        "dependency:copy-dependencies", f"-DoutputDirectory={PLUGINS}"], check=True)
    return sorted(PLUGINS.glob("*.jar"))


def build_driver(folder, bundles):
    jdk = default_jdk()
    subprocess.run([jdk.tool("javac"), "-proc:none", "-cp", ":".join(map(str, bundles)), "-d",
                    folder, *HERE.glob("eclipse/driver/*.java")], check=True)
    shutil.copy(HERE / "eclipse/plugin.xml", folder)
    (folder / "META-INF").mkdir()
    shutil.copy(HERE / "eclipse/MANIFEST.MF", folder / "META-INF")
    return folder


def wrap(folder, name, version, patterns, more_packages=""):
    """Makes a bundle of jars that Maven Central has only as plain ones."""
    folder = folder / name
    for jar in [jar for pattern in patterns for jar in PLUGINS.glob(pattern)]:
        shutil.unpack_archive(jar, folder, "zip")
    packages = {".".join(path.parent.relative_to(folder).parts) for path in folder.rglob("*.class")}
    exports = ",\n ".join(f"{package};version=1.3.0"
                          for package in [*packages - {""}, *more_packages.split()])
    (folder / "META-INF/MANIFEST.MF").write_text(
        f"Bundle-ManifestVersion: 2\nBundle-SymbolicName: {name}\nBundle-Version: {version}\n"
        f"DynamicImport-Package: *\nExport-Package: {exports}\n")
    return folder


class Eclipse:
    def __init__(self, folder):
        self.folder, self.home, self.sonde = folder, folder / "my eclipse", folder / "my sonde"
        for part in ("bin/sonde", "lib/sonde/libsonde.so", "share/sonde/sonde-eclipse.jar"):
            (self.sonde / part).parent.mkdir(parents=True)
            shutil.copy(BUILD / part, self.sonde / part)
        (self.sonde / "bin/sonde-viewer").write_text(VIEWER)
        (self.sonde / "bin/sonde-viewer").chmod(0o755)
        (self.home / "dropins").mkdir(parents=True)
        (self.home / "eclipse.ini").write_text("-vmargs\n")
        make_project(folder / "workspace/primes")

    def integrate(self, *options):
        subprocess.run([self.sonde / "bin/sonde", "integrate", "eclipse", self.home, *options],
                       check=True, stdout=subprocess.DEVNULL)

    def command(self, application):
        """This install has no p2, so the bundles in dropins are listed here."""
        bundles = fetch_bundles()
        bundles += [*self.home.glob("dropins/*.jar"), build_driver(self.folder / "driver", bundles)]
        bundles += [wrap(self.folder, "org.junit", "4.13.2", ["junit-*"]),
                    wrap(self.folder, "org.apache.batik.css", "1.17", ["batik-*", "xml*"], UNUSED)]
        (framework,) = PLUGINS.glob("org.eclipse.osgi-*.jar")
        early = ("org.eclipse.equinox.common-", "org.eclipse.core.runtime-", "org.apache.felix.scr",
                 "org.eclipse.equinox.event-")
        listed = ",".join(f"reference:file:{path}" + "@2:start" * path.name.startswith(early)
                          for path in bundles if path != framework)
        return [default_jdk().tool("java"), "-XX:TieredStopAtLevel=1", f"-Dosgi.bundles={listed}",
                "-Declipse.ignoreApp=false", "-Dosgi.noShutdown=false",
                f"-Duser.home={self.folder}", f"-Dosgi.install.area=file:{self.home}/", "-jar",
                str(framework), "-configuration", str(self.folder / "configuration"), "-data",
                str(self.folder / "workspace"), "-consoleLog", "-application", application]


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
def test_profiling_an_application_and_a_test_opens_the_viewer(eclipse):
    eclipse.integrate()
    result = subprocess.run(eclipse.command("driver.headless"), capture_output=True, text=True,
                            timeout=PATIENCE, env={**os.environ, "DISPLAY": ""})
    assert result.stdout.count("exit 0\n") == 3, result.stdout + result.stderr

    opened = (eclipse.sonde / "bin/opened").read_text().splitlines()
    files = {summary(path)["name"]: path for path in opened if not path.isdigit()}
    for name, calls in [("Primes, it's short", 500), ("Tests", 1000)]:
        rows = report(files[name], "methods")
        assert [(row["method"], row["calls"]) for row in rows] == [("Primes.isPrime", calls)]
    assert any(path.isdigit() for path in opened)


@pytest.mark.slow
def test_the_workbench_has_the_tab_and_opens_a_line(eclipse, tmp_path):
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
        ide.send("configure")
        wait_for(lambda: tell(ide, "tab") == "Profile Configurations")
        tell(ide, "tab")
        (BUILD / "screenshots").mkdir(exist_ok=True)
        ImageGrab.grab(xdisplay=display).save(BUILD / "screenshots/eclipse.png")
    finally:
        ide.close()
