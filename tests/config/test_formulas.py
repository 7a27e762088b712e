"""Arithmetic is not taken for text, and text is not taken for arithmetic."""

import pytest

SHARES = "parameters:\n  a: {min: 0.0, max: 1.0}\n  b: {min: 0.0, max: 1.0}\n  batch-size: [1, 2]\n"


@pytest.mark.parametrize(
    "text",
    ["1 - a - b", "1-a-b", "2*a", "'1 - a - b'", "sqrt(a)", "max(a, b) + 1", "batch-size // 2", "=1-a", "1 - a - bb"],
)
def test_a_computed_parameter_is_refused(refusal, text):
    message = refusal(f"{SHARES}  c: {text}")
    assert [words for words in ("line 5", "c: {formula: ", "not supported yet") if words not in message] == []


@pytest.mark.parametrize(
    "text", ["a", "-a", "--b", "data/a/train", "'a/b'", "2027-01-02", "1/2", "a-large", "{value: 1 - a - b}", "a b"]
)
def test_a_constant_that_only_resembles_one(load, text):
    assert load(f"{SHARES}  c: {text}").space.parameters["c"].size == 1


@pytest.mark.parametrize(
    "text",
    [
        "abs(ph - 7.2)",
        "(ph - 7.2)**2",
        "ph - 7.2",
        "a-0.5",
        "a/b",
        "loss + 0.1*size",
        "loss+size",
        "1 - accuracy",
        "1/speed",
        "-accuracy",
        "gain - cost",
        "log(loss)",
        "max(p50, p99)",
    ],
)
def test_a_computed_objective_is_refused(refusal, load, text):
    message = refusal(f"{SHARES}minimize: '{text}'")
    assert [words for words in ("line 5", "{formula: ", "not supported yet") if words not in message] == []
    assert load(f"{SHARES}minimize: '{text}'\nmetrics: ['{text}']").objectives == (text,)


@pytest.mark.parametrize(
    "name",
    [
        "Yield (%)",
        "val/loss",
        "top-1",
        "test-rmse-mean",
        "Rate (MB / s)",
        "tokens / s",
        "metrics/mAP50-95(B)",
        "mAP@0.5",
        "p(95)",
        "max(rss)",
        "R^2",
        "C++ time",
        "Test - Accuracy",
        "Rate (1/s)",
        "Elapsed (wall clock) time",
    ],
)
def test_a_name_that_only_resembles_one(load, name):
    assert load(f"{SHARES}minimize: {name}").objectives == (name,)


def test_the_formula_key_says_that_it_is_not_there_yet(refusal):
    assert "not supported yet" in refusal(SHARES + "  c: {formula: 1 - a - b}")
