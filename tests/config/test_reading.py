"""What a good config means."""

import json
from pathlib import Path

import pytest

from bayesopt_cli.config.config import MetricRule
from bayesopt_cli.config.load import load_config
from bayesopt_cli.core.goal import Goal
from bayesopt_cli.core.problem import ModelOptions
from bayesopt_cli.core.quantities import Quantity
from bayesopt_cli.core.space import Prior, Range

X = "parameters: {x: {min: 0.0, max: 1.0}}\n"


@pytest.mark.parametrize(
    ("spec", "fields"),
    [
        ("{min: 1e-5, max: 1E-1, log: true}", {"low": 1e-5, "high": 0.1, "log": True}),
        ("{min: '1e-5', max: 1}", {"low": 1e-5, "high": 1}),
        ("{type: float, min: 0, max: 1}", {"low": 0, "high": 1}),
        ("{min: 0, max: 1, step: 0.1}", {"low": 0, "high": 1, "step": 0.1}),
        ("{type: int, min: 010, max: 1e2, default: 12.0}", {"low": 10, "high": 100, "integer": True, "default": "12"}),
        (
            "{min: 0.0, max: 1, step: .5, prior: {mean: .2, sd: 1}}",
            {"low": 0, "high": 1, "step": 0.5, "prior": Prior("0.2", 1)},
        ),
    ],
)
def test_ranges(load, spec, fields):
    assert load(f"parameters:\n  x: {spec}").space.parameters["x"] == Range(name="x", **fields)


@pytest.mark.parametrize(
    ("spec", "options", "ordered"),
    [
        (
            "[no, on, 1:30, 010, 3.10, True]",
            {"no": "no", "on": "on", "1:30": "1:30", "010": 10, "3.10": 3.1, "True": True},
            False,
        ),
        (
            "[null, '5', .inf, 0x10, 1_000, !!str 6]",
            {"null": None, "5": "5", ".inf": ".inf", "0x10": 16, "1_000": "1_000", "6": "6"},
            False,
        ),
        ("[64, 8, 1e1]", {"8": 8, "1e1": 10.0, "64": 64}, True),
        ("[1GB, 0, 128MB]", {"0": 0, "128MB": "128MB", "1GB": "1GB"}, True),
        ("[1m, 5s]", {"5s": "5s", "1m": "1m"}, True),
        ("[1GB, 5s]", {"1GB": "1GB", "5s": "5s"}, False),
        ("{values: [2, 1], ordered: true}", {"2": 2, "1": 1}, True),
        ("{values: [2, 1], ordered: false}", {"2": 2, "1": 1}, False),
        ("{type: bool}", {"false": False, "true": True}, False),
        ("007", {"007": 7}, False),
        ("{value: null}", {"null": None}, False),
    ],
)
def test_choices(load, spec, options, ordered):
    choice = load(f"parameters:\n  x: {spec}").space.parameters["x"]
    assert (list(choice.options.items()), choice.ordered) == (list(options.items()), ordered)


@pytest.mark.parametrize("style", [{}, {"separators": (",", ":")}, {"indent": "\t"}])
def test_json_is_a_config(load, style):
    parameters = {"a": {"type": "float", "min": 1e-05, "max": 1, "log": False}, "b": {"values": ["😀", "é/\n"]}}
    config = load(json.dumps({"parameters": parameters, "minimize": "loss", "target": None}, **style))
    assert config.space.parameters["a"] == Range(name="a", low=1e-5, high=1)
    assert config.space.parameters["b"].values == ("😀", "é/\n")
    assert config.target is None


def test_bom_crlf_and_accents_change_nothing(tmp_path):
    text = "---\n# é\ncommand: |\n  echo {größe}\n  echo\nminimize: coût\nparameters:\n  größe: [á, b]\n"
    path = tmp_path / "search.yaml"
    path.write_text(text, encoding="utf-8")
    clean = load_config(path)
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert load_config(path) == clean
    assert clean.space.parameters["größe"].values == ("á", "b")


def test_unquoted_placeholders(load):
    config = load(X + "command: [run, --x, {x}, {x:flag}, {{x}}, 007]\nenv:\n  A: {x}\n  B: 010")
    assert config.command == ("run", "--x", "{x}", "{x:flag}", "{{x}}", "007")
    assert config.env == {"A": "{x}", "B": "010"}


def test_anchors_and_merges(load):
    parameters = load("parameters:\n  a: &unit {min: 0.0, max: 1.0}\n  b: *unit\n  c: {<<: *unit, max: 2.0}").space
    assert [p.high for p in parameters.searched] == [1, 1, 2]


def test_objectives_and_metrics(load):
    config = load(
        X + "maximize: Yield (%)\nminimize: [trial.seconds, val/loss]\nmetrics:\n  rss:\n  val/loss: {take: min}"
    )
    assert config.goals == (Goal("Yield (%)", "maximize"), Goal("trial.seconds"), Goal("val/loss"))
    rules = [("Yield (%)", MetricRule()), ("val/loss", MetricRule(take="min")), ("rss", MetricRule())]
    assert list(config.rules.items()) == rules


def test_units_and_model(load):
    config = load(X + "max_time: 1h30m\ntrial_timeout: 90\ntarget: 20ms\nmodel: {length_scale: 2, noise_variance: 0}")
    assert (config.max_time, config.trial_timeout, config.target) == (5400, 90, Quantity(0.02, "seconds"))
    assert config.model == ModelOptions(length_scale={"x": 2}, noise_variance=0)


def test_paths_are_relative_to_the_config_and_options_to_the_current_folder(load, tmp_path):
    assert load(X).dir == tmp_path / "search.bayesopt"
    config = load(X + "dir: out\nscheduler: dask.json\ntrials: 5", trials=None)
    assert (config.dir, config.scheduler, config.trials) == (tmp_path / "out", str(tmp_path / "dask.json"), 5)
    config = load(X + "dir: out\ntrials: 5", dir="here", trials=9, max_time="5m", scheduler="localhost:8786")
    assert (config.dir, config.trials, config.max_time) == (Path.cwd() / "here", 9, 300)
    assert config.scheduler == "localhost:8786"


def test_start_holds_whole_points_defaults_first(load):
    config = load(
        """
        parameters:
          opt: {values: [adam, sgd], default: adam}
          momentum: {min: 0.0, max: 1.0, when: {opt: sgd}}
          nesterov: {type: bool, default: TRUE, when: {opt: [sgd]}}
          epochs: 5
        start: [{opt: sgd}, {opt: adam}, {opt: sgd, momentum: 0.50}]
        """
    )
    assert config.start == (
        {"opt": "adam", "epochs": "5"},
        {"opt": "sgd", "momentum": "0.5", "nesterov": "true", "epochs": "5"},
    )


def test_a_filled_in_middle_may_violate_a_constraint(load):
    config = load("parameters: {a: {values: [1, 2], default: 2}, b: [1, 5, 9]}\nconstraints: a * b < 5")
    assert config.start == ({"a": "2", "b": "5"},)


def test_real_use_is_within_the_limits(load):
    parameters = {f"p{index}": {"min": 0.0, "max": 1.0} for index in range(999)} | {"many": list(range(100_000))}
    command = "run {many} " + " ".join(f"{{p{index}}}" for index in range(999))
    config = load(json.dumps({"parameters": parameters, "minimize": "loss", "command": command}))
    assert (len(config.space.searched), config.space.parameters["many"].size) == (1000, 100_000)


def test_steps_are_decimal_in_command_and_ledger(project):
    project.config(
        "command: 'echo y: {x}'\nminimize: y\nmethod: grid\nparameters:\n  x: {min: 1.0, max: 2.0, step: 0.1}"
    )
    project.call("run")
    expected = [f"{tenths / 10}" for tenths in range(10, 21)]
    assert sorted(row["x"] for row in project.rows()) == expected
    logs = (project.ledger.parent / "trials").glob("*/stdout.log")
    assert sorted(log.read_text() for log in logs) == [f"y: {x}\n" for x in expected]
