import math
import signal
import time

import pytest

from bayesopt_cli import BayesoptError, Search

UNIT = {"min": 0.0, "max": 1.0}
EPOCHS = {"type": "int", "min": 3, "max": 81, "fidelity": True}

# It trains only the epochs that its checkpoint lacks, and fails if another trial is in there.
TRAIN = """
mkdir "$3/busy" || exit 1
echo "trained: $(($2 - $(cat "$3/epochs" 2>/dev/null || echo 0)))"
if [ -e hold ] && [ $2 = 81 ]; then rmdir "$3/busy"; touch held; sleep 600; fi
echo $2 > "$3/epochs"
awk -v x=$1 -v e=$2 'BEGIN { print "y:", (x - 0.8) ^ 2 + 1 / e }'
rmdir "$3/busy"
"""


def search_of(dims=4, fidelity=EPOCHS, **keys):
    parameters = dict.fromkeys("abcdef"[:dims], UNIT) | {"epochs": fidelity}
    return Search({"minimize": "y", "trials": 12, "parameters": parameters} | keys)


def distance(epochs=None, **values):
    return sum((value - 0.8) ** 2 for value in values.values())


def run(search, function):
    for trial in search:
        search.tell(trial, function(**trial.parameters))
    return search.trials()


def work(rows, top=81):
    return sum(row["epochs"] for row in rows) / top


def checkpointed(project, **keys):
    project.write("train.sh", TRAIN)
    keys = {"command": "sh train.sh {x} {epochs} {trial.checkpoint}", "minimize": "y", "metrics": ["trained"]} | keys
    project.config(parameters={"x": UNIT, "epochs": EPOCHS}, trials=4, **keys)


def test_promotions_resume_their_checkpoint_and_cost_the_difference(project):
    checkpointed(project, workers=3)
    project.call("run")
    trials = project.json("trials")
    assert {trial["status"] for trial in trials} == {"ok"}
    promoted = [trial for trial in trials if trial["from"]]
    for trial in promoted:
        first = trials[trial["from"] - 1]
        assert (trial["parameters"], trial["seed"]) == (first["parameters"] | {"epochs": 81}, first["seed"])
        assert trial["metrics"]["trained"] == 72
    assert promoted and 3 * 81 < sum(trial["metrics"]["trained"] for trial in trials) <= 4 * 81
    assert {row["trial.origin"] for row in project.rows() if row["trial.from"]} == {"promoted"}
    assert project.json("best")[0]["parameters"]["epochs"] == 81


def test_a_search_killed_in_a_promotion_resumes_as_if_unbroken(project):
    checkpointed(project)
    project.call("run", "--dir", "unbroken")
    project.write("hold", "")
    killed, deadline = project.start("run"), time.monotonic() + 120
    while not (project.folder / "held").exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert "Now finishing trial" in project.call("status").stdout
    assert "no trial has a result at epochs = 81" in project.call("best", code=1).stderr
    killed.send_signal(signal.SIGKILL)
    killed.wait()
    (project.folder / "hold").unlink()
    project.call("run")
    layout = "--format", "{x} {epochs} {trial.from} {trained} {y}"
    assert project.call("trials", *layout).stdout == project.call("trials", *layout, "--dir", "unbroken").stdout

    assert "both at epochs = 9 and in full" in " ".join(project.call("explain").stdout.split())
    assert project.json("predict", "x=0.5")[0]["parameters"] == {"x": 0.5, "epochs": 81}
    assert "whole trials" in project.call("predict", "epochs=9", code=2).stderr
    project.call("report")


def test_it_finds_more_for_the_same_work_and_has_a_whole_result_early():
    gains = []
    for seed in range(3):
        screened, whole = search_of(seed=seed), search_of(fidelity=81, seed=seed)
        rows, _ = (run(each, lambda **x: distance(**x) + 1 / x["epochs"]) for each in (screened, whole))
        assert 11 < work(rows) <= 12
        assert work(rows[: [row["epochs"] for row in rows].index(81) + 1]) < 4
        gains.append(distance(**screened.best().parameters) / distance(**whole.best().parameters))
    assert sorted(gains)[1] < 0.5


def test_a_level_that_misleads_is_left():
    search = search_of(2, trials=40)
    rows = run(search, lambda a, b, epochs: (a - (0.9 if epochs == 81 else 0.1)) ** 2 + (b - 0.5) ** 2)
    assert search.best().metrics["y"] < 1e-4
    assert work([row for row in rows if row["epochs"] < 81]) < 2
    assert "gone over to whole trials" in str(search.explain()["advice"])


@pytest.mark.parametrize(("start_up", "screens"), [(0, True), (1 / 3, True), (0.9, False)])
def test_starting_the_script_is_paid_for(start_up, screens):
    def function(**x):
        return {"y": distance(**x), "trial.seconds": 60 * (start_up + (1 - start_up) * x["epochs"] / 81)}

    rows = run(search_of(trials=30 if screens else 40), function)
    assert sum(row["trial.seconds"] for row in rows) <= 60 * (30 if screens else 40) + 1e-6
    assert (sum(row["epochs"] < 81 for row in rows) >= 24) == screens


def test_the_leaders_are_finished_in_time(monkeypatch):
    clock = [0.0]

    def function(**x):
        clock[0] += x["epochs"]
        return distance(**x)

    for name in ("monotonic", "perf_counter"):
        monkeypatch.setattr(time, name, lambda: clock[0])
    search = search_of(6, trials=1000, max_time=3 * 81)
    assert search.optimize(function).parameters["epochs"] == 81
    assert [row["epochs"] for row in search.trials()][-1] == 81


@pytest.mark.parametrize("trials", [1, 2, 3])
@pytest.mark.parametrize("method", ["bayes", "random"])
def test_a_small_budget_has_a_whole_result_and_can_be_raised(tmp_path, trials, method):
    keys = {"fidelity": {"values": [0.05, 0.2, 1.0], "fidelity": True}, "dir": tmp_path / "out", "method": method}
    for budget in (trials, trials + 3):
        search = search_of(2, trials=budget, **keys)
        assert budget - 1 < work(run(search, distance), 1.0) <= budget + 1e-9
        assert search.best().parameters["epochs"] == 1.0


def test_a_constraint_is_judged_at_the_top():
    def function(a, b, epochs):
        return {"y": -a - b, "size": (a + 2 * b) * (1 + epochs / 81), "accuracy": epochs / 81}

    search = search_of(2, metrics=["size", "accuracy"], constraints=["size <= 3", "accuracy >= 0.9"], trials=10)
    run(search, function)
    assert search.best().metrics["size"] <= 3
    assert search.best().metrics["y"] < -1.15


def test_a_front_is_of_whole_trials():
    search = search_of(2, minimize=["y", "z"])
    run(search, lambda a, b, epochs: {"y": a + b + epochs / 81, "z": 1 - math.sqrt(a) + b})
    assert {each.parameters["epochs"] for each in search.front()} == {81}
    assert sum(each.parameters["b"] < 0.05 for each in search.front()) >= 5


def test_a_small_space_is_used_up_and_what_failed_is_not_promoted():
    search = Search({"minimize": "y", "trials": 20, "parameters": {"a": [1, 2, 3, 4], "epochs": EPOCHS}})
    rows = run(search, lambda a, epochs: math.nan if a == 2 else a)
    assert sorted((row["a"], row["epochs"]) for row in rows) == [
        (a, e) for a in (1, 2, 3, 4) for e in (9, 81) if (a, e) != (2, 81)
    ]


def test_an_earlier_search_can_gain_a_fidelity(tmp_path):
    run(search_of(1, fidelity=81, trials=3, dir=tmp_path), distance)
    rows = run(search_of(1, trials=6, dir=tmp_path, patience=2), distance)
    assert [row["epochs"] for row in rows[:5]] == [81, 81, 81, 9, 9]


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"fidelity": {"values": ["small", "large"], "fidelity": True}}, "amounts of work"),
        ({"fidelity": EPOCHS | {"min": 0}}, "amounts of work"),
        ({"fidelity": EPOCHS | {"prior": {"mean": 9, "sd": 1}}}, "Remove 'prior'"),
        ({"fidelity": {"type": "bool", "fidelity": True}}, "does not apply"),
        ({"parameters": {"a": EPOCHS, "b": EPOCHS}}, "only one"),
        ({"parameters": {"a": EPOCHS, "b": UNIT | {"when": {"a": 81}}}}, "cannot depend"),
        ({"early_stop": True}, "Keep one"),
        ({"constraints": ["epochs * a < 5"]}, "no constraint"),
        ({"repeats": 2, "command": "run {trial.args} {trial.checkpoint}"}, "would resume"),
    ],
)
def test_refusals(keys, complaint):
    with pytest.raises(BayesoptError, match=complaint):
        search_of(**keys)
