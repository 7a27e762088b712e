import pytest

from bayesopt_cli.config.config import MetricRule
from bayesopt_cli.core.goal import Goal
from bayesopt_cli.readings.metric_files import MetricFiles
from bayesopt_cli.readings.reader import Reader
from bayesopt_cli.readings.sightings import Metric
from bayesopt_cli.readings.sources import Sources


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


@pytest.fixture
def read_all(tmp_path):
    """What is found for each metric after a run that printed this and wrote these files. The first is the objective."""

    def read_all(rules, stdout="", stderr="", files=(), direction="minimize"):
        logs = {tmp_path / "stdout.log": stdout, tmp_path / "stderr.log": stderr}
        paths = logs | {tmp_path / name: content for name, content in dict(files).items()}
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
        metrics = [Metric(name, MetricRule(**rule)) for name, rule in rules.items()]
        metrics[0] = metrics[0]._replace(goal=Goal(metrics[0].name, direction))
        watched = {m.name: MetricFiles(tmp_path, m.rule.file.split("*")) for m in metrics if m.rule.file}
        for path, content in paths.items():
            path.write_bytes(as_bytes(content))
        reader = Reader(metrics, Sources(list(logs), watched, lambda: None))
        return {metric.name: reader.read(metric) for metric in metrics}

    return read_all


@pytest.fixture
def read(read_all):
    """The reading from this text, which is stdout or else the rule's file."""

    def read(text, name="loss", stderr="", direction="minimize", **rule):
        places = {"files": {rule["file"]: text}} if "file" in rule else {"stdout": text}
        return read_all({name: rule}, stderr=stderr, direction=direction, **places)[name].reading

    return read
