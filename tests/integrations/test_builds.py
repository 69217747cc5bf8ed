"""The JMH profiler, the Maven plugin, and the manual's recipes for Gradle and Spring Boot."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.java import Jvm, default_jdk
from harness.product import BUILD, CACHE, ROOT, report, sonde, wait_for
from harness.steering import method_times

HERE = Path(__file__).parent
JARS = BUILD / "share" / "sonde"
ENVIRONMENT = {**os.environ, "PATH": f"{BUILD}/bin:{os.environ['PATH']}"}


def run(*command, cwd, status=0):
    result = subprocess.run(list(map(str, command)), cwd=cwd, env=ENVIRONMENT, text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert result.returncode == status, result.stdout[-4000:]
    return result.stdout


def calls(folder):
    (path,) = folder.glob("*.sonde")
    return {row["method"]: row["calls"] for row in report(path, "methods")}["Primes.isPrime"]


def recipe(language):
    """The first block in that language of the manual's page on builds."""
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs/builds.md").read_text(), re.S)[1]


@pytest.fixture
def project(tmp_path):
    return Path(shutil.copytree(HERE / "maven", tmp_path / "my project's"))


@pytest.mark.skipif(not (JARS / "sonde-jmh.jar").exists(), reason="needs scripts/install-libraries")
def test_jmh_records_only_the_measured_iterations(tmp_path):
    names = ("jmh-core", "jmh-generator-annprocess", "jopt-simple", "commons-math3")
    path = ":".join([".", f"{JARS}/sonde-jmh.jar", *(f"{CACHE}/libraries/{n}.jar" for n in names)])
    jdk = default_jdk()
    run(jdk.tool("javac"), "-proc:full", "-cp", path, "-d", ".", HERE / "jmh/bench/Phases.java",
        cwd=tmp_path)

    def measure(*options):
        return run(jdk.tool("java"), "-Djmh.ignoreLock=true", "-cp", path, "org.openjdk.jmh.Main",
                   "-f", 1, "-w", "200ms", "-r", "200ms", *options, "-prof",
                   "sonde.jmh.SondeProfiler:dir=out;interval=1ms", cwd=tmp_path)

    measure("-wi", 0, "-i", 1)
    (first,) = tmp_path.glob("out/bench.Phases.run-*/fork-*.sonde")
    output = measure("-wf", 1, "-wi", 1, "-i", 2)
    (file,) = first.parent.iterdir()
    assert Path(f"{first.parent}.1", first.name).exists()
    assert str(file) in output
    times = method_times(file)
    assert "bench.Phases.measured" in times and "bench.Phases.warm" not in times
    assert [row["name"] for row in report(file, "markers")] == ["iteration"] * 2


@pytest.mark.slow
def test_maven_profiles_tests_and_a_main_class_and_fails_on_a_regression(project):
    version = sonde("--version").stdout.split()[1]

    def maven(*arguments, status=0):
        return run("mvn", "-B", f"-Dsonde.version={version}", "-Dsonde.options=counting",
                   *arguments, cwd=project, status=status)

    run("mvn", "-B", "install:install-file",
        f"-Dfile={JARS}/sonde-maven-plugin.jar", cwd=project.parent)
    assert "Nothing was recorded" in maven("sonde:check", "-Dsonde.baseline=x", status=1)
    assert "Tests run: 1" in maven("sonde:tests", "test")
    assert calls(project / "target/sonde") == 1000
    assert (project / "target/jacoco.exec").stat().st_size

    shutil.copytree(project / "target/sonde", project / "baseline")
    check = ["sonde:run", "sonde:check", "-Dsonde.mainClass=Primes", "-Dsonde.baseline=baseline",
             "-Dsonde.method=Primes.isPrime", "-Dsonde.figure=calls"]
    assert "168 primes" in maven(*check, "-Dsonde.arguments=1000")
    assert "more than 10% worse" in maven(*check, "-Dsonde.arguments=1200", status=1)

    run("sonde", "run", "--children", "--only", "surefire", "--counting", "-o", "forks/", "--",
        "mvn", "-B", f"-Dsonde.version={version}", "test", cwd=project)
    assert calls(project / "forks") == 1000


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("gradle"), reason="needs Gradle")
def test_the_gradle_recipe(project):
    (project / "build.gradle").write_text("""
        apply plugin: 'application'
        application { mainClass = 'Primes' }
        dependencies { testImplementation files('/usr/share/java/junit4.jar',
                                                '/usr/share/java/hamcrest.jar') }
        test { systemProperty 'mine', 'kept' }
        run { args '500' }\n""" + recipe("groovy"))
    for task, expected in [("test", 1000), ("run", 500)]:
        run("gradle", "--offline", "--no-daemon", "-Psonde=counting", "clean", task, cwd=project)
        assert calls(project / "build/sonde") == expected


@pytest.mark.slow
def test_a_spring_boot_jar(tmp_path):
    project = Path(shutil.copytree(HERE / "spring", tmp_path / "shop"))
    run("mvn", "-B", "package", cwd=project)
    run("sonde", "run", "--tracing", "-o", "shop.sonde", "--", "java", "-jar", "target/shop.jar",
        "--once", cwd=project)
    rows = {row["method"]: row["calls"] for row in report(project / "shop.sonde", "methods")}
    assert rows["shop.Shop.price"] == 1000

    jvm = Jvm(["java", "-jar", str(project / "target/shop.jar")])
    try:
        jvm.expect("ready")
        sonde("start", jvm.pid, "counting", "--include", "shop.*")
        wait_for(lambda: "shop.Shop.price" in method_times(jvm.pid))
    finally:
        jvm.close()
