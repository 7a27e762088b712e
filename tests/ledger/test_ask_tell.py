import pytest

from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.trial import Status
from bayesopt_cli.exchange.words import read_result, result_words


def test_asks_give_new_points_and_tells_record_them(project, lab):
    first, second = project.json("ask", "--count", 2)
    [third] = project.json("ask")
    assert [first["id"], second["id"], third["id"]] == [1, 2, 3]
    assert len({trial["parameters"]["lr"] for trial in (first, second, third)}) == 3
    assert len({trial["seed"] for trial in (first, second, third)}) == 3

    assert project.call("tell", 1, "-7.5e-05", "--sem", "0.01").stdout == ""
    project.call("tell", 2, "--failed", "=out of memory")
    [told] = project.json("tell", 3, "nan")
    assert told["status"] == "failed"
    assert lab.column("loss") == ["-0.000075", "", ""]
    assert lab.column("loss.sem") == ["0.01", "", ""]
    assert lab.column("trial.note")[1] == "'=out of memory"


def test_a_different_result_needs_replace(project, lab):
    lab.fill(0.5)
    before = lab.files()
    project.call("tell", 1, "loss=0.50")
    assert "--replace" in project.call("tell", 1, 0.4, code=2).stderr
    assert lab.files() == before
    project.call("tell", 1, 0.4, "--replace")
    assert lab.column("loss") == ["0.4"]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [(["tell", 1, 0.5], "lacks trial 1"), (["remove", 4], "lacks trial 4"), (["tell", 1, 1, "--replase"], "--replace")],
)
def test_bad_usage_creates_nothing(project, lab, words, complaint):
    assert complaint in project.call(*words, code=2).stderr
    assert not project.ledger.parent.exists()


def test_the_budget_shortens_a_batch_and_pending_gives_it_again(project, lab):
    lab.configure(trials=3)
    lab.fill(0.5)
    assert [trial["id"] for trial in project.json("ask", "--count", 5)] == [2, 3]
    assert "--pending" in project.call("ask", code=3).stderr
    assert project.call("ask", "--pending", "--format", "{trial.id}").stdout == "2\n"
    project.call("remove", 2)
    assert project.call("ask", "--pending", "--count", 3, "--format", "{trial.id}").stdout == "3\n4\n"


def test_only_a_written_budget_limits_ask(lab):
    assert len(lab.study().ask(60)) == 60
    assert lab.study().ask(1, Status.RUNNING) == []


@pytest.mark.parametrize(
    ("keys", "reason"),
    [({"target": 0.3}, "target"), ({"patience": 2}, "patience"), ({"parameters": {"x": [1, 2, 3]}}, "every point")],
)
def test_ask_ends_with_3(project, lab, keys, reason):
    lab.configure(**keys)
    lab.fill(*([0.5, 0.4, 0.3] if reason == "target" else [0.3, 0.4, 0.3]))
    done = project.call("ask", code=3)
    assert reason in done.stderr
    assert done.stdout == ""


def test_the_default_format_says_how_to_answer(project, lab):
    done = project.call("ask", "--dir", "else where")
    assert "activation" in done.stdout
    assert "bayesopt tell search.yaml 1 loss=VALUE --dir 'else where'" in done.stderr


def test_a_removed_trial_keeps_its_id_and_can_come_back(project, lab):
    lab.fill(0.5, 0.4)
    project.call("remove", 2, 9, code=2)
    assert lab.column("trial.status") == ["ok", "ok"]
    project.call("remove", 2)
    assert lab.fill(None)[-1].id == 3
    assert "was removed" in project.call("tell", 2, 0.4, code=2).stderr
    project.call("tell", 2, 0.4, "--replace")
    assert lab.study().trials()[1].status == Status.OK


@pytest.mark.parametrize("value", ["950 ± 12 ms", "950ms+-12", "0,95 s ± 0,012 s"])
def test_one_grammar_for_tell_add_and_the_ledger(project, lab, value):
    lab.fill(None, None)
    lab.edit(2, {"loss": value})
    project.call("tell", 1, value)
    project.call("add", "lr=0.01", "layers=2", "activation=relu", f"loss={value}")
    assert (lab.column("loss"), lab.column("loss.sem")) == (["0.95"] * 3, ["0.012"] * 3)


SEVERAL = {"minimize": ["loss", "trial.seconds"], "metrics": {"size": {}}, "constraints": ["size <= 1GB"]}


def test_several_metrics_with_units_and_errors(lab):
    lab.configure(**SEVERAL)
    config = lab.study().problem
    result = read_result(config, ["LOSS=71.5% ± 0.5%", "trial.seconds=1m2.5s", "size=2MiB", "size.sem=1kB"])
    assert result[:4] == (Status.OK, {"loss": 71.5, "size": 2**21}, {"loss": 0.5, "size": 1000}, 62.5)
    assert read_result(config, result_words(result))[:5] == result[:5]


@pytest.mark.parametrize(
    ("keys", "words", "complaint"),
    [
        ({}, [], "No value for loss"),
        ({}, ["1", "2"], "given twice"),
        ({}, ["1,234"], "could mean 1234"),
        ({}, ["1.2k"], "is not a number"),
        ({}, ["los=1"], "Did you mean 'loss'"),
        ({}, ["1", "loss.sem=-1"], "negative"),
        ({}, ["950ms+-12MB"], "is not a number"),
        ({}, ["950ms", "loss.sem=12"], "needs a unit"),
        ({"target": 20}, ["18ms"], "its target needs one"),
        (SEVERAL, ["0.3"], "name each value"),
        (SEVERAL, ["loss=0.3", "trial.seconds=2"], "No value for size"),
    ],
)
def test_results_that_are_refused(lab, keys, words, complaint):
    lab.configure(**keys)
    with pytest.raises(InputError, match=complaint):
        read_result(lab.study().problem, words)
