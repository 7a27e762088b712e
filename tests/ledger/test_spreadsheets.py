import re
import subprocess

import pytest

from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.trial import Status
from bayesopt_cli.ledger.spreadsheet import is_resaved

AWKWARD = """
    minimize: loss
    method: random
    parameters:
      lr: {min: 1e-7, max: 1e-3, log: true}
      bias: {type: bool}
      python: [3.1, 3.10, 007, 1e3]
      flags: ["-O2", "=1+1", "", "+5", "a;b", " x"]
      shape: ["1/2", "1:30", "50%", "64,128", "1.2.3", "(5)", "$5", "Mar-1"]
"""
LOSSES = [0.412, -0.125, 0.12345678901234568, 1.2345e-20, 60.0, 11.12, 1234.5, 1e17 / 3] * 4
ENGLISH, GERMAN = 1033, 1031


@pytest.mark.parametrize(("language", "separator"), [(ENGLISH, ","), (GERMAN, ";")])
def test_saving_in_libreoffice_changes_nothing(project, lab, program, tmp_path_factory, language, separator):
    project.config(AWKWARD)
    lab.fill(*LOSSES, None)
    written = project.ledger.read_text()
    scratch = tmp_path_factory.mktemp("office")
    locale = {"LC_ALL": "de_DE.UTF-8" if language == GERMAN else "en_US.UTF-8"}
    words = [program("soffice"), f"-env:UserInstallation={(scratch / 'profile').as_uri()}", "--headless"]
    words += [f"--infilter=CSV:44,34,76,1,,{language},false,true"]
    words += ["--convert-to", f"csv:Text - txt - csv (StarCalc):{ord(separator)},34,76,1,,0,false,true,true"]
    words += ["--outdir", scratch, project.ledger]
    subprocess.run(words, env=project.env | locale, check=True, capture_output=True, timeout=300)
    saved = (scratch / "ledger.csv").read_text()
    assert f"{separator}7{separator}" in saved
    project.ledger.write_text(saved)

    assert project.call("ask", "--format", "{trial.id}").stderr == ""
    assert project.ledger.read_text().startswith(written)


def test_a_german_save_is_read_without_the_backup(project, lab):
    project.config(AWKWARD.replace("3.1, ", ""))
    trials = lab.fill(0.412, -0.25, 1234.5, 7, 0.5, 1.125, 2, 3)
    spellings = {"true": "TRUE", "false": "FALSE", "3.10": "3,1", "007": "7", "1e3": "1,00E+03"}
    rows = [
        {name: spellings.get(cell, re.sub(r"^(-?\d+)\.(\d+)$", r"\1,\2", cell)) for name, cell in reversed(row.items())}
        for row in project.rows()
    ]
    lab.save([rows[0], dict.fromkeys(rows[0], ""), *reversed(rows[1:])], delimiter=";")
    project.ledger.write_bytes(b"\xef\xbb\xbf" + project.ledger.read_bytes())
    lab.backup.unlink()
    assert lab.study().trials() == trials


def test_a_lost_decimal_point_is_not_believed_without_the_backup(project, lab):
    lab.fill(0.412, 0.3987)
    lab.edit(1, {"loss": "412"})
    lab.save(project.rows(), delimiter=";")
    lab.backup.unlink()
    with pytest.raises(InputError, match=r"may be 0\.412"):
        lab.study().trials()


@pytest.mark.parametrize(
    ("saved", "original", "expected"),
    [
        ("0.123456789", "0.12345678901234568", True),
        ("1.23E-05", "0.0000123457", True),
        ("71.50%", "0.715", True),
        ("FALSE", "true", False),
        ("0.12", "0.12345678901234568", False),
        ("0", "0.000000000001", False),
        ("2e-12", "0.000000000001", False),
    ],
)
def test_what_counts_as_the_spreadsheets_doing(saved, original, expected):
    assert is_resaved(saved, original) == expected


def test_a_boolean_in_another_language_is_known_by_its_like(project, lab):
    lab.configure(parameters={"x": {"min": 0.0, "max": 1.0}, "bias": {"type": "bool"}})
    trials = lab.fill(*range(12))
    rows = [row | {"bias": {"true": "VRAI", "false": "FAUX"}[row["bias"]]} for row in project.rows()]
    lab.save(rows)
    assert lab.study().trials() == trials
    lab.edit(1, {"bias": {"VRAI": "FAUX", "FAUX": "VRAI"}[rows[0]["bias"]]})
    with pytest.raises(InputError, match=r"ledger.csv:2: bias is '.*', which is not in the config's \[false, true\]"):
        lab.study().trials()


@pytest.mark.parametrize("date", ["01. Mai", "01.05.27", "1-May", "5/1/2027"])
def test_a_number_that_became_a_date(project, lab, date):
    trials = lab.fill(1.5, 0.4)
    lab.edit(1, {"loss": date})
    assert lab.study().trials() == trials


@pytest.mark.parametrize(("typed", "value"), [("412", 412), ("412.0", 412), ("0.412 min", 24.72)])
@pytest.mark.parametrize("separator", ",;")
def test_a_lone_correction_stands(project, lab, typed, value, separator):
    lab.fill(0.412, 0.398)
    lab.edit(1, {"loss": typed})
    lab.save(project.rows(), delimiter=separator)
    assert [trial.metrics["loss"] for trial in lab.study().trials()] == [value, 0.398]


@pytest.mark.parametrize(("separator", "marks"), [(",", ",."), (";", ".,"), (";", " ,")])
def test_grouped_digits_change_nothing(project, lab, separator, marks):
    trials = lab.fill(1234.5, 0.25, 1e6)
    rows, swap = project.rows(), str.maketrans(",.", marks)
    for row in rows:
        row["loss"] = f"{float(row['loss']):,}".translate(swap)
        row["trial.seed"] = f"{int(row['trial.seed']):,}".translate(swap)
    lab.save(rows, delimiter=separator)
    assert lab.study().trials() == trials


def test_a_column_turned_into_milliseconds_stands(lab):
    lab.fill(0.412, 0.398, 0.5)
    for trial_id, loss in enumerate(["412", "398", "500"], 1):
        lab.edit(trial_id, {"loss": loss})
    assert [trial.metrics["loss"] for trial in lab.study().trials()] == [412, 398, 500]


def test_one_lost_point_that_is_retyped_does_not_vouch_for_the_others(project, lab):
    trials = lab.fill(0.412, 0.398, 0.125)
    lab.save([row | {"loss": loss} for row, loss in zip(project.rows(), ["0,412", "398", "125"], strict=True)])
    assert lab.study().trials() == trials


def test_a_correction_with_no_like_cell_to_judge_by_is_asked_about(project, lab):
    lab.fill(0.412, 0.5)
    lab.edit(1, {"loss": "412"})
    assert "a spreadsheet may have made of 0.412; write that, or 412.0" in project.call("best", code=2).stderr


def test_extra_columns_and_notes_are_kept_and_a_typed_result_counts(project, lab):
    lab.fill(None, None, None)
    lab.edit(1, {"loss": "0,25", "Batch": "A;1"})
    lab.edit(2, {"Batch": "B", "trial.note": "cloudy", "": "no title"})
    lab.edit(3, {"loss": "NaN"})
    project.call("tell", 2, 0.5, "--sem", 0.1)
    assert lab.column("trial.status") == ["ok", "ok", "failed"]
    assert lab.column("loss") == ["0.25", "0.5", ""]
    assert lab.column("Batch") == ["A;1", "B", ""]
    assert lab.column("trial.note")[1] == "cloudy"
    assert list(project.rows()[1].values())[-1] == "no title"


def test_a_column_inserted_among_the_parameters_is_not_one(project, lab):
    trials = lab.fill(0.5)
    lab.save([{"trial.id": "", "trial.status": "", "who": "me"} | row for row in project.rows()])
    assert lab.fill(0.4)[0] == trials[0]
    assert lab.column("who") == ["me", ""]


def test_the_empty_choice_is_not_inactive(project, lab):
    lab.configure(parameters={"mode": ["a", "b"], "suffix": {"values": ["", "x"], "when": {"mode": ["a"]}}})
    trials = lab.fill(1, 2, 3)
    assert sorted(lab.column("suffix")) == ["", "'", "x"]
    assert {trial.point.get("suffix") for trial in trials} == {None, "", "x"}


def test_an_unreadable_row_is_named_and_the_file_left_alone(project, lab):
    lab.fill(0.5, 0.4)
    lab.edit(2, {"loss": "about 0.4"})
    before = lab.files()
    assert "ledger.csv:3: loss is 'about 0.4'" in project.call("ask", code=2).stderr
    assert lab.files() == before


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("trial.id", "1"),
        ("trial.id", ""),
        ("trial.status", "done"),
        ("trial.status", ""),
        ("lr", "fast"),
        ("lr", ""),
        ("activation", "rleu"),
        ("loss", ""),
        ("loss", "1,234"),
        ("trial.started", "noon"),
        ("trial.seed", "1.5"),
        ("trial.origin", "me"),
    ],
)
def test_cells_that_cannot_be_read(lab, column, cell):
    lab.fill(0.5, 0.4)
    lab.edit(2, {column: cell})
    with pytest.raises(InputError, match=f"ledger.csv:3: {column} is '{cell}'"):
        lab.study().trials()


def test_a_value_in_an_interrupted_row_is_no_result(lab):
    lab.fill(None)
    lab.edit(1, {"trial.status": "interrupted", "loss": "0.1"})
    assert lab.study().trials()[0].status == Status.INTERRUPTED
