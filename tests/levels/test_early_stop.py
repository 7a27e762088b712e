import math

import pytest
from execute.processes import configure

from bayesopt_cli import Search

# It goes on past its first steps only in the trials that the ledger says are whole. Nothing flushes its output.
TRAIN = """
import csv, sys, time
trial, x, sign, stream = sys.argv[1], float(sys.argv[2]), int(sys.argv[3]), getattr(sys, sys.argv[4])
[row] = [row for row in csv.DictReader(open("search.bayesopt/ledger.csv")) if row["trial.id"] == trial]
for epoch in range(1, 19):
    print("score:", sign * (x + 1 / epoch / 100), file=stream)
    if row.get("trial.steps") and epoch == 3:
        time.sleep(600)
"""
UNIT = {"min": 0.0, "max": 1.0}


@pytest.mark.parametrize(("sign", "stream", "method"), [(1, "stdout", "grid"), (-1, "stderr", "bayes")])
def test_settings_are_screened_and_the_leader_is_finished(project, sign, stream, method):
    project.write("train.py", TRAIN)
    project.env.pop("PYTHONUNBUFFERED", None)
    keys = {"minimize" if sign == 1 else "maximize": "score", "parameters": {"x": [9, 8, 7, 6, 5, 4]}}
    keys["parameters"]["x"] = {"values": keys["parameters"]["x"], "ordered": True}
    configure(project, f"python -S train.py {{trial.id}} {{x}} {sign} {stream}", early_stop=True, method=method, **keys)
    project.call("run", "--trials", 2)
    for path in project.ledger.parent.glob("*.jsonl"):
        path.unlink()
    said = project.call("run", "--trials", 4).stderr
    *trials, last = project.json("trials")
    assert [(t["status"], t["steps"]) for t in trials] == [("ok", 18)] * 2 + [("stopped", 2)] * 4
    assert all(t["metrics"]["score"] == sign * (t["parameters"]["x"] + 0.005) for t in trials[2:])
    assert (last["status"], last["parameters"]) == ("ok", trials[last["from"] - 1]["parameters"])
    assert project.json("best")[0]["parameters"] == {"x": 4}
    assert "screening at 2 steps" in said and f"finishing trial {last['from']}" in said
    assert project.json("status")[0]["finished"] == "budget"


def train(search, curve):
    """The steps that it took in all."""
    steps = 0
    for trial in search:
        values = []
        for value in curve(**trial.parameters):
            values.append(value)
            if not trial.report(value):
                break
        search.tell(trial, min(values))
        steps += len(values)
    return steps


def search_of(dims=4, **keys):
    parameters = dict.fromkeys("abcdef"[:dims], UNIT)
    return Search({"minimize": "y", "trials": 12, "early_stop": True, "parameters": parameters} | keys)


def distance(**values):
    return sum((value - 0.8) ** 2 for value in values.values())


def test_it_finds_more_for_the_same_steps():
    def curve(**values):
        noise = [0.01 * math.sin(1e4 * values["a"] * step) for step in range(36)]
        return [distance(**values) + 0.2 / step + noise[step - 1] + (step > 30) for step in range(1, 37)]

    gains = []
    for seed in range(3):
        screened, whole = search_of(seed=seed), search_of(seed=seed, early_stop=False)
        assert 11 * 36 < train(screened, curve) <= train(whole, curve) == 12 * 36
        gains.append(distance(**screened.best().parameters) / distance(**whole.best().parameters))
    assert sorted(gains)[1] < 0.5


def test_it_runs_whole_trials_where_slow_starters_win():
    def curve(a, b):
        return [0.1 * a + 0.1 * (b - 0.3) ** 2 + 2 * math.exp(-step * (0.2 + a)) for step in range(1, 37)]

    screened, whole = search_of(2), search_of(2, early_stop=False)
    assert train(screened, curve) == train(whole, curve)
    assert screened.best() == whole.best()
    assert "runs whole trials" in str(screened.explain()["advice"]) or "gone over" in str(screened.explain()["advice"])


def test_curves_may_differ_in_length_or_diverge():
    def curve(a, b):
        return [math.nan] * 9 if b > 0.9 else [distance(a=a, b=b) + 0.01 / step for step in range(1, 2 + int(60 * a))]

    search = search_of(2)
    train(search, curve)
    assert len({row["trial.steps"] for row in search.trials() if row["trial.status"] == "stopped"}) == 1
    assert search.best().metrics["y"] < 0.01


def test_a_generator_is_a_curve_and_a_trial_that_goes_on_is_whole():
    def steps(a):
        yield from ({"y": a + 0.001 / step} for step in range(1, 19))

    search = search_of(1, trials=4)
    search.optimize(steps)
    assert {(row["trial.status"], row["trial.steps"]) for row in search.trials()} == {("ok", 18), ("stopped", 2)}

    search = search_of(1, trials=5)
    for trial in search:
        for step in steps(**trial.parameters):
            trial.report(step["y"])
        search.tell(trial, trial.parameters["a"])
    assert [row["trial.status"] for row in search.trials()] == ["ok"] * 5


def test_ask_hands_out_the_steps_once_a_whole_trial_has_told_its_own(project):
    project.config(minimize="y", early_stop=True, parameters={"a": UNIT})
    for trial_id in (1, 2):
        assert project.json("ask")[0]["steps"] is None
        project.call("tell", trial_id, trial_id, "trial.steps=36")
    assert project.call("ask", "--count", 2, "--format", "{trial.steps}").stdout == "4\n4\n"
    project.call("tell", 3, 0.5, "trial.status=stopped")
    project.call("tell", 4, 0.75)
    assert [(t["status"], t["steps"]) for t in project.json("trials")[2:]] == [("stopped", 4), ("ok", None)]
    assert project.json("best")[0]["id"] == 4
