"""Tables, event files and wildcards."""

import struct

import pytest
from execute.processes import column, configure, statuses

from bayesopt_cli.core.values import Unreadable
from bayesopt_cli.readings import csv_columns


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("m.csv", "epoch,loss,acc\n0,0.5,\n1,0.25,\n1,,0.9\n"),
        ("m.tsv", "epoch\tloss\n0\t0.5\n1\t0.25"),
        ("m.csv", '\ufeffRun 7\r\n\r\nepoch; Loss \r\n0;0,5\r\n1;"0,25"\r\n;\r\n'),
        ("m.csv", "epoch,loss\n0,0.5\nepoch,loss\n1,0.25\n# done\n"),
        ("m.csv", 'note,loss\n"a,\nb",0.5\n,"tensor(0.25, device=\'cuda:0\')"\n'),
        ("m.csv", "loss: 0.5\nloss: 0.25\n"),
    ],
)
def test_tables(read, file, text):
    assert [read(text, file=file, take=take).value for take in (None, "max")] == [0.25, 0.5]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a,loss\n0,0.5\n1,diverged\n", "holds no number"),
        ("a,loss\n0,0.5\n1,nan\n", "finite"),
        ("a,loss\n0,0.5\n1,0,25\n", "has 3 cells"),
        ("loss,a\n0.5,0\n0.2", "has 1 cells"),
        ('a,loss\n0,"1,234"\n', "could mean"),
        ("loss,loss\n1,2\n", "two columns"),
        ("a,val_loss\n0,0.5\n", "not found"),
        ("a,loss\n", "not found"),
        ("", "is empty"),
        ("a,loss\n0,about 0.1\n1,0.5\n", "for certain"),
        (b"a,loss\n\xff,1\n", "UTF-8"),
    ],
)
def test_a_table_that_is_not_certain(read, text, reason):
    with pytest.raises(Unreadable, match=reason):
        read(text, file="m.csv", take="min")


def test_a_long_table_is_read_in_parts(read, monkeypatch):
    monkeypatch.setattr(csv_columns, "PART_BYTES", 128)
    text = "title\nstep,val\n" + "".join(f"{step},{abs(step - 70) + 1}\n" for step in range(101))
    assert [read(text, file="m.log", column="val", take=take).value for take in (None, "min")] == [31, 1]


def test_only_the_rows_that_a_trial_appended_count(project):
    project.write("m.csv", "step,loss\n0,0.1\n")
    command = "echo 0,{trial.id} >> m.csv; echo 1,9 >> m.csv"
    configure(project, command, trials=2, metrics={"loss": {"file": "m.csv", "take": "min"}})
    project.call("run")
    assert column(project, "loss") == ["1.0", "2.0"]


def test_a_wildcard_takes_the_newest_match_of_this_attempt(project):
    project.write(
        "train.sh",
        """
        [ $1 = 2 ] && exit
        for version in 9 10; do
          mkdir -p "[a]/$1/v_$version"
          echo "{\\"top-1\\": $version}" > "[a]/$1/v_$version/m.json"
        done
        """,
    )
    configure(
        project, "sh train.sh {trial.id}", trials=2, metrics={"loss": {"file": "[a]/**/v_*/m.json", "path": "$.top-1"}}
    )
    project.call("run")
    assert (statuses(project), column(project, "loss")) == (["ok", "failed"], ["10.0", ""])
    assert "was not written" in column(project, "trial.note")[1]


def events(*scalars, as_tensors=False):
    """From a time, a step, a tag and a value each."""
    Event = pytest.importorskip("tensorboard.compat.proto.event_pb2").Event
    from tensorboard.util.tensor_util import make_tensor_proto

    records = b""
    for time, step, tag, number in scalars:
        value = {"tensor": make_tensor_proto(number)} if as_tensors else {"simple_value": number}
        data = Event(wall_time=time, step=step, summary={"value": [{"tag": tag, **value}]}).SerializeToString()
        records += struct.pack("<QI", len(data), 0) + data + bytes(4)
    return records


@pytest.mark.parametrize("as_tensors", [False, True])
def test_scalars(read_all, as_tensors):
    scalars = [(0, 0, "val/loss", 0.3), (0, 0, "acc", 0.7), (1, 1, "acc", 0.9), (1, 1, "val/loss", 0.4)]
    files = {"a/events.out.tfevents.1": events(*scalars, as_tensors=as_tensors), "a/events.out.tfevents.2": b""}
    file = "**/events.out.tfevents.*"
    found = read_all({"loss": {"file": file, "column": "val/loss", "take": "min"}, "acc": {"file": file}}, files=files)
    assert [one.reading.value for one in found.values()] == [0.3, 0.7]


def test_event_files_that_are_not_certain(read, read_all):
    whole = events((0, 0, "loss", 0.3), (2, 1, "loss", 0.2))
    with pytest.raises(Unreadable, match="cut short"):
        read(whole[:-6], file="tfevents")
    with pytest.raises(Unreadable, match="in both"):
        read_all({"loss": {"file": "*/tfevents"}}, files={"train/tfevents": whole, "validation/tfevents": whole})
