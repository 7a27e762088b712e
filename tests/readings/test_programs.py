"""The tables of docs/metrics.md. The files in programs/ are excerpts of what the real programs wrote."""

import re
from pathlib import Path

import pytest
import yaml

from bayesopt_cli.config.load import load_config
from bayesopt_cli.core.values import Unreadable
from bayesopt_cli.readings.sightings import Metric
from bayesopt_cli.readings.steps import Curve

PROGRAMS = Path(__file__).with_name("programs")
PAGE = (Path(__file__).parents[2] / "docs" / "metrics.md").read_text(encoding="utf-8")
RULES = dict(re.findall(r"^\| (.+?) \| `(.+: \{.*\})` \|$", PAGE, re.M))

EVENTS = {f"logs/version_0/events.out.tfevents.{n}": f"events.out.tfevents.{n}" for n in (0, 1)}
EXPECTED = {
    "Lightning": ("lightning.out", 0.53),
    "Lightning, the table of `test`": ("lightning.out", 0.5302161574363708),
    "Lightning, `CSVLogger`": ({"logs/version_0/metrics.csv": "lightning.csv"}, 0.5302161574363708),
    "Lightning, `TensorBoardLogger`": (EVENTS, 0.6538115),
    "Keras": ("keras.out", 0.5373),
    "Keras, `CSVLogger`": ({"metrics.csv": "keras.csv"}, 0.75),
    "Hugging Face `Trainer`": ("transformers.out", 1.512),
    "XGBoost": ("xgboost.out", 1.3737),
    "XGBoost, `cv`": ("xgboost_cv.out", 1.31331),
    "LightGBM, `log_evaluation`": ("lightgbm.out", 3.63282),
    "LightGBM, `cv`": ("lightgbm_cv.out", 3.67976),
    "hyperfine": ("hyperfine.out", 0.0114),
    "hyperfine, `--export-json`": ({"times.json": "hyperfine.json"}, 0.011462025713333336),
    "fio, `--output-format=json`": ("fio.out", 18857.142857),
    "pgbench": ("pgbench.out", 1625.223468),
    "sysbench": ("sysbench.out", 5048.11),
    "Google Benchmark": ("google_benchmark.out", 12.6e-9),
    "Google Benchmark, `--benchmark_format=json` with repetitions": ("google_benchmark_json.out", 11.986473626082809),
    "pytest-benchmark, `--benchmark-json`": ({"times.json": "pytest_benchmark.json"}, 1.1065999956372252e-05),
    "GNU time": ("time.out", 0.2),
    "GNU time, `-v`": ("time_verbose.out", 1660),
}


def sample(name):
    return (PROGRAMS / name).read_bytes()


@pytest.mark.parametrize("program", RULES | EXPECTED)
def test_the_rule_for_each_program(project, read_all, program):
    [name] = yaml.safe_load(RULES[program])
    path = project.config(f"minimize: {name}\nparameters:\n  x: [1, 2]\nmetrics:\n  {RULES[program]}\n")
    rule = load_config(path).rules[name]
    rule = rule._replace(file=rule.file and rule.file.removeprefix("{trial.dir}/"))
    output, value = EXPECTED[program]
    written = {"files": {to: sample(of) for to, of in output.items()}} if rule.file else {"stdout": sample(output)}
    assert read_all({name: rule._asdict()}, **written)[name].reading.value == value


@pytest.mark.parametrize(
    ("output", "name", "paths"),
    [
        ("hyperfine.json", "mean", r"results\[0\].mean.*results\[1\].mean"),
        ("fio.out", "iops", "read.iops.*write.iops"),
        ("google_benchmark_json.out", "real_time", r"benchmarks\[3\].real_time"),
    ],
)
def test_a_name_in_several_places(read, output, name, paths):
    with pytest.raises(Unreadable, match=paths):
        read(sample(output), name=name)


@pytest.mark.parametrize(
    ("output", "name", "curve"),
    [
        ("lightning.out", "val_loss", [0.53]),
        ("lightning_tqdm.out", "val_loss", [2.12, 0.998, 0.475]),
        ("keras.out", "loss", [0.9222, 0.5741, 0.4351]),
        ("transformers.out", "loss", [3.965, 2.123, 1.732]),
        ("xgboost_cv.out", "test-rmse", [1.74099, 1.4906, 1.31331]),
        ("lightgbm.out", "l2", [4.0543, 3.89003, 3.63282]),
    ],
)
def test_their_curves(output, name, curve):
    assert [step.value for step in Curve(Metric(name), [PROGRAMS / output], {}).steps(is_over=True)] == curve


def test_the_table_of_readings(read):
    rows = re.findall(r"^\| `(.*?)` \| (fails|-?[\d.]+)", PAGE, re.M)
    assert len(rows) > 10
    for output, expected in rows:
        try:
            found = read(output).value
        except Unreadable:
            found = "fails"
        assert found == (expected if expected == "fails" else float(expected))
