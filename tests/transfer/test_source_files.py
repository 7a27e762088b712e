"""Reading what `learn_from` names, through the real command."""

import json
import shutil

import pytest

from bayesopt_cli import BayesoptError, Search

SPACE = {"x": {"min": 0.0, "max": 1.0}, "kind": ["a", "b"]}
TABLE = "x,kind,loss\n0.1,a,5\n0.3,b,1\n0.5,a,3\n0.7,b,4\n0.9,a,9\n"
WINNER = {"x": 0.3, "kind": "b"}


def configure(project, learn_from, **keys):
    project.config(**{"parameters": SPACE, "minimize": "loss", "learn_from": learn_from} | keys)


def old_search(project, sign=1, **keys):
    """old.yaml and its output folder. It also varies `extra`."""
    keys = keys or {"minimize": "loss"}
    search = Search(project.write("old.yaml", json.dumps({"parameters": SPACE | {"extra": [1, 2]}, **keys})))
    for row, line in enumerate(TABLE.split()[1:]):
        x, kind, loss = line.split(",")
        search.add({"x": x, "kind": kind, "extra": 1 + row % 2}, sign * float(loss))
    return search


def first_trial(folder, learn_from, **keys):
    config = {"parameters": SPACE, "minimize": "loss", "learn_from": learn_from} | keys
    (folder / "new.yaml").write_text(json.dumps(config))
    return Search(folder / "new.yaml").ask().parameters


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_starts_from_the_winner_and_neither_copies_nor_changes_the_source(project):
    old_search(project)
    before = contents(project.folder / "old.bayesopt")
    configure(project, ["old.yaml"], command="echo {kind}; echo loss: 10{x}", trials=5, workers=2)
    [best] = project.json("run")
    rows = project.rows()
    assert (len(rows), rows[0]["x"], rows[0]["kind"], rows[0]["trial.origin"]) == (5, "0.3", "b", "earlier")
    assert best["metrics"]["loss"] >= 100
    assert contents(project.folder / "old.bayesopt") == before
    assert "The earlier search (old.yaml) has" in project.call("explain").stdout
    project.call("report")
    assert "The earlier search (old.yaml) has" in (project.ledger.parent / "report.html").read_text()


@pytest.mark.parametrize("name", ["old.yaml", "old.bayesopt", "old.bayesopt/ledger.csv"])
def test_a_search_keeps_its_own_direction(project, name):
    old_search(project, sign=-1, maximize="loss")
    assert first_trial(project.folder, name) == WINNER


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        (TABLE, {}),
        ("\ufeffMy runs\r\n" + TABLE.replace(",", ";").replace(".", ",").replace("\n", "\r\n"), {}),
        (TABLE + "0.2,a,nan\n0.4,a,\n0.6,c,7\n", {}),
        (TABLE + "0.35,", {}),
        ("x,kind,accuracy\n0.1,a,50%\n0.3,b,90%\n", {"maximize": "accuracy"}),
        ("x,kind,loss\n0.1,a,1.2 s\n0.3,b,950 ms\n", {}),
        ("number,value,params_x,params_kind,state\n0,2,0.1,a,COMPLETE\n1,1,0.3,b,COMPLETE\n2,0,0.9,a,PRUNED\n", {}),
    ],
    ids=["plain", "spreadsheet", "failed, untried and unknown", "being written", "renamed", "units", "optuna"],
)
def test_a_file_is_read_as_people_save_it(tmp_path, text, goal):
    (tmp_path / "old.csv").write_text(text, encoding="utf-8")
    assert first_trial(tmp_path, [{"file": "old.csv", **goal}]) == WINNER


def test_a_source_may_have_some_of_several_objectives_or_name_them_all(tmp_path):
    (tmp_path / "old.csv").write_text("x,kind,loss,speed\n0.1,a,5,1\n0.3,b,1,9\n")
    assert first_trial(tmp_path, "old.csv", minimize=["time", "loss"]) == WINNER
    renamed = {"file": "old.csv", "minimize": "loss", "maximize": "speed"}
    assert first_trial(tmp_path, renamed, minimize=["trial.seconds", "loss"], dir="other") == WINNER


def test_check_shows_what_each_source_brings(project):
    old_search(project)
    project.write("few.csv", "x,loss\n0.5,1\n")
    configure(project, ["old.bayesopt", "few.csv"])
    shown = " ".join(project.call("check").stdout.split())
    assert "old.bayesopt 5 trials; matches x, kind; also varies extra few.csv 1 trial; matches x; lacks kind" in shown
    few = {"name": "few.csv", "trials": 1, "shared": ["x"], "only_here": ["kind"], "only_there": []}
    assert project.json("check")[0]["sources"][1] == few
    assert not project.ledger.parent.exists()


@pytest.mark.parametrize(
    ("learn_from", "keys", "complaint"),
    [
        ("gone.csv", {}, "gone.csv does not exist. Restore it, or take it out of learn_from"),
        ("search.yaml", {}, "this search itself"),
        ("search.bayesopt", {}, "this search itself"),
        ("search.bayesopt/ledger.csv", {}, "this search itself"),
        ("other.csv", {}, r"shares no parameter with this search \(x, kind\). It has 'z', 'loss'"),
        ("old.csv", {"minimize": "error"}, "no results for 'error'.*{file: old.csv, minimize: NAME}"),
        ({"file": "old.csv", "maximize": "score"}, {}, "no results for 'score'"),
        ({"file": "old.csv", "maximize": ["a", "b"]}, {}, "Name one for each"),
        ({"maximize": "score"}, {}, "names no file"),
        ("slip.csv", {}, "slip.csv:2: x is 'o.1', which is not a number. Correct it"),
        ("binary.csv", {}, "not UTF-8"),
        ("broken.yaml", {}, "cannot learn from broken.yaml.*no parameters"),
        (["old.csv", "./old.csv"], {}, "twice"),
        ("old.csv", {"method": "random"}, "learn_from has no effect with method: random"),
        ("old.csv", {"model": {"plain": True}}, "plain model"),
    ],
)
def test_a_source_that_cannot_be_used_is_an_error(project, learn_from, keys, complaint):
    texts = {"old.csv": TABLE, "other.csv": "z,loss\n1,2\n", "slip.csv": TABLE.replace("0.1", "o.1")}
    for name, text in (texts | {"broken.yaml": "minimize: loss\n"}).items():
        project.write(name, text)
    (project.folder / "binary.csv").write_bytes(b"\xff\xfe\x00\x81")
    configure(project, learn_from, **keys)
    with pytest.raises(BayesoptError, match=complaint):
        Search(project.folder / "search.yaml").ask()
    assert not project.ledger.exists()


def test_no_result_is_lost_when_a_source_vanishes(project):
    old_search(project)
    configure(project, "old.yaml")
    project.call("ask")
    shutil.rmtree(project.folder / "old.bayesopt")
    imports = project.call("tell", 1, "loss=2", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "numpy" not in imports
    assert "Restore it, or take it out" in project.call("ask", code=2).stderr
    assert project.json("best")[0]["metrics"] == {"loss": 2}
    assert project.json("status")
    assert len(project.rows()) == 1


def test_a_search_follows_a_running_source_and_outlives_it(project):
    old = old_search(project)
    search = Search({"parameters": SPACE, "minimize": "loss", "learn_from": project.folder / "old.yaml"})
    search.tell(search.ask(), 1)
    old.ask()
    old.add({"x": 0.22, "kind": "b", "extra": 2}, 0.5)
    assert search.ask().parameters == {"x": 0.22, "kind": "b"}
    shutil.rmtree(project.folder / "old.bayesopt")
    assert search.ask().id == 3
