import pytest

from bayesopt_cli.core.errors import InputError
from bayesopt_cli.exchange.added_file import read_points, read_results
from bayesopt_cli.exchange.words import read_point, read_trial

CLEAN = "lr,layers,activation,loss\n0.001,2,relu,1234.5\n0.02,3,gelu,-0.25\n"
OPTUNA = """
    minimize: loss
    metrics: {latency: {}}
    parameters:
      lr: {min: 1e-5, max: 0.1, log: true}
      layers: {type: int, min: 1, max: 4}
      optimizer: [adam, sgd]
      warmup: {type: int, min: 0, max: 10, when: {optimizer: [sgd]}}
      bias: {type: bool}
      norm: [null, batch]
      epochs: 5
"""


def results(lab, text, *columns):
    path = lab.project.folder / "past.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_results(lab.study().problem, path, columns, lab.messages.append)


def test_added_results_cost_no_budget_and_queued_points_run_next(project, lab):
    lab.configure(trials=2)
    project.call("add", "lr=0.01", "layers=2", "activation=relu", "loss=0.4")
    project.call("add", "--queue", "lr=0.003")
    queued, fresh = project.json("ask", "--count", 5)
    assert (queued["id"], queued["parameters"]["lr"], fresh["id"]) == (2, 0.003, 3)
    assert lab.column("trial.origin") == ["added", "queued", "random"]
    assert "Raise `trials` to 3" in project.call("add", "--queue", "lr=0.004").stderr


def test_a_file_again_adds_nothing_but_its_replicates_stay(project, lab):
    project.write("past.csv", CLEAN + "0.02,3,gelu,-0.25\n")
    assert len(project.json("add", "--file", "past.csv")) == 3
    lab.study().remove([1])
    assert "Added nothing" in project.call("add", "--file", "past.csv").stderr
    project.write("past.csv", CLEAN + "0.02,3,gelu,-0.25\n" * 2)
    assert [trial["id"] for trial in project.json("add", "--file", "past.csv")] == [4]


def test_a_queued_file_again_adds_nothing_even_once_it_has_run(project, lab):
    project.write("plan.csv", "lr,layers,activation\n0.01,,relu\n0.02,3,gelu\n")
    assert len(project.json("add", "--queue", "--file", "plan.csv")) == 2
    lab.fill(0.5)
    assert project.json("add", "--queue", "--file", "plan.csv") == []


def test_one_bad_row_adds_none(project, lab):
    project.write("past.csv", CLEAN + "0.03,three,relu,0.1\n")
    assert "past.csv:4: layers is 'three'" in project.call("add", "--file", "past.csv", code=2).stderr
    assert not project.ledger.parent.exists()


def test_column_maps_a_header(project, lab):
    project.write("past.csv", "lr,layers,activation,Loss (%)\n0.01,2,relu,71.5%\n")
    assert "--column 'Loss (%)=loss'" in project.call("add", "--file", "past.csv", code=2).stderr
    [trial] = project.json("add", "--file", "past.csv", "--column", "Loss (%)=loss")
    assert trial["metrics"] == {"loss": 71.5}


def test_another_ledger(project, lab):
    lab.fill(0.5, None, 0.3, None, 0.2)
    lab.study().remove([3])
    project.call("tell", 4, "--failed=-x")
    before = lab.study().trials()
    added = project.json("add", "--file", project.ledger, "--dir", "new")
    assert [(t["status"], t["metrics"], t["seed"], t["note"]) for t in added] == [
        (t.status, t.metrics, t.seed, t.note) for t in (before[0], before[3], before[4])
    ]
    assert project.json("add", "--file", project.ledger) == []


def test_an_export_from_optuna(project, lab):
    project.config(OPTUNA)
    done = project.call("add", "--file", lab.data / "optuna.csv")
    assert "1 running" in done.stderr
    assert lab.column("trial.status") == ["ok", "ok", "failed", "ok", "stopped", "ok", "ok"]
    first, *_, adam, _ = lab.study().trials()
    assert list(first.point.values()) == ["0.0015965834028940295", "3", "sgd", "9", "true", "null", "5"]
    assert (first.metrics, first.seconds) == ({"loss": 0.1047897502086821, "latency": 0.03}, 0.004922)
    assert "warmup" not in adam.point


def test_optunas_numbered_objectives_are_not_guessed(lab):
    lab.configure(minimize="cost", maximize="gain", parameters={"x": {"min": 0.0, "max": 1.0}})
    text = (lab.data / "optuna_two_objectives.csv").read_text()
    with pytest.raises(InputError, match="values_0"):
        results(lab, text)
    first = results(lab, text, "values_0=gain", "values_1=cost")[0]
    assert first.metrics == {"gain": 0.417022004702574, "cost": 0.17390735240615365}
    assert results(lab, text.replace("values_0", "values_gain").replace("values_1", "values_cost"))[0] == first


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").rstrip(),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
        CLEAN.replace("1234.5", '"1,234.5"').replace("-", "\u2212"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n\n,,,\n"),
        "Results of May, by hand\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Loss,who, Activation ,LR,layers\n1234.5,me,ReLU,1E-03,2.0\n-0.25,,gelu,.02,3\n",
        CLEAN.replace("0.02", "lr,layers,activation,loss\n0.02"),
    ],
)
def test_files_as_people_save_them(lab, text):
    rows = results(lab, text)
    assert rows == results(lab, CLEAN)
    assert [row.metrics["loss"] for row in rows] == [1234.5, -0.25]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "is empty"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.replace("layers", "depth"), "no column for 'layers'"),
        (CLEAN.replace("loss", "loss,loss"), "two columns"),
        (CLEAN.replace("1234.5", '"1,234"'), "could mean 1234"),
        (CLEAN.replace(",", ";").replace(".", ",").replace("1234,5", "1.234"), "could mean 1234"),
        (CLEAN.replace("1234.5", "1234,5"), "has 5 cells"),
        (CLEAN.replace("2,relu", "relu"), "has 3 cells"),
        (CLEAN.replace("1234.5", ""), "--queue"),
        (CLEAN.replace(",2,", ",2.5,"), "whole number"),
        (CLEAN.replace(",2,", ",,"), "without a value"),
        (CLEAN.replace("relu", "rleu"), "relu, tanh, gelu"),
        (CLEAN.replace("relu", '"relu'), "never closed"),
    ],
)
def test_files_that_are_refused(lab, text, complaint):
    with pytest.raises(InputError, match=complaint):
        results(lab, text)


@pytest.mark.parametrize(
    ("words", "queue", "complaint"),
    [
        ("lr=0.01 layers=2 loss=1", False, "No value for activation"),
        ("lr=0.01 layers=2 activation=relu", False, "No value for loss"),
        ("lr=5", True, "0.00001 to 0.1"),
        ("activation=rleu", True, "Did you mean 'relu'"),
        ("lr=0.01 loss=1", True, "without a result"),
        ("lr 0.01", True, "NAME=VALUE"),
        ("layers=4", True, "layers < 4"),
    ],
)
def test_words_that_are_refused(lab, words, queue, complaint):
    lab.configure(constraints=["layers < 4"])
    with pytest.raises(InputError, match=complaint):
        read_trial(lab.study().problem, words.split(), queue)


def test_points_may_be_partial_and_outside_their_range(project, lab):
    config = lab.study().problem
    assert read_point(config, ["lr=5e-1"]) == {"lr": "0.5"}
    path = project.write("points.csv", "lr\n0.5\n1e-3\n")
    assert read_points(config, path) == [{"lr": "0.5"}, {"lr": "0.001"}]


def test_a_corrected_row_is_not_imported_again(project, lab):
    project.write("past.csv", "lr,layers,activation,loss\n0.01,1,relu,0.5\n0.02,2,tanh,0.4\n")
    project.call("add", "--file", "past.csv")
    project.call("tell", 1, 0.55, "--replace")
    lab.edit(2, {"layers": "3"})
    assert "Added nothing" in project.call("add", "--file", "past.csv").stderr


def test_results_typed_into_a_plan_answer_the_asked_trials(project, lab):
    header, first, second, third = project.call("ask", "--count", 3, "--format", "csv").stdout.splitlines()
    typed = [first.replace(",,", ",0.5,", 1), second, third.replace(",,", ",nan,", 1)]
    project.write("plan.csv", "\n".join([header, *typed]))
    project.call("add", "--file", "plan.csv")
    project.call("tell", 1, 0.55, "--replace")
    project.call("add", "--file", "plan.csv")
    assert lab.column("trial.status") == ["ok", "asked", "failed"]
    project.call("add", *(f"{name}={value}" for name, value in lab.study().trials()[1].point.items()), "loss=0.4")
    assert lab.column("loss") == ["0.55", "0.4", ""]
    assert lab.column("trial.origin") == ["random"] * 3


@pytest.mark.parametrize(
    "cells", [("950 ms", "1.2"), ("1.2", "950ms"), ("71.5%", "0.72"), ("1 s", "1 GB"), ("9 mg", "1 g")]
)
def test_a_column_that_mixes_units_is_refused(lab, cells):
    with pytest.raises(InputError, match=rf"past.csv:3: loss is '{cells[1]}'.*'{cells[0]}'"):
        results(lab, CLEAN.replace("1234.5", cells[0]).replace("-0.25", cells[1]))


@pytest.mark.parametrize(("cell", "value"), [("1.2 s", 1.2), ("0", 0), ("nan", None)])
def test_one_that_can_be_converted_is(lab, cell, value):
    rows = results(lab, CLEAN.replace("1234.5", "950 ms").replace("-0.25", cell))
    assert [row.value("loss") for row in rows] == [0.95, value]


@pytest.mark.parametrize("name", ["optuna_constraints.csv", "optuna_named_constraints.csv"])
@pytest.mark.parametrize("x", [{"min": 0.0, "max": 0.7, "step": 0.1}, [0.1, 0.3, 0.7]])
def test_optunas_rounding_errors_and_constraints(project, lab, name, x):
    lab.configure(parameters={"x": x})
    project.call("add", "--file", lab.data / name)
    assert lab.column("x") == ["0.1", "0.3", "0.7"]
    assert (lab.column("trial.status"), lab.column("loss")[0]) == (["failed", "ok", "ok"], "0.1")
    assert project.json("best")[0]["id"] == 2


def test_a_row_that_the_configs_own_constraint_rules_out_stays_ok(lab):
    lab.configure(parameters={"x": {"min": 0.0, "max": 1.0}}, metrics=["c"], constraints=["c <= 0"])
    assert [row.status for row in results(lab, (lab.data / "optuna_constraints.csv").read_text())] == ["ok"] * 3


def test_accents_in_either_unicode_form(lab):
    lab.configure(parameters={"size": ["gr\u00f6\u00dfer", "kleiner"]})
    assert results(lab, "size,loss\ngro\u0308\u00dfer,1\n")[0].point == {"size": "gr\u00f6\u00dfer"}


def test_a_zero_with_a_huge_exponent(lab):
    assert read_point(lab.study().problem, ["layers=0e" + "9" * 30]) == {"layers": "0"}
