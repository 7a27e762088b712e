import random

import pytest

from bayesopt_cli.config.expressions import parse_constraints

VALUES = {"a": 2.0, "b": 3.0, "a-b": 10.0, "model.lr": 0.5, "val/loss": 4.0, "Yield (%)": 80.0, "2q": 7.0}
SPACE = """
parameters: {batch-size: [1, 2], cache: [64MB, 1GB], opt: [adam, sgd], m: [1, 2], x: {min: 0.0, max: 1.0}}
minimize: val/loss
metrics: {latency: {}}
constraints:
"""


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a + b * 2", 8),
        ("-a ** 2 + 2 ** -1", -3.5),
        ("a ** b ** 2", 512),
        ("7 // a % b", 0),
        ("a-b", 10),
        ("a - b", -1),
        ("b-a", 1),
        ("val/loss/model.lr", 8),
        ("(Yield (%) + 2q)", 87),
        ("a * 20ms + 1m30s", 90.04),
        ("a * 1.5 GB + 1KiB", 3_000_001_024),
        ("a * 1e3 + 5%", 2005),
    ],
)
def test_arithmetic(text, value):
    (constraint,) = parse_constraints(f"{text} <= 0", VALUES)
    assert constraint.excess(VALUES) == pytest.approx(value)


def test_precedence_is_pythons():
    rng = random.Random(0)

    def expression(depth):
        if depth == 0:
            return rng.choice(["a", "b", "1.5", "-a"])
        text = f"{expression(depth - 1)} {rng.choice('+-*')} {expression(rng.randrange(depth))}"
        return rng.choice([text, f"({text})", f"{text} / b ** 2"])

    for _ in range(200):
        text = f"a + {expression(4)}"
        (constraint,) = parse_constraints(f"{text} <= 0", ["a", "b"])
        assert constraint.excess(VALUES) == pytest.approx(eval(text, {"a": 2.0, "b": 3.0}))


def test_chains_are_split_and_sorted_by_what_they_name(load):
    config = load(SPACE + "- 1 <= batch-size + m < 4\n- latency <= 20ms\n- trial.seconds < 5 * m")
    assert [(c.comparison, c.names) for c in config.parameter_constraints] == [
        ("<=", {"batch-size", "m"}),
        ("<", {"batch-size", "m"}),
    ]
    assert [(c.names, c.units) for c in config.metric_constraints] == [
        ({"latency"}, {"seconds"}),
        ({"trial.seconds", "m"}, set()),
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("batch-sise < 2", "Did you mean 'batch-size'"),
        ("batch_size < 2", "Did you mean 'batch-size'"),
        ("val/los < 2", "Did you mean 'val/loss'"),
        ("x*latncy < 2", "Did you mean 'latency'"),
        ("rss < 2", "add it under 'metrics'"),
        ("latency == 2", "cannot be modelled"),
        ("val/loss != 2", "cannot be modelled"),
        ("x + m == 2", "x is continuous"),
        ("opt < 2", "'adam', which is not a number"),
        ("opt == adam", "use 'when'"),
        ("cache <= 512", "needs a unit"),
        ("x < 2m", "a unit or a name"),
        ("x < 4k", "not a number"),
        ("x ^ 2 < 1", "Write **"),
        ("x = 1", "Write =="),
        ("x < 1 and m < 2", "an item of a list"),
        ("__import__('os') < 1", "is not allowed"),
        ("x + m", "compares nothing"),
        ("1 < 2", "must name"),
        ("(x < 1", "not closed"),
        ("x m < 1", "out of place"),
        ("x <", "missing at its end"),
    ],
)
def test_refusals(refusal, text, words):
    message = refusal(f"{SPACE}- {text}")
    assert "line 5: " in message
    assert words in message
