import pytest

from bayesopt_cli.core import ranking
from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.trial import Result, Status
from bayesopt_cli.exchange.words import read_trial


def add(lab, *rows, queue=False):
    study = lab.study()
    study.add([read_trial(study.problem, row.split(), queue) for row in rows])


@pytest.fixture
def history(lab):
    add(lab, "lr=0.05 layers=1 activation=relu loss=0.1", "lr=0.001 layers=2 activation=tanh loss=0.2")
    return lab.study().trials()


@pytest.fixture(params=["with backup", "ledger alone"])
def either(request, lab, history):
    if request.param == "ledger alone":
        lab.backup.unlink()


def best_ids(lab):
    study = lab.study()
    return [trial.id for trial in ranking.best(study.problem, study.trials())]


def test_run_says_what_changed_once_and_best_lies_inside(project, lab, history):
    narrowed = lab.parameters | {"lr": {"min": 1e-5, "max": 0.01}, "activation": ["tanh", "elu"]}
    lab.configure(parameters=narrowed, command="echo {trial.args} >&2; echo loss: 1", trials=1)
    said = project.call("run").stderr
    assert "lr was 0.00001 to 0.1 (log) and is now 0.00001 to 0.01" in said
    assert "not offered as best: trial 1" in said
    assert [trial["id"] for trial in project.json("best")] == [2]
    assert "changed" not in project.call("run").stderr
    lab.configure()
    assert best_ids(lab) == [1]


def test_a_new_parameter_needs_a_default_which_is_written_once(lab, either):
    before = lab.files()
    lab.configure(parameters=lab.parameters | {"decay": {"min": 0.0, "max": 1.0}})
    with pytest.raises(InputError, match="'decay' is new, so it needs a `default`"):
        lab.study().ask()
    assert lab.files() | {lab.project.folder / "search.yaml": b""} == before | {lab.project.folder / "search.yaml": b""}
    for default in (0.25, 0.5):
        lab.configure(parameters=lab.parameters | {"decay": {"min": 0.0, "max": 1.0, "default": default}})
        lab.fill(0.3)
        assert lab.column("decay")[:2] == ["0.25", "0.25"]
    assert sum("decay is new" in message for message in lab.messages) == 1


def test_a_stale_copy_from_before_a_new_parameter(project, lab, history):
    stale = project.rows()
    for default in (1, 2):
        lab.configure(parameters=lab.parameters | {"k": {"values": [1, 2, 3], "default": default}})
        lab.fill(0.3)
        lab.save(stale)
    assert [trial.point["k"] for trial in lab.study().trials()[:2]] == ["1", "1"]


def test_a_new_conditional_parameter_is_written_only_where_active(lab, either):
    slope = {"min": 0.0, "max": 1.0, "default": 0.5, "when": {"activation": ["relu"]}}
    lab.configure(parameters=lab.parameters | {"slope": slope})
    lab.fill(None)
    assert lab.column("slope")[:2] == ["0.5", ""]


def test_a_dropped_parameter_is_kept_and_shown(project, lab, either):
    lab.configure(parameters={name: lab.parameters[name] for name in ("lr", "layers")})
    lab.fill(0.3)
    lab.edit(3, {"trial.note": "edited"})
    assert project.json("best")[0]["parameters"]["activation"] == "relu"
    assert lab.column("activation") == ["relu", "tanh", ""]


def test_another_value_of_a_constant_is_not_best(lab, either):
    lab.configure(parameters=lab.parameters | {"layers": 2})
    assert best_ids(lab) == [2]


def test_a_dropped_choice_is_not_taken_for_one_spelled_alike(lab):
    lab.configure(parameters={"python": ["3.1", "3.10"]})
    add(lab, "python=3.1 loss=0.1", "python=3.10 loss=0.2")
    lab.configure(parameters={"python": ["3.10", "3.11"]})
    assert best_ids(lab) == [2]


def test_another_recorded_metric_can_become_the_objective(lab):
    lab.configure(metrics={"size": {}})
    add(lab, "lr=0.05 layers=1 activation=relu loss=0.1 size=9", "lr=0.01 layers=1 activation=relu loss=0.2 size=3")
    add(lab, "lr=0.02 layers=1 activation=relu loss=0.3")
    lab.configure(minimize="size")
    trials = lab.fill(None)
    assert best_ids(lab) == [2]
    assert "loss" not in trials[0].point
    assert lab.column("loss") == ["0.1", "0.2", "0.3", ""]


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [({"minimize": "lost"}, "no column for the objective"), ({"parameters": {"x": [1, 2]}}, "shares no parameter")],
)
def test_another_searchs_ledger_is_refused_untouched(project, lab, history, keys, complaint):
    lab.configure(**keys)
    before = lab.files()
    assert complaint in project.call("ask", code=2).stderr
    assert lab.files() == before


def test_a_misnamed_objective_can_be_corrected_while_there_is_no_result(lab):
    lab.configure(minimize="los")
    study = lab.study()
    study.tell(study.ask()[0].id, Result(Status.FAILED, {}, {}, note="no los in the output"))
    study.excuse([1])
    lab.configure()
    assert [(trial.id, trial.status, trial.note) for trial in lab.fill(0.5)] == [(1, Status.OK, "")]
    assert "los" not in lab.project.rows()[0]


def test_a_waiting_trial_outside_the_space_is_not_run(lab):
    add(lab, "layers=4", "layers=1", queue=True)
    lab.configure(constraints=["layers < 4"])
    assert [trial.id for trial in lab.study().ask()] == [2]
    assert lab.column("trial.status") == ["removed", "asked"]
