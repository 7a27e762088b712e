"""What counts as a change to the experiment, and when a check agrees."""

import os

import pytest

from bayesopt_cli.config.load import load_config
from bayesopt_cli.core.same_result import disagreement
from bayesopt_cli.core.trial import Result, Status, Trial
from bayesopt_cli.study import open_study

CONFIG = """
command: python train.py --x {x} --data big.bin --pipe pipe --out result.json /dev/zero > printed.py
setup: cd tools && ./prepare; python -m pkg.mod; python models/{kind}.py
env: {A: 1, B: 2}
templates: {job.sh: job.in}
minimize: loss
metrics:
  loss: {pattern: 'l=(.*)'}
  other: {}
parameters:
  x: {min: 0.0, max: 1.0}
  kind: [small, large]
"""
FILES = {
    "train.py": "import os, net\nfrom pkg import data",
    "tools/prepare": "#!/bin/sh\n./fetch.sh",
    "job.in": "sh step.sh",
    **dict.fromkeys(["net.py", "pkg/data.py", "pkg/mod.py", "tools/fetch.sh", "step.sh", "models/large.py"], ""),
}
NOT_READ = ["big.bin", "result.json", "printed.py", "unnamed.py"]


def caveat(folder):
    return open_study(load_config(folder / "search.yaml"), print).caveat()


@pytest.fixture
def lab(project):
    for name, text in (FILES | dict.fromkeys(NOT_READ, "")).items():
        project.write(name, text)
    os.truncate(project.folder / "big.bin", 10**10)
    os.mkfifo(project.folder / "pipe")
    study = open_study(load_config(project.config(CONFIG)), print)
    study.tell(study.ask()[0].id, Result(Status.OK, {"loss": 1.0}, {}))
    return project


def test_every_script_is_noticed_and_named(lab):
    for name, text in FILES.items():
        lab.write(name, text + "\nedited")
        assert f"({'a template' if name == 'job.in' else name} changed)" in caveat(lab.folder)
        lab.write(name, text)
        assert not caveat(lab.folder)


def test_every_key_is_noticed_and_named(lab):
    for old, new, name in [
        ("--x {x}", "--x {x} --fast", "the command"),
        ("; python -m", "; python -O -m", "`setup`"),
        ("A: 1", "A: 3", "`env`"),
        ("l=(.*)'", "m=(.*)'", "how loss is read"),
        ("(.*)'", "(.*)', take: min", "how loss is read"),
        ("(.*)'", "(.*)', file: x.txt", "how loss is read"),
    ]:
        lab.config(CONFIG.replace(old, new))
        assert f"({name} changed)" in caveat(lab.folder)


def test_what_is_no_change(lab, tmp_path_factory):
    for name in NOT_READ[1:]:
        lab.write(name, "rewritten")
    for old, new in [
        ("minimize:", "# a comment\ntrials: 9\nworkers: 2\nteardown: 'true'\nminimize:"),
        ("command: python train.py --x {x}", "command: |\n  python train.py \\\n    --x   {x}"),
        ("A: 1, B: 2", "B: '2', A: 1"),
        ("max: 1.0", "max: 2.0"),
        ("[small, large]", "[small, large, huge]"),
        ("other: {}", "other: {pattern: 'o=(.*)'}"),
        ("(.*)'", "(.*)', take: last"),
    ]:
        lab.config(CONFIG.replace(old, new))
        assert not caveat(lab.folder), new
    assert not caveat(lab.folder.rename(tmp_path_factory.mktemp("moved") / "here"))


@pytest.mark.parametrize(
    ("now", "sem", "repeats", "differs"),
    [
        (1.0, None, [], False),
        (1.0001, None, [], True),  # no noise has been measured
        (1.02, 0.01, [], False),
        (1.05, 0.01, [], True),
        (1.02, 2.0, [], True),  # so much noise could hide anything
        (1.03, None, [1.02, 1.04], False),
        (1.2, None, [1.02, 1.04], True),
    ],
)
def test_doubt_falls_on_the_safe_side(project, now, sem, repeats, differs):
    config = load_config(project.config(minimize="loss", parameters={"x": {"min": 0.0, "max": 9.0}}))

    def trial(x, loss):
        return Trial(1, Status.OK, {"x": str(x)}, {"loss": loss}, {"loss": sem} if sem else {})

    history = [trial(x, x) for x in range(1, 9)] + [trial(1, loss) for loss in repeats]
    assert disagreement(config, trial(1, now), history[0], history) == ("loss" if differs else None)


def test_every_objective_and_limit_must_agree(project):
    keys = {"minimize": ["a", "b"], "metrics": ["memory", "aside"], "constraints": ["memory < 9", "trial.seconds < 11"]}
    config = load_config(project.config(parameters={"x": [1, 2]}, **keys))
    old = Trial(1, Status.OK, {"x": "1"}, {"a": 1, "b": 2, "memory": 3, "aside": 4}, seconds=10)
    for name, expected in [("a", "a"), ("b", "b"), ("memory", "memory"), ("aside", None)]:
        assert disagreement(config, old._replace(metrics={**old.metrics, name: 5}, seconds=10.5), old, []) == expected
    assert disagreement(config, old._replace(seconds=11.5), old, []) == "trial.seconds"
