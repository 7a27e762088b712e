import math

import pytest
from execute.processes import configure, statuses

from bayesopt_cli.config.config import MetricRule
from bayesopt_cli.readings.metric_files import MetricFiles
from bayesopt_cli.readings.sightings import Metric
from bayesopt_cli.readings.steps import Curve


class Running:
    def __init__(self, folder, **rule):
        logs = [folder / "stdout.log", folder / "stderr.log"]
        for log in logs:
            log.write_text("")
        self.folder, self.name = folder, rule.get("file", "stdout.log")
        self.curve = Curve(Metric("loss", MetricRule(**rule)), logs, {"loss": MetricFiles(folder, [self.name])})

    def write(self, text, name=None, mode="a"):
        with (self.folder / (name or self.name)).open(mode, newline="") as file:
            file.write(text)
        return self.values()

    def values(self, is_over=False):
        return [reading.value for reading in self.curve.steps(is_over)]


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ({}, "loss: mse\nloss: 3\r\nloss: 2\r\nloss: 1"),
        ({}, "\rloss=9\rloss=3\n\rloss=8\b\b\b\b\b\bloss=2\n\r 5%| loss=7\n\rloss=6\x1b[A\n\rloss=1\n"),
        ({}, "\rEpoch 0: loss=9\rEpoch 0: loss=3\rEpoch 1: loss=3\rEpoch 1: loss=2\rEpoch 2: loss=1\n"),
        ({}, "epoch 1 batch 1 loss: 9\nepoch 1 batch 2 loss: 3\nepoch 2 loss: 8\nepoch 2 loss: 2\nepoch 3 loss: 1\n"),
        ({}, "Epoch 1/3\nloss: 9\nloss: 3\nEpoch 2/3\nloss: 8\nloss: 2\nEpoch 3/3\nloss: 1\n"),
        ({}, "epochs: 3\nepoch: 3\nloss: 3\nloss: 2\nloss: 1\n"),
        ({}, "[0]\tloss:3\n[1]\tloss:2\n[2]\tloss:1\nfinal loss: 0\n"),
        ({}, "".join(f"{{'loss': {v}, 'epoch': {e}}}\n" for v, e in [(9, 0.5), (3, 1), (2, 2), (8, 2.5), (1, 3)])),
        ({"path": "val.loss"}, "".join(f'{{\n "val": {{\n  "loss": {value}\n }}\n}}\n' for value in (3, 2, 1))),
        ({"pattern": r"got (\d+)"}, "got 3\ngot 9\rgot 2\ngot 1\n"),
        ({"file": "m.csv"}, "epoch,loss,acc\n0,9,\n0,3,\n0,,5\n1,8,\n1,2,\n2,1,\n"),
        ({"file": "m.csv"}, "loss\n3.00\n2.00\n1.00\n"),
        ({"file": "m.jsonl"}, '{"loss": 3}\n{"loss": 2}\n{"loss": 1}\n'),
        ({"file": "m.txt"}, "3.0\n2.0\n1.0\n"),
    ],
)
@pytest.mark.parametrize("piece", [1, 1000])
def test_a_step_is_a_finished_line_or_a_named_epoch(tmp_path, rule, text, piece):
    running = Running(tmp_path, **rule)
    for start in range(0, len(text), piece):
        so_far = running.write(text[start : start + piece])
        assert so_far == [3, 2, 1][: len(so_far)]
    assert len(so_far) >= 2
    assert running.values(is_over=True) == [3, 2, 1]


def test_an_epoch_that_has_one_line_is_complete_at_once(tmp_path):
    running = Running(tmp_path)
    assert running.write("epoch 1 loss: 3\n") == []
    assert running.write("epoch 2 loss: 2\n") == [3, 2]
    assert math.isnan(running.write("epoch 3 loss: diverged\n")[2])


def test_a_file_that_holds_only_the_latest_step(tmp_path):
    running = Running(tmp_path, file="m.json")
    for text in ['{"loss": 3}', "", '{"loss": 2.', '{"loss": 2.5}']:
        running.write(text, mode="w")
    assert running.values(is_over=True) == [3, 2.5]


def test_steps_are_counted_on_one_stream(tmp_path):
    running = Running(tmp_path)
    running.write("loss: 9\nloss: 8\nloss: 7\n", "stderr.log")
    assert (running.write("loss: 3\n"), running.curve.stream) == ([9, 8, 7], "stderr")
    assert (running.write("loss: 2\n"), running.curve.stream) == ([3, 2], "stdout")


def test_a_growing_table_feeds_early_stop(project):
    project.write(
        "train.sh",
        """
        echo epoch,loss > $1/m.csv
        for epoch in 1 2 3 4 5 6; do echo $epoch,$((10 * $2 - epoch)) >> $1/m.csv; done
        if [ $2 -gt 2 ] && [ $2 -lt 6 ]; then sleep 600; fi
        """,
    )
    rules = {"loss": {"file": "{trial.dir}/*.csv"}}
    configure(project, "sh train.sh {trial.dir} {trial.id}", trials=4, early_stop=True, metrics=rules)
    assert "no steps" not in project.call("run").stderr
    assert statuses(project)[:5] == ["ok", "ok", "stopped", "stopped", "stopped"]


def test_run_says_when_it_sees_no_steps(project):
    configure(project, r"printf 'loss=3\rloss=2\rloss=1\n'", trials=4, early_stop=True)
    assert project.call("run").stderr.count("sees no steps") == 1
