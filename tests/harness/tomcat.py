"""The demo's Tomcat, and its customers."""

import os
import urllib.request
from pathlib import Path
from collections.abc import Sequence

from harness.java import Jdk, Jvm, agent_flags, default_jdk
from harness.product import BUILD, PATIENCE, ROOT


class Tomcat(Jvm):
    """Serves the shop from `folder`. `agent` is the agent's options, or None for no agent."""

    def __init__(
        self,
        folder: Path,
        agent: str | None = "",
        flags: Sequence[str] = (),
        jdk: Jdk | None = None,
    ) -> None:
        home = (jdk or default_jdk()).home
        super().__init__(
            [str(ROOT / "demo" / "tomcat"), str(folder), "-Xmx256m", *flags, *agent_flags(agent)],
            env={**os.environ, "JAVA_HOME": str(home), "SONDE_BUILD": str(BUILD)},
        )
        self.folder = folder
        self._load: Jvm | None = None
        try:
            self.url = self.expect("ready").split()[1]
        except AssertionError:
            self.close()
            raise

    def get(self, page: str) -> bytes:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(self.url + page, timeout=PATIENCE) as response:
            return bytes(response.read())

    def start_load(self) -> None:
        self._load = Jvm(default_jdk().command(
            "demo.Load", self.url, agent=None, flags=["-XX:TieredStopAtLevel=1"],
            classpath=[BUILD / "demo" / "tools"],
        ))
        self._load.expect("ready")

    def close(self) -> None:
        if self._load:
            self._load.close()
        super().close()
