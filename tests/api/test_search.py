import enum
import math
import pickle
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bayesopt_cli import BayesoptError, Search
from bayesopt_cli.config.load import load_config
from bayesopt_cli.study import open_study

ROOT = Path(__file__).parents[2]
UNIT = {"min": 0.0, "max": 1.0}
CONFIG = {"minimize": "loss", "trials": 8, "parameters": {"x": UNIT, "kind": ["a", "b"]}}


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def loss(x, kind):
    return (x - 0.3) ** 2 + (kind == "b")


def statuses(search):
    return [row["trial.status"] for row in search.trials()]


def python(project, code, **options):
    return subprocess.Popen([sys.executable, "-c", code], cwd=project.folder, text=True, **options)


def test_the_examples_of_the_docs_run():
    names = {}
    for page in ("docs/python.md", "README.md"):
        for block in re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE):
            exec(block.replace("train(**", "train(**{'layers': 1} | "), names)
    assert names["search"].best().metrics["loss"] == pytest.approx(0.1, abs=1e-3)
    assert names["best"].parameters["layers"] == 4


def test_memory_proposes_what_the_command_does_and_writes_nothing(project, capfd):
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    search = Search(CONFIG)
    assert search.best() is None
    for trial in search:
        search.tell(trial, trial.parameters["x"])
    assert search.ask() is None
    assert list(project.folder.iterdir()) == []
    assert capfd.readouterr() == ("", "")
    assert handlers == [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]

    project.config(**CONFIG, command="echo {kind}; echo loss: {x}")
    [best] = project.json("run")
    assert [(t["parameters"]["x"], t["seed"]) for t in project.json("trials")] == [
        (row["x"], row["trial.seed"]) for row in search.trials()
    ]
    assert vars(search.best()).items() <= best.items()


def test_importing_and_reading_need_no_numpy():
    code = f"import sys, bayesopt_cli; bayesopt_cli.Search({CONFIG}).best(); sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_commands_share_its_ledger(project):
    search = Search(project.config(**CONFIG))
    first, [second] = search.ask(), project.json("ask")
    project.call("tell", first.id, 0.5)
    search.tell(second["id"], 0.25)
    assert search.best().id == project.json("best")[0]["id"] == 2
    assert Search(CONFIG | {"dir": "search.bayesopt"}).trials() == search.trials()


class Colour(enum.Enum):
    RED = 1


def test_choices_come_back_as_they_were_given():
    choices = [None, True, 1, 1.5, "1e3", "007", "", "null?", " x", math.inf, (64, 64), Colour.RED, int, 2**70]
    search = Search({"minimize": "y", "method": "grid", "dir": "out", "parameters": {"c": choices}})
    seen = [trial.parameters["c"] for trial in search]
    assert [(type(each), each) for each in seen] == [(type(each), each) for each in choices]
    assert search.add({"c": (64, 64)}, 1.0) == [11]
    assert search.best().parameters == {"c": (64, 64)}


def test_numpy_values_count_as_numbers():
    n = {"type": "int", "min": np.int64(1), "max": np.int32(4)}
    parameters = {"n": n, "x": {"min": np.float32(0.5), "max": np.float64(2), "log": np.True_}, "c": np.arange(3)}
    search = Search({"minimize": "y", "trials": np.int64(3), "parameters": parameters})
    for trial in search:
        assert [type(value) for value in trial.parameters.values()] == [int, float, int]
        search.tell(np.int64(trial.id), [np.float32(0.5), np.array(0.25), np.int8(1)][trial.id - 1])
    search.add(n=np.int64(2), x=np.float64(1), c=np.int64(0), y=np.float16(2))
    assert [row["y"] for row in search.trials()] == [0.5, 0.25, 1, 2]


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda _: Search(CONFIG | {"trails": 3}), "Did you mean 'trials'"),
        (lambda _: Search(CONFIG | {"trials": math.nan}), "trials must be a whole number"),
        (lambda _: Search(CONFIG | {"parameters": {"x": {"min": 0, "max": 1}}}), "Add type: int or type: float"),
        (lambda _: Search(CONFIG | {"parameters": {"x": [object(), 1]}}), "no lasting name"),
        (lambda _: Search("missing.yaml"), "does not exist"),
        (lambda _: Search(None), "no parameters"),
        (lambda search: search.tell(9, 1.0), "lacks trial 9"),
        (lambda search: search.tell(None, 1.0), "neither a trial"),
        (lambda search: search.tell(1, None), "Give a number"),
        (lambda search: search.tell(1, [1, 2]), "Give a number"),
        (lambda search: search.tell(1, 1j), "not a number"),
        (lambda search: search.tell(1, "fine"), "'fine'"),
        (lambda search: search.tell(1, {"los": 1}), "Did you mean 'loss'"),
        (lambda search: search.tell(1, 1) or search.tell(1, 2), "already has a result"),
        (lambda search: search.add(x=0.5, kind="c", loss=1), "kind is 'c'"),
        (lambda search: search.add(5), "neither a dict"),
        (lambda search: search.predict(x=0.5), "No trial has a result"),
        (lambda search: search.report(), "Give a path"),
        (lambda search: search.ask().report("x"), "not a number"),
    ],
)
def test_bad_input_raises_one_exception(call, complaint):
    search = Search(CONFIG)
    search.ask()
    with pytest.raises(BayesoptError, match=complaint):
        call(search)


def test_failures_and_several_objectives():
    search = Search(CONFIG | {"maximize": "speed"})
    results = [math.nan, 1.0], {"loss": 1, "speed": 1}, (2, 3), {"loss": 2, "speed": 2, "loss.sem": 0.1}
    for result in results:
        search.tell(search.ask(), result)
    search.tell(pickle.loads(pickle.dumps(search.ask())), failed="out of memory")
    frame = pd.DataFrame(search.trials())
    assert list(frame["trial.status"]) == ["failed", "ok", "ok", "ok", "failed"]
    assert (frame["loss.sem"].sum(), frame["trial.note"][4]) == (0.1, "out of memory")
    assert [each.metrics for each in search.front()] == [{"loss": 1, "speed": 1}, {"loss": 2, "speed": 3}]
    with pytest.raises(BayesoptError, match="front"):
        search.best()


def test_insight_is_that_of_the_commands(project):
    search = Search(project.config(**CONFIG))
    frame = pd.DataFrame({"x": np.linspace(0, 1, 12), "kind": ["a", "b"] * 6})
    frame["loss"] = loss(frame["x"], frame["kind"])
    assert search.add(frame) == list(range(1, 13))
    frame.rename(columns={"loss": "Error"}).to_csv("past.csv")
    assert search.add(file="past.csv", columns={"Error": "loss"}) == []
    assert [search.predict(x=0.25)] == search.predict([{"x": 0.25}]) == project.json("predict", "x=0.25")
    assert [search.explain()] == project.json("explain")
    assert search.best(predicted=True).id == project.json("best", "--predicted")[0]["id"]
    assert "<html" in search.report().read_text()
    search.add(x=0.125, queue=True)
    assert search.ask().parameters["x"] == 0.125


def test_optimize_goes_on_after_an_exception_and_shows_progress(capsys):
    def function(x, kind):
        return {"loss": x, "other": "ignored"} if kind == "a" else 1 / 0

    search = Search(CONFIG)
    assert search.optimize(function, progress=True).parameters["kind"] == "a"
    assert {row["trial.note"] for row in search.trials()} == {"", "ZeroDivisionError: division by zero"}
    assert all(row["trial.seconds"] >= 0 for row in search.trials())
    assert "8/8" in capsys.readouterr().err


@pytest.mark.parametrize("max_failures", [3, 20])
def test_a_broken_function_costs_no_budget(max_failures):
    search = Search(CONFIG | {"max_failures": max_failures})
    with pytest.raises(BayesoptError) as raised:
        search.optimize(lambda: None)
    assert isinstance(raised.value.__cause__, TypeError)
    search.optimize(loss)
    assert statuses(search) == ["ok"] * 8


def test_ctrl_c_leaves_optimize_resumable():
    seen = []

    def function(**values):
        seen.append(values)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return loss(**values)

    search = Search(CONFIG)
    with pytest.raises(KeyboardInterrupt):
        search.optimize(function)
    search.optimize(function)
    assert seen[2] == seen[3]
    assert statuses(search) == ["ok"] * 8


@pytest.mark.parametrize("loop", ["search.optimize(wait)", "[wait() for trial in search]"])
def test_the_trial_of_a_killed_loop_is_run_again_but_not_before(project, loop):
    search = Search(project.config(**CONFIG, command="echo {kind}; echo loss: {x}"))
    code = f"import bayesopt_cli; search = bayesopt_cli.Search('search.yaml'); wait = lambda **_: input('\\n'); {loop}"
    with python(project, code, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        project.call("run", "--trials", 3)
        assert statuses(search)[0] in ("running", "asked")
        process.kill()
    assert statuses(search) == ["interrupted", "ok", "ok"]
    assert search.ask().id == 1
    assert [trial["status"] for trial in project.json("trials")] == ["asked", "ok", "ok"]


@pytest.mark.parametrize("where", ["memory", "one ledger", "a ledger each"])
def test_threads_lose_and_double_nothing(where):
    config = CONFIG | {"trials": 40} | ({} if where == "memory" else {"dir": "out"})
    shared, barrier = Search(config), threading.Barrier(4)

    def work(_):
        search = Search(config) if where == "a ledger each" else shared
        barrier.wait()
        for trial in search:
            search.tell(trial, loss(**trial.parameters))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert [row["loss"] for row in shared.trials()] == [loss(row["x"], row["kind"]) for row in shared.trials()]
    assert len({(row["x"], row["kind"]) for row in shared.trials()}) == len(shared.trials()) == 40


def test_processes_share_a_folder(project):
    search = Search(project.config(**CONFIG | {"trials": 60, "method": "random"}))
    code = "import bayesopt_cli; bayesopt_cli.Search('search.yaml').optimize(lambda x, kind: x)"
    assert [process.wait() for process in [python(project, code) for _ in range(3)]] == [0] * 3
    assert [(row["trial.status"], row["loss"]) for row in search.trials()] == [("ok", r["x"]) for r in search.trials()]
    assert len(search.trials()) == 60


def test_a_second_search_does_not_release_the_first_ones_lock(project):
    path = project.config(**CONFIG, command="echo {kind}; echo loss: {x}")
    first = open_study(load_config(path), print)
    with first.hold():
        first.ask(status="running")
        second = Search(path)
        second.tell(second.ask(), 1.0)
        assert statuses(second) == ["running", "ok"]
        with pytest.raises(BayesoptError, match="Another"), open_study(load_config(path), print).hold():
            pass
        del second
        assert "Another" in project.call("run", code=1).stderr
