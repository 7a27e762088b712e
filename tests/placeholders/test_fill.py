import json
from pathlib import Path

import pytest

from bayesopt_cli.core.space import Choice, Range, Space
from bayesopt_cli.placeholders.fill import Filling, command_line, fill_arguments, fill_text
from bayesopt_cli.placeholders.parse import check_names, known_names

PARAMETERS = [
    Range(name="lr", low=0, high=1),
    Choice(name="amp", options={"false": False, "true": True}),
    Choice(name="bias", options={"False": False, "True": True}),
    Choice(name="cache", options={"false": False, "auto": "auto"}),
    Choice(name="depth", options={"null": None, "007": 7}),
    Choice(name="c-flags", options={"-O2 -DX='a b'": "-O2 -DX='a b'"}),
    Range(name="momentum", low=0, high=1, default="0.9", when={"amp": frozenset(["false"])}),
]
POINT = {"lr": "0.01", "amp": "true", "bias": "False", "cache": "false", "depth": "null", "c-flags": "-O2 -DX='a b'"}
FILLING = Filling(Space({p.name: p for p in PARAMETERS}), POINT, 7, Path("/out/7"), 1804, 2)
NAMES = known_names(FILLING.space.parameters)


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("{lr}", ["0.01"]),
        ("{lr:flag}", ["--lr=0.01"]),
        ("{lr:pair}", ["lr=0.01"]),
        ("{amp:flag}", ["--amp"]),
        ("{bias:flag}", []),
        ("{bias}", ["False"]),
        ("{cache:flag}", ["--cache=false"]),
        ("{depth:flag}", []),
        ("{depth:pair}", ["depth=null"]),
        ("{depth:split}", []),
        ("{c-flags:split}", ["-O2", "-DX=a b"]),
        ("{momentum}", ["0.9"]),
        ("{momentum:flag}", []),
        ("{momentum:pair}", []),
        ("{trial.args}", ["--lr=0.01", "--amp", "--cache=false", "--c-flags=-O2 -DX='a b'"]),
        ("{trial.pairs}", [f"{name}={value}" for name, value in POINT.items()]),
        ("{trial.id}:{trial.seed}:{trial.slot}:{trial.dir}/x", ["7:1804:2:/out/7/x"]),
        ("{{lr}} {{lr:flag}} {{momentun}}", ["{lr} {lr:flag} {momentun}"]),
        ('{"a":{lr}}', ['{"a":0.01}']),
    ],
)
def test_forms(template, words):
    assert fill_arguments((template,), FILLING) == words


def test_json_holds_typed_values_of_active_parameters():
    expected = POINT | {"lr": 0.01, "amp": True, "bias": False, "cache": False, "depth": None}
    assert json.loads(fill_text("{trial.json}", FILLING)) == expected


@pytest.mark.parametrize(
    "text",
    ["${lr}", "${{lr}}", "${momentun}", "awk '{print $1}'", "{print}", "{}", r"\d{2}", "{a,b}", "{{.Name}}", "{ls}",
     "{lr: .lr}", "f'{lr:.3f}'", "{other}", "{{other}}"],
)  # fmt: skip
def test_other_braces_pass_through(text):
    check_names(text, NAMES)
    assert fill_text(text, FILLING) == command_line(text, FILLING) == text


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("{momentun}", "'momentum'"),
        ("{Momentum:flag}", "'momentum'"),
        ("{dpeth}", "'depth'"),
        ("{c_flags}", "'c-flags'"),
        ("{trial_dir}", "'trial.dir'"),
        ("{trial.directory}", "'trial.dir'"),
        ("{lr:flags}", "flag, pair, split"),
        ("{trial.id:flag}", "Write {trial.id}"),
    ],
)
def test_a_near_miss_is_an_error(text, advice):
    with pytest.raises(ValueError, match="unknown placeholder") as error:
        check_names(text, NAMES)
    assert advice in str(error.value)


def test_extra_names_may_hold_punctuation():
    assert fill_text("{lr} {Yield (%)} {val/loss}", FILLING, {"Yield (%)": "9", "val/loss": "{lr}"}) == "0.01 9 {lr}"


def test_plain_values_are_not_quoted():
    line = command_line('train --lr {lr} "{lr}" {lr:pair} {amp:flag} {c-flags:split} > {trial.dir}/log\n', FILLING)
    assert line == "train --lr 0.01 \"0.01\" lr=0.01 --amp -O2 '-DX=a b' > /out/7/log"


def test_values_reach_command_env_and_template_as_they_were_spelled(project):
    project.write("model.template", "name: {v}\nkept: ${v} {{v}}\n")
    project.config(
        """
        command: |
          printf %s {trial.json} > {trial.dir}/point.json
          printf '%s|%s' {v} "$V" > {trial.dir}/seen
          echo loss: 1
        env:
          V: {v}
        templates: {model.txt: model.template}
        minimize: loss
        method: grid
        parameters:
          v: [no, on, 008, 3.10, "it's $(touch ran)", ""]
        """
    )
    project.call("run")
    spellings = {"no": "no", "on": "on", "008": 8, "3.10": 3.1, "it's $(touch ran)": "it's $(touch ran)", "": ""}
    seen = {}
    for folder in (project.ledger.parent / "trials").iterdir():
        argument, variable = (folder / "seen").read_text().split("|")
        assert variable == argument
        assert (folder / "model.txt").read_text() == f"name: {argument}\nkept: ${{v}} {{v}}\n"
        seen[argument] = json.loads((folder / "point.json").read_text())["v"]
    assert seen == spellings
    assert not (project.folder / "ran").exists()
