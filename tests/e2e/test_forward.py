"""`sonde forward`, between a JVM, a stand-in for the collector, and Prometheus."""

import json

import pytest

from harness.forwarding import Collector, get, metric, serving
from harness.product import PATIENCE, SONDE, sonde, summary, wait_for
from harness.readers import decode_otlp, program


@pytest.fixture
def collector():
    with Collector() as server:
        yield server


def forward(*arguments):
    return serving([SONDE, "forward", "--prometheus", 0, "--period", "1s", *arguments],
                   r"http://(127\.0\.0\.1:\d+)/metrics")


def profile_of(request):
    return request["resourceProfiles"][0]["scopeProfiles"][0]["profiles"][0]


def test_profiles_outlast_an_outage_and_each_sample_is_sent_once(launch, collector):
    jvm = launch("Busy", agent="name=shop")
    collector.status = 503
    with forward(jvm.pid, "--otlp", collector.url, "--header", "X-Team: a") as process:
        wait_for(lambda: len(collector.refused) > 2)
        collector.status = 200
        wait_for(lambda: len(collector.taken) >= 2)
        sonde("stop", jvm.pid)
        recorded_ns = summary(jvm.pid)["cpu_ns"]
        jvm.finish()
        assert process.wait(PATIENCE) == 0

    path, headers = collector.last
    assert (path, headers["X-Team"]) == ("/v1development/profiles", "a")
    assert collector.taken[0] == collector.refused[0]
    requests = list(map(decode_otlp, collector.taken))
    assert any("Busy.hot" in request["dictionary"]["stringTable"] for request in requests)
    assert {"key": "service.name", "value": {"stringValue": "shop"}} in (
        requests[0]["resourceProfiles"][0]["resource"]["attributes"])
    assert recorded_ns == sum(int(sample["values"][0]) for request in requests
                              for sample in profile_of(request)["samples"])


def test_the_buffer_is_bounded_and_the_modes_stop_at_the_end(launch, collector):
    jvm = launch("Busy")
    collector.status = 503
    with forward(jvm.pid, "--otlp", collector.url, "--buffer", "1") as process:
        wait_for(lambda: metric(process, "sonde_profiles_dropped_total"))
        process.terminate()
        assert "No profile reached" in process.stderr.read()
    assert "recording" not in summary(jvm.pid)


def test_prometheus_scrapes_the_telemetry(launch, tmp_path):
    name = 'a "shop" \\ é'
    jvm = launch("Busy", agent=f"name={name}", flags=["-Xmx64m", "-XX:+UseG1GC"])
    with forward(jvm.pid) as process:
        sonde("gc", jvm.pid)
        wait_for(lambda: metric(process, "sonde_gc_pauses_total"))
        (tmp_path / "prometheus.yml").write_text(json.dumps({"scrape_configs": [{
            "job_name": "sonde", "scrape_interval": "200ms",
            "static_configs": [{"targets": [process.address]}]}]}))
        command = [program("prometheus"), f"--config.file={tmp_path}/prometheus.yml",
                   f"--storage.tsdb.path={tmp_path}/data", "--web.listen-address=127.0.0.1:0"]
        with serving(command, r'msg="Listening on" address=(\S+)') as prometheus:
            query = f"http://{prometheus.address}/api/v1/query?query=sonde_heap_limit_bytes"
            found, = wait_for(lambda: (text := get(query)) and json.loads(text)["data"]["result"])
    assert (found["metric"]["application"], int(found["value"][1])) == (name, 64 << 20)


@pytest.mark.parametrize("option, value", [
    ("--otlp", "collector:4318"), ("--prometheus", "99999"), ("--period", "1ms"),
])
def test_a_wrong_option_is_refused_before_anything_starts(option, value):
    assert option in sonde("forward", "no-such-jvm", option, value, status=2).stderr
