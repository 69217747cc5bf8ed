"""Fixtures for all tests.

A test that takes `jdk` runs on every JDK, or on those that `@pytest.mark.jdks(17, 25)` names.
A test that takes only `launch` runs on the default JDK.
"""

import contextlib
import signal

import pytest

from harness.java import Jvm, chosen_jdks, default_jdk
from harness.tomcat import Tomcat

pytest.register_assert_rewrite("harness.scenes")
# A background job ignores these, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


def pytest_generate_tests(metafunc):
    if "jdk" in metafunc.fixturenames:
        mark = metafunc.definition.get_closest_marker("jdks")
        jdks = [jdk for jdk in chosen_jdks() if not mark or jdk.version in mark.args]
        metafunc.parametrize("jdk", jdks, ids=[f"jdk{jdk.version}" for jdk in jdks])


@pytest.fixture
def launch(request, tmp_path):
    """Starts a workload, with the options of Jdk.command(), and waits for its line "ready"."""
    jdk = request.getfixturevalue("jdk") if "jdk" in request.fixturenames else default_jdk()
    jvms = []

    def start(main, *arguments, **options):
        jvm = Jvm(jdk.command(main, *arguments, **options), cwd=tmp_path)
        jvms.append(jvm)
        jvm.expect("ready")
        if options.get("agent", "") is not None:
            jvm.socket()
        return jvm

    yield start
    for jvm in jvms:
        jvm.close()
    crashes = list(tmp_path.glob("hs_err_pid*.log"))
    assert not crashes, crashes[0].read_text(errors="replace")[:6000]


@pytest.fixture
def tomcat(tmp_path):
    """Starts the demo's Tomcat, with the options of Tomcat()."""
    servers = []

    def start(**options):
        servers.append(Tomcat(tmp_path / f"tomcat{len(servers)}", **options))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def viewer(tmp_path):
    """Opens the window, with the arguments and options of Viewer()."""
    from harness.viewer import Viewer  # needs packages that the other tests do without

    with contextlib.ExitStack() as windows:
        yield lambda *arguments, **options: windows.enter_context(
            contextlib.closing(Viewer(tmp_path, *arguments, **options)))
