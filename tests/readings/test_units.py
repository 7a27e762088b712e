"""One unit for all results of a metric, through every door."""

import json

import pytest
from execute.processes import X, column, configure, statuses

from bayesopt_cli import BayesoptError, Search

KEYS = {"maximize": "rate", "parameters": X, "method": "random"}


def told(*values, **keys):
    search = Search(KEYS | keys)
    for value in values:
        search.tell(search.ask(), value)
    return [row["rate"] for row in search.trials()]


def printing(project, *values, **keys):
    project.write("values", "".join(f"rate: {value}\n" for value in values))
    configure(project, "sed -n {trial.id}p values", maximize="rate", trials=len(values), **keys)


@pytest.mark.parametrize(
    ("values", "recorded"),
    [
        (["950 MFLOPS", "1.2 GFLOPS"], [950e6, 1.2e9]),
        (["2 s/it", "5 it/s"], [0.5, 5]),
        (["5 batch/s", "2 s/batch"], [5, 0.5]),
        (["8 Mb/s", "120 MB/min"], [1e6, 2e6]),
        ([71, "58%", 60], [71, 58, 60]),
        (["1 error", 0, "2 errors"], [1, 0, 2]),
    ],
)
def test_what_is_converted(values, recorded):
    assert told(*values) == recorded


@pytest.mark.parametrize(
    "values",
    [
        ["950 foo", "1.2 kfoo"],
        ["950 ms", 1.2],
        [1.2, "950 ms"],
        ["71%", 0.7],
        [0.7, "71%"],
        ["1 ms/step", "1 s/epoch"],
        ["1 MB", "1 MB/s"],
        ["2 s/batch", "5 batch/s"],  # the first would be maximized as a time
    ],
)
def test_what_is_refused(values):
    with pytest.raises(BayesoptError, match="earlier results"):
        told(*values)
    answers = iter(values)
    with pytest.raises(BayesoptError, match="earlier results"):
        Search(KEYS).optimize(lambda x: next(answers))


def test_a_refused_or_replaced_result_settles_nothing():
    search = Search(KEYS)
    search.tell(search.ask(), 1.2)
    with pytest.raises(BayesoptError):
        search.tell(1, "950 ms")
    search.tell(1, "950 ms", replace=True)
    search.tell(search.ask(), "1 s")
    assert search.best().id == 2


def test_every_command_holds_to_the_unit_of_an_earlier_run(project):
    printing(project, "950 foo", "1.2 kfoo")
    project.call("run", "--trials", 1)
    assert "rate is 1.2 kfoo, but the earlier results are in foo" in project.call("run", code=1).stderr
    assert statuses(project) == ["ok", "failed"]
    project.write("past.csv", "x,rate\n0.5,7\n")
    for words in (["tell", 2, "7"], ["add", "x=0.5", "rate=7 bar"], ["add", "--file", "past.csv"]):
        assert "are in foo" in project.call(*words, code=2).stderr
    printing(project, "950 foo", "1200 foo")
    project.call("run", "--same")
    assert column(project, "rate") == ["950.0", "1200.0"]
    project.ledger.write_text(project.ledger.read_text().replace("1200.0", "1.2 kfoo"))
    assert "is not in foo" in project.call("best", code=2).stderr


def test_another_ledger_brings_its_units(tmp_path):
    for folder, value in (("ours", "1 s"), ("alike", "2 ms"), ("other", "3 MB")):
        Search(KEYS | {"dir": tmp_path / folder}).add({"x": 0.5}, value)
    search = Search(KEYS | {"dir": tmp_path / "ours"})
    assert search.add(tmp_path / "alike" / "ledger.csv") == [2]
    with pytest.raises(BayesoptError, match="are in seconds"):
        search.add(tmp_path / "other" / "ledger.csv")


@pytest.mark.parametrize(("value", "code"), [("1.2 GFLOPS", 1), ("1.2 GB/s", 0)])
def test_a_ledger_from_before_units_were_recorded(project, value, code):
    printing(project, "950", value)
    project.call("run", "--trials", 1)
    record = project.ledger.with_name("units.json")
    record.unlink()
    message = project.call("run", code=code).stderr
    if code:
        assert 'put {"rate": "FLOPS"} in' in message
        project.ledger.write_text(project.ledger.read_text().replace("950.0", "950 MFLOPS"))
        record.write_text(json.dumps({"rate": "FLOPS"}))
        project.call("run")
        assert column(project, "rate") == ["950000000.0", "1200000000.0"]


def test_repeats_have_one_unit(project):
    configure(project, "if [ -e once ]; then echo loss: 1.2; else echo loss: 9 ms; fi; touch once", repeats=2)
    project.start("run").communicate()
    assert "one repeat gave it in seconds" in column(project, "trial.note")[0]


def test_limits():
    assert told("1 GFLOPS", target="2 GFLOPS", constraints="rate >= 5MFLOPS") == [1e9]
    assert told("8 Mb/s", constraints="rate >= 4Mb/s") == told("1 MB/s", constraints="rate >= 4kB") == [1e6]
    assert told("8 req/s", target=9) == [8]
    for value, limit in [("1 GFLOPS", "5"), ("8 Mb/s", "4Mb"), ("5 it/s", "2s")]:
        with pytest.raises(BayesoptError, match="the limit in"):
            told(value, constraints=f"rate >= {limit}")
