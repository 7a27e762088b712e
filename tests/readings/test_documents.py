import json
import re

import pytest
import yaml
from execute.processes import configure

from bayesopt_cli.core.values import Unreadable
from bayesopt_cli.readings import logs

FORMS = {
    "one line": lambda data: (json.dumps(data), {}),
    "pretty": lambda data: (f"starting\nresult: {json.dumps(data, indent=2)}\ndone\n", {}),
    "no indent": lambda data: (json.dumps(data, indent=0), {}),
    "python": lambda data: (repr(data).replace("0.3", "np.float64(0.3)"), {}),
    "file": lambda data: ("\ufeff" + json.dumps(data, indent=4).replace("\n", "\r\n"), {"file": "m.json"}),
    "yaml": lambda data: (yaml.safe_dump(data), {"file": "m.yaml"}),
}


@pytest.fixture(params=FORMS)
def read_data(request, read):
    def read_data(data, **rule):
        text, file = FORMS[request.param](data)
        return read(text, **file, **rule).value

    return read_data


def test_the_outer_key_wins(read_data):
    assert read_data({"a": {"loss": 0.1}, "loss": 0.3, "per_class": {"cat": {"loss": 0.9}}}) == 0.3
    assert read_data({"a": {"b": [{"loss": 0.1}], "loss": 0.3}, "note": "loss: 0.9 {"}, take="min") == 0.3


@pytest.mark.parametrize(
    ("data", "paths"),
    [
        ({"val": {"loss": 0.3}, "train": {"loss": 0.1}}, {"val.loss": 0.3, "train.loss": 0.1}),
        ({"a": {"loss": 0.1}, "b/c": {"d": {"loss": 0.3}}}, {"a.loss": 0.1, '"b/c".d.loss': 0.3}),
        ([{"loss": 0.1}, {"loss": 0.3}], {"[0].loss": 0.1, "[1].loss": 0.3, "[*].loss": 0.3}),
        ({"loss": [0.1, 0.3]}, {"loss[*]": 0.3}),
        ({"loss": {"a": 0.3}}, {"loss.a": 0.3}),
    ],
)
def test_several_places_are_listed_as_paths_to_paste(read_data, data, paths):
    with pytest.raises(Unreadable) as error:
        read_data(data)
    listed = [yaml.safe_load(rule)["path"] for rule in re.findall(r"\{path: .*?\}", str(error.value))]
    assert {path: read_data(data, path=path) for path in listed} == paths


def test_paths(read_data):
    data = {"eval": {"per_class": [{"f1": 0.3, "id": 1}, {"f1": 0.5, "id": 2}], "time": "950 ms", "all": [2, 1, 3]}}
    assert read_data(data, path="eval.per_class[0].f1") == 0.3
    assert read_data(data, path="eval.per_class[?id==`2`].f1") == 0.5
    assert read_data(data, path="eval.per_class[*].f1", take="mean") == 0.4
    assert read_data(data, path="eval.all", take="min") == 1
    assert read_data(data, path="eval.time") == 0.95
    with pytest.raises(Unreadable, match="not found"):
        read_data(data, path="eval.loss")
    with pytest.raises(Unreadable, match="finite"):
        read_data({"runs": [{"loss": 0.3}, {"loss": None}]}, path="runs[*].loss")


@pytest.mark.parametrize("file", [{}, {"file": "m.jsonl"}])
def test_json_lines(read, file):
    text = '{"val": {"loss": 0.5}}\n{"train": {"loss": 0.1}}\n{"val": {"loss": 0.7}}\n{"done": true}\n'
    assert read(text, path="val.loss", **file).value == 0.7
    assert read(text, path="val.loss", take="min", **file).value == 0.5
    for take in (None, "min"):
        with pytest.raises(Unreadable, match=r"train\.loss.*val\.loss"):
            read(text, take=take, **file)
    for later, reason in [('{"val": {"loss": null}}', "finite"), ('{"val": {"loss": 0.', "never closed")]:
        with pytest.raises(Unreadable, match=reason):
            read(text + later, path="val.loss", **file)


def test_the_message_of_a_json_log_is_read_as_a_line(read):
    assert read('{"level": "info", "message": "epoch 2 loss: 0.31"}').value == 0.31


def test_a_key_with_escapes(read):
    assert read(json.dumps({"précision": 0.3}), name="précision").value == 0.3


def test_yaml_that_was_appended_to_or_is_no_yaml(read):
    assert read("loss: 1e-3\nloss: 0.3\n---\nloss: 0.2\n", file="m.yml", take="min").value == 0.001
    with pytest.raises(Unreadable, match="is not YAML"):
        read("a: [", file="m.yml")
    with pytest.raises(Unreadable, match="is not YAML"):
        read("a: &a [*a]", file="m.yml")


def test_a_document_is_never_split_between_blocks(read, monkeypatch):
    monkeypatch.setattr(logs, "BLOCK_BYTES", 256)
    monkeypatch.setattr(logs, "MARGIN_BYTES", 64)
    data = {"loss": 0.3, "per_class": [{"loss": index / 1000} for index in range(200)]}
    for indent in (None, 0, 2):
        text = "chatter\n" * 90 + json.dumps(data, indent=indent) + "\nchatter" * 90
        assert read(text).value == read(text, take="min").value == 0.3
    monkeypatch.setattr(logs, "LONGEST_DOCUMENT", 1024)
    with pytest.raises(Unreadable, match="over the limit"):
        read(text)


def test_what_was_seen_is_offered_as_lines_that_work(project):
    project.write("out.txt", 'val_loss: 0.2\n{"eval": {"top-1": 0.3, "xs": [1, 4]}}\n')
    configure(project, "cat out.txt")
    config = json.loads((project.folder / "search.yaml").read_text())
    lines = re.findall(r"^ +(\w+: .*  # (\S+))$", project.call("check", "--run", code=1).stdout, re.M)
    assert sorted(value for _, value in lines) == ["0.2", "0.3", "4"]
    for line, value in lines:
        project.config(**config | yaml.safe_load(line))
        assert list(project.json("check", "--run")[0]["result"]["metrics"].values()) == [float(value)]


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ({"path": "a[", "file": "m.json"}, "is not JMESPath"),
        ({"path": "a", "pattern": "b"}, "Keep one"),
        ({"column": "a"}, "column needs a file"),
    ],
)
def test_rules_that_are_refused(project, rule, reason):
    configure(project, "true", metrics={"loss": rule})
    assert reason in project.call("check", code=2).stderr


def test_half_a_character_does_not_reach_the_ledger(project):
    project.write("out.txt", r'{"loss": "\ud800", "\ud800": 1}')
    configure(project, "cat out.txt")
    project.call("run", code=1)
    assert "holds no number" in project.rows()[0]["trial.note"]
