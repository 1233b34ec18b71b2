"""The watcher's metrics, dashboard and alerts, in a real Prometheus."""

import json
import math
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import requests

from boxscore import AnnotationSet
from boxscore.watch.grading import Grade
from boxscore.watch.metrics import MAX_ANNOTATORS, OTHERS, Totals
from boxscore.watch.project import Outcome
from tests.servers import ROOT, eventually
from tests.watch.cvat import CAR, shape

ALERTS = ROOT / "deploy/prometheus/watch-alerts.yml"
GOLD = [shape(CAR, 0, [0, 0, 9, 9])]


@contextmanager
def prometheus(program, target, folder):
    """Yields a function that returns the values of a query."""
    scrape = {"job_name": "watch", "static_configs": [{"targets": [target]}]}
    config = {"global": {"scrape_interval": "200ms"}, "scrape_configs": [scrape]}
    (folder / "prometheus.yml").write_text(json.dumps(config))
    flags = "--config.file=prometheus.yml", "--storage.tsdb.path=data"
    command, log = [program, *flags, "--web.listen-address=127.0.0.1:0"], folder / "log.txt"

    def values_of(query):
        url = f"http://{re.search(r'Listening on.*address=([0-9.:]+)', log.read_text())[1]}"
        reply = requests.get(f"{url}/api/v1/query", {"query": query}, timeout=60)
        values = [float(row["value"][1]) for row in reply.json()["data"]["result"]]
        return [value for value in values if not math.isnan(value)]

    with log.open("w") as output, subprocess.Popen(command, cwd=folder, stderr=output) as process:
        try:
            eventually(lambda: "ready to receive web requests" in log.read_text(), 120)
            yield values_of
        finally:
            process.kill()


def test_alerts_fire_when_they_should_and_only_then(program):
    tests = Path(__file__).with_name("alerts_test.yml")
    subprocess.run([program("promtool"), "test", "rules", tests], check=True)


def test_every_panel_and_alert_has_data(watch, cvat, program, tmp_path):
    task = cvat.add_task()
    cvat.add_truth(task, range(1), GOLD)
    cvat.add_job(task, range(1), GOLD)
    panels = json.loads((ROOT / "deploy/grafana/dashboards/watch.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    queries += re.findall(r"boxscore_watch_\w+", ALERTS.read_text())
    with (
        watch.running() as watcher,
        prometheus(program("prometheus"), watcher.address, tmp_path) as values_of,
    ):
        eventually(lambda: values_of('boxscore_watch_tasks{verdict="passed"}') == [1], 120)
        cvat.add_job(task, range(1), [])
        eventually(lambda: values_of("boxscore_watch_delay_seconds_count") == [1], 120)
        assert values_of(queries[0]) == [0.5]
        assert [
            one for one in queries if not values_of(one.replace("$__rate_interval", "9m"))
        ] == []
        text = watcher.metrics()
    assert watcher.address.startswith("127.0.0.1:")
    assert watch.token not in text
    subprocess.run([program("promtool"), "check", "metrics"], input=text, text=True, check=True)
    page = (ROOT / "docs/reference/watch.md").read_text()
    names = re.findall(r"# TYPE (\w+)(?<!_created) ", text)
    assert [name for name in names if f"`{name}`" not in page] == []


def test_the_series_are_bounded_and_still_add_up(local):
    gold = AnnotationSet.from_arrays(["a"], ["car"], [[0, 0, 9, 9]], format="xyxy")
    report, totals = local.compare(gold, gold), Totals()
    for task in [*range(MAX_ANNOTATORS + 50)] * 2:
        totals.record(Outcome(task, [Grade(f"person {task}", "passed", report=report)]))
    totals.record(Outcome(MAX_ANNOTATORS))
    (boxes,) = (one for one in totals.registry.collect() if one.name == "boxscore_watch_boxes")
    tp = {
        one.labels["annotator"]: one.value for one in boxes.samples if "tp" in one.labels.values()
    }
    assert (len(tp), tp[OTHERS], sum(tp.values())) == (MAX_ANNOTATORS + 1, 49, MAX_ANNOTATORS + 49)
    assert len(totals.as_dict()["annotators"]) == MAX_ANNOTATORS + 50
