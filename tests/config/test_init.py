import json
import math
import re

import numpy as np
import pytest

from bayesopt_cli.config.load import load_config
from bayesopt_cli.core.errors import InputError
from bayesopt_cli.exchange.wandb.sweep import convert_sweep


def test_the_starter_runs_as_it_is_and_beats_its_defaults(project):
    project.call("init")
    (best,) = project.json("run")
    assert best["metrics"]["val_loss"] < float(project.rows()[0]["val_loss"]) - 0.1


def test_the_starters_commented_keys_are_valid(project):
    project.call("init", "--dir", "my results")
    path = project.folder / "search.yaml"
    path.write_text(re.sub(r"(?m)^# (\w+: )", r"\1", path.read_text()))
    config = load_config(path)
    assert (config.workers, len(config.parameter_constraints), config.dir.name) == (4, 1, "my results")


def test_init_never_overwrites(project):
    path = project.config("mine")
    assert "never overwrites" in project.call("init", code=2).stderr
    assert path.read_text() == "mine"


def test_a_converted_sweep_runs(project):
    project.write("train.py", "import sys; print('val/loss:', sys.argv[1].removeprefix('--lr='))")
    project.write(
        "sweep.yaml",
        """
        program: train.py
        project: mine
        method: random
        run_cap: 4
        metric: {name: val/loss}
        parameters:
          lr: {distribution: log_uniform, min: -9.2, max: -2.3}
        """,
    )
    assert "project: dropped" in project.call("init", "--from", "sweep.yaml").stderr
    project.call("run")
    assert len(project.rows()) == 4
    assert all(1e-4 < float(row["lr"]) == float(row["val/loss"]) < 0.101 for row in project.rows())


def test_a_bad_sweep_writes_nothing(project):
    project.write("sweep.yaml", "parameters:\n  lr: {distribution: loguniform, min: 1, max: 2}")
    message = project.call("init", "--from", "sweep.yaml", code=2).stderr
    assert "sweep.yaml, line 2" in message
    assert "Did you mean 'log_uniform'" in message
    assert not (project.folder / "search.yaml").exists()


@pytest.fixture
def convert(project):
    def convert(**keys):
        sweep = {"program": "t.py", "metric": {"name": "y"}, "run_cap": 9, "parameters": {"x": {"values": [1, 2]}}}
        sweep = {key: value for key, value in (sweep | keys).items() if value is not None}
        text, notes = convert_sweep(project.write("sweep.yaml", json.dumps(sweep)), project.folder / "search.yaml")
        return load_config(project.config(text)), " ".join(notes)

    return convert


@pytest.mark.parametrize(
    ("distribution", "keys", "expected"),  # low, high, integer, log, step
    [
        (None, {"min": 0, "max": 10}, (0, 10, True, False, 0)),
        (None, {"min": 0, "max": 1.0}, (0, 1, False, False, 0)),
        ("uniform", {"min": 0, "max": 1}, (0, 1, False, False, 0)),
        ("q_uniform", {"min": 10, "max": 100, "q": 8}, (8, 96, True, False, 8)),
        ("q_uniform", {"min": -0.3, "max": 0.3, "q": 0.1}, (-0.3, 0.3, False, False, 0.1)),
        ("log_uniform", {"min": -9.2, "max": 0}, (math.exp(-9.2), 1, False, True, 0)),
        ("log_uniform_values", {"min": 1e-5, "max": 1}, (1e-5, 1, False, True, 0)),
        ("q_log_uniform", {"min": 0, "max": 4}, (1, 55, True, True, 1)),
        ("q_log_uniform_values", {"min": 1, "max": 256, "q": 8}, (8, 256, True, True, 8)),
        ("inv_log_uniform", {"min": 1, "max": 2}, (math.exp(-2), math.exp(-1), False, True, 0)),
        ("inv_log_uniform_values", {"min": 2, "max": 8}, (2, 8, False, True, 0)),
        ("normal", {}, (-3, 3, False, False, 0)),
        ("q_normal", {"mu": 10, "sigma": 2}, (4, 16, True, False, 1)),
        ("log_normal", {"mu": 1, "sigma": 0.5}, (math.exp(-0.5), math.exp(2.5), False, True, 0)),
        ("beta", {"a": 2, "b": 5}, (0, 1, False, False, 0)),
    ],
)
def test_distributions(convert, distribution, keys, expected):
    config, _ = convert(parameters={"x": keys | ({"distribution": distribution} if distribution else {})})
    x = config.space.parameters["x"]
    assert (x.low, x.high, x.integer, x.log, x.step or 0) == pytest.approx(expected, rel=1e-5)


def test_a_log_normal_becomes_a_prior_in_decades(convert):
    config, notes = convert(parameters={"x": {"distribution": "log_normal", "sigma": math.log(10)}})
    assert config.space.parameters["x"].prior == ("1.0", 1)
    assert "cut off" in notes


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (None, "python t.py --x={x} --on={on}"),
        (["${env}", "python3", "${program}", "${args_no_boolean_flags}"], "python3 t.py {trial.args}"),
        (["run", "a b", "${args_no_hyphens}"], "run 'a b' {trial.pairs}"),
        (["run", "-d=${envvar:DATA}", "${args_no_equals}"], 'run -d="${DATA}" --x {x} --on {on}'),
        (["run", "${args_append_hydra}"], "run +{x:hydra} +{on:hydra}"),
        (["run", "${args_override_hydra}"], "run ++{x:hydra} ++{on:hydra}"),
        (["run", "${args_json}"], "run {trial.json}"),
        (["run", "${args_json_file}"], "run {trial.dir}/args.json"),
        (["run"], "run --x={x} --on={on}"),
    ],
)
def test_command_macros(convert, command, expected):
    config, _ = convert(command=command, parameters={"x": {"values": [1, 2]}, "on": {"values": [True, False]}})
    assert config.command == expected
    assert config.space.parameters["on"].values == ("True", "False")
    assert ("{trial.json} > {trial.dir}/args.json" in (config.setup or "")) == ("args.json" in expected)


def test_what_cannot_be_carried_over_is_listed(convert):
    nested = {"parameters": {"sizes": {"values": [[1, 2], [3]], "probabilities": [0.9, 0.1]}}}
    parameters = {"net": nested, "x": {"min": 0.0, "max": 1.0}}
    stop = {"type": "hyperband"}
    config, notes = convert(
        program=None, metric=None, run_cap=None, method="grid", early_terminate=stop, parameters=parameters
    )
    assert config.space.parameters["net.sizes"].values == ("[1, 2]", "[3]")
    assert (config.command, config.method, config.early_stop) == (None, "random", True)
    for key in ("program", "metric", "run_cap", "method", "early_terminate", "net", "net.sizes.probabilities"):
        assert f"{key}: " in notes


def test_a_grid_is_run_whole(convert):
    config, notes = convert(
        method="grid", run_cap=None, parameters={"a": {"min": 1, "max": 30}, "b": {"values": [1, 2]}}
    )
    assert (config.trials, notes) == (60, "")


def test_a_sweep_whose_result_would_not_load_is_refused(convert):
    with pytest.raises(InputError, match=r"cannot be converted: .*share a ledger column"):
        convert(metric={"name": "x"})


@pytest.mark.parametrize(("low", "high", "q"), [(1, 11, 4), (0, 8, 4), (0.1, 0.4, 0.1), (0, 1, 0.25), (-3, 2, 2)])
def test_a_grid_over_q_uniform_is_numpys_arange(convert, low, high, q):
    config, _ = convert(method="grid", parameters={"x": {"distribution": "q_uniform", "min": low, "max": high, "q": q}})
    x = config.space.parameters["x"]
    assert [float(x.level(index)) for index in range(x.size)] == pytest.approx(np.arange(low, high, q).tolist())


def test_a_sweep_is_yaml_1_1(project):
    sweep = """
        program: t.py
        run_cap: 1_0
        parameters:
          a: {values: [yes, no, 'on', y]}
          b: {values: [1_000_000, 010, 0x10, 1:30, 0.10, 1e-3, [Off]]}
          c: {min: 1_000, max: 1_000_000}
    """
    text, _ = convert_sweep(project.write("sweep.yaml", sweep), project.folder / "search.yaml")
    config = load_config(project.config(text))
    a, b, c = config.space.parameters.values()
    assert a.values == ("True", "False", "on", "y")
    assert b.values == ("1000000", "8", "16", "90", "0.1", "1e-3", "[false]")
    assert (c.low, c.high, c.integer, config.trials) == (1000, 1_000_000, True, 10)


def test_several_objectives(convert):
    metrics = [{"name": "a", "goal": "maximize"}, {"name": "b"}]
    config, notes = convert(metric=None, metrics=metrics, method="custom")
    assert {goal.name: goal.cost(1) for goal in config.goals} == {"a": -1, "b": 1}
    assert "custom" in notes
