"""Other tools in the same JVM: JFR, async-profiler and a debugger."""

from collections.abc import Sequence

from harness.product import CACHE

ASYNC_PROFILER = CACHE / "peers" / "libasyncProfiler.so"
FLAGS = {
    "jfr": "-XX:StartFlightRecording=settings=profile,maxsize=20m",
    "async-profiler": f"-agentpath:{ASYNC_PROFILER}=start,event=cpu,interval=1ms,file=peer.html",
    "debugger": "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0",
}


def flags_for(neighbours: Sequence[str]) -> list[str]:
    return [FLAGS[name] for name in neighbours]
