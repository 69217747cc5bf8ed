"""A real Eclipse, which p2 installs from the platform's bundles as it does the released ones."""

import fcntl
import hashlib
import shutil
import subprocess
import zipfile
from pathlib import Path

from harness.java import default_jdk
from harness.product import CACHE, PATIENCE, ROOT

POM = ROOT / "tests/integrations/eclipse/pom.xml"
# JXPath imports these, and Eclipse never reaches them.
UNUSED = """javax.servlet javax.servlet.http javax.servlet.jsp org.apache.commons.beanutils org.jdom
    org.jdom.input"""
START_LEVELS = {
    "org.eclipse.equinox.simpleconfigurator": 1, "org.eclipse.equinox.common": 2,
    "org.eclipse.equinox.event": 2, "org.apache.felix.scr": 2, "org.eclipse.core.runtime": 4,
    "org.eclipse.equinox.p2.reconciler.dropins": 4,
}


def java(*arguments: object) -> list[str]:
    return [default_jdk().tool("java"), "-XX:TieredStopAtLevel=1", *map(str, arguments)]


def bundle_name(jar: Path) -> str:
    """Empty for a plain jar."""
    manifest = zipfile.Path(jar, "META-INF/MANIFEST.MF").read_text().replace("\n ", "")
    return manifest.partition("Bundle-SymbolicName: ")[2].split("\n")[0].split(";")[0].strip()


def wrap(plugins: Path, name: str, version: str, patterns: list[str], more: str = "") -> None:
    """Makes a bundle of jars that Maven Central has only as plain ones."""
    folder = plugins.parent / name
    for jar in [jar for pattern in patterns for jar in plugins.glob(pattern)]:
        shutil.unpack_archive(jar, folder, "zip")
        jar.unlink()
    packages = {".".join(path.parent.relative_to(folder).parts) for path in folder.rglob("*.class")}
    exports = ",\n ".join(f"{package};version=1.3.0"
                          for package in [*packages - {""}, *more.split()])
    (folder / "META-INF/MANIFEST.MF").write_text(
        f"Bundle-ManifestVersion: 2\nBundle-SymbolicName: {name}\nBundle-Version: {version}\n"
        f"DynamicImport-Package: *\nExport-Package: {exports}\n")
    Path(shutil.make_archive(str(folder), "zip", folder)).rename(plugins / f"{name}.jar")


def fetch(plugins: Path) -> dict[str, Path]:
    subprocess.run(["mvn", "-B", "-q", "-f", POM, "dependency:copy-dependencies",
                    f"-DoutputDirectory={plugins}"], check=True)
    wrap(plugins, "org.junit", "4.13.2", ["junit-*", "hamcrest-*"])
    wrap(plugins, "org.apache.batik.css", "1.17", ["batik-*", "xml*"], UNUSED)
    bundles = {bundle_name(jar): jar for jar in plugins.iterdir()}
    return {name: jar for name, jar in bundles.items() if name and "macosx" not in name}


def product(bundles: dict[str, Path]) -> str:
    plugins = "".join(f'<plugin id="{name}"/>' for name in bundles)
    levels = "".join(f'<plugin id="{name}" autoStart="true" startLevel="{level}"/>'
                     for name, level in START_LEVELS.items())
    return f"""<product uid="ide" version="1.0.0" useFeatures="false" includeLaunchers="false">
        <plugins>{plugins}</plugins><configurations>{levels}</configurations></product>"""


def install(work: Path, home: Path) -> None:
    bundles = fetch(work / "plugins")
    (work / "ide.product").write_text(product(bundles))
    framework = bundles["org.eclipse.osgi"]
    extension = bundles["org.eclipse.osgi.compatibility.state"]
    early = set(START_LEVELS) - {"org.eclipse.equinox.p2.reconciler.dropins"}
    listed = ",".join(f"reference:file:{jar}" + "@2:start" * (name in early)
                      for name, jar in bundles.items() if jar != framework)
    repository = f"file:{work}/repository"
    publish = f"-metadataRepository {repository} -artifactRepository {repository} -append"
    for application, arguments in {
        "publisher.FeaturesAndBundlesPublisher": f"{publish} -source {work} -publishArtifacts",
        "publisher.ProductPublisher":
            f"{publish} -productFile {work}/ide.product -flavor tooling -configs gtk.linux.x86_64",
        "director": f"-repository {repository} -installIU ide -destination {home} -profile ide "
                    "-roaming -p2.os linux -p2.ws gtk -p2.arch x86_64",
    }.items():
        subprocess.run(java(f"-Dosgi.bundles={listed}", f"-Dosgi.framework=file:{framework}",
                            f"-Dosgi.framework.extensions=reference:file:{extension}",
                            f"-Duser.home={work}", "-jar", bundles["org.eclipse.equinox.launcher"],
                            "-consoleLog", "-application", f"org.eclipse.equinox.p2.{application}",
                            *arguments.split()), check=True, timeout=PATIENCE)


def installed_eclipse() -> Path:
    """The folder of an install, to be copied. It is made once for each version of its recipe."""
    recipe = hashlib.sha256(POM.read_bytes() + Path(__file__).read_bytes()).hexdigest()[:8]
    home, work = CACHE / f"eclipse-{recipe}", CACHE / "eclipse-work"
    with (CACHE / "eclipse.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not home.exists():
            shutil.rmtree(work, ignore_errors=True)
            install(work, work / "eclipse")
            (work / "eclipse").rename(home)
            shutil.rmtree(work)
    return home
