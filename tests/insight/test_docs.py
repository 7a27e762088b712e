from pathlib import Path
from typing import get_args

import pytest
from pages import follow

from bayesopt_cli.insight.findings import Kind

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("name", ["insight.md", "tutorial.md"])
def test_the_examples_run(project, name):
    follow(project, (DOCS / name).read_text(encoding="utf-8"))
    assert list(project.folder.glob("*.bayesopt/ledger.csv"))


def test_every_kind_of_advice_is_described():
    page = (DOCS / "insight.md").read_text(encoding="utf-8")
    assert [kind for kind in get_args(Kind) if f"`{kind}`" not in page] == []
