"""Runs the examples of docs/ledger.md and docs/scripting.md."""

import re
from pathlib import Path

import pytest
from pages import follow

DOCS = Path(__file__).parents[2] / "docs"
INTRODUCTION, *SECTIONS = (DOCS / "scripting.md").read_text(encoding="utf-8").split("\n## ")


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.partition("\n")[0])
def test_scripting(project, program, section):
    for name in ("jq", "make"):
        if re.search(rf"\b{name} ", section):
            program(name)
    follow(project, INTRODUCTION + section)
    own = [row["trial.status"] for row in project.rows() if row["trial.origin"] != "added"]
    assert own == ["ok", "ok", "failed" if "by hand" in section else "ok", "ok"]
    assert all(path.read_text().strip() for path in project.folder.glob("best.*"))


def test_the_ledger(project):
    page = (DOCS / "ledger.md").read_text(encoding="utf-8")
    follow(project, page)
    project.write("shown/ledger.csv", re.search("```csv\n(.*?)```", page, re.DOTALL)[1])
    assert [trial["status"] for trial in project.json("trials", "--dir", "shown")] == ["ok", "failed"]
