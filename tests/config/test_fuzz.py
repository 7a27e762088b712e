"""However a file is damaged, it loads or is refused with its name."""

import random
import re

from bayesopt_cli.config.document import parse_document
from bayesopt_cli.config.load import build_config
from bayesopt_cli.core.errors import InputError
from bayesopt_cli.exchange.wandb.sweep import convert_sweep

CONFIG = """\
command: run {trial.args} "{lr}" $(({n} + 1)) `echo {opt}`
setup: [make, {opt:flag}]
env: {A: {n}}
minimize: loss
metrics: {rss: {pattern: 'is (.+)', file: '{trial.dir}/m', take: max}}
constraints: [1 <= n * lr + 2 <= 400, rss < 1GB]
start: [{opt: sgd, m: 0.5}]
model: {length_scale: {lr: 1}, kernel: rbf}
gpus: [0, 1]
max_time: 1h30m
target: 0.1
parameters:
  lr: &a {min: 1e-5, max: 0.1, log: true, prior: {mean: 1e-3, sd: 1}}
  n: {type: int, min: 1, max: 9, step: 2, default: 3}
  opt: [adam, sgd]
  m:
    <<: *a
    max: 1
    when: {opt: [sgd]}
"""
SWEEP = """\
program: train.py
method: bayes
run_cap: 5
metric: {name: loss, goal: minimize, target: 1}
command: ['${env}', '${program}', '${args}']
parameters:
  a: {distribution: q_log_uniform, min: 1, max: 5, q: 2}
  b: {distribution: q_log_normal, mu: 1, sigma: 0.5, q: 0.1}
  c: {parameters: {d: {values: [true, null, [1]]}, e: {min: 0, max: 1}}}
"""
DAMAGE = [
    *"\n\t\r\\{}[]:,-#&*!|>'\"%@`?~$()=<.01é²\x85\0",
    *["", " ", "null", "true", "[]", "{}", "''", "*a", "-1", "1e999", "1e-320", "1e150", "9" * 400, ".nan", "0x1F"],
    *['"\\ud800"', '"\\U99999999"', "!!int x", "<<", "\n---\n", "{lr}", "trial.seconds", "grid", "a: b", "x" * 300],
]


def damaged(text, rng):
    tokens = re.findall(r"[\w.]+|\W", text)
    words = [index for index, token in enumerate(tokens) if token[0].isalnum()]
    for _ in range(rng.choice([1, 1, 2, 4])):
        index = rng.choice(words) if rng.random() < 0.7 else rng.randrange(len(tokens))
        tokens[index] = rng.choice(DAMAGE) if rng.random() < 0.6 else tokens[rng.choice(words)]
    return "".join(tokens)


def loads(text, folder):
    try:
        config = build_config(parse_document(text, "damaged.yaml"), folder / "damaged.yaml")
    except InputError as error:
        assert str(error).startswith("damaged.yaml")
        return False
    assert config.space.contains(config.space.complete({}))
    return True


def converts(text, folder):
    (folder / "sweep.yaml").write_text(text, encoding="utf-8")
    try:
        converted, _ = convert_sweep(folder / "sweep.yaml", folder / "search.yaml")
    except InputError as error:
        assert "sweep.yaml" in str(error)
        return False
    assert loads(converted, folder)
    return True


def test_damaged_configs(tmp_path):
    rng = random.Random(0)
    assert loads(CONFIG, tmp_path)
    assert 20 < sum(loads(damaged(CONFIG, rng), tmp_path) for _ in range(1500)) < 1000


def test_damaged_sweeps(tmp_path):
    rng = random.Random(0)
    assert converts(SWEEP, tmp_path)
    assert 20 < sum(converts(damaged(SWEEP, rng), tmp_path) for _ in range(500)) < 450
