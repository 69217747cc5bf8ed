"""The soak's short form. scripts/soak runs the long one."""

from soak.soak import Soak, has_collector

# Each JDK gets another collector, so that all are covered.
COLLECTORS = {8: "Parallel", 11: "Serial", 17: "Shenandoah", 21: "G1", 25: "Z"}


def test_every_mode_alone_and_together_changes_nothing(jdk, tmp_path):
    collector = COLLECTORS.get(jdk.version, "G1")
    flags = [f"-XX:+Use{collector}GC"] if has_collector(jdk, collector) else []
    with Soak(jdk, [*flags, "-Xcheck:jni"], tmp_path) as run:
        run.jvm.expect("ready")
        run.each_mode(0.1)
        run.toggle(1, 0)
        run.end()
    assert run.tally.samples > 0
