import shutil
from pathlib import Path

import pytest

CONFIGS = Path(__file__).parents[2] / "configs"
PROGRAMS = {"xz": "xz", "inputs": "xz", "compiler": "cc"}


@pytest.mark.parametrize("name", sorted(path.stem for path in CONFIGS.glob("*.yaml")))
def test_an_example_runs(project, program, name):
    if name in PROGRAMS:
        program(PROGRAMS[name])
    shutil.copytree(CONFIGS, project.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.bayesopt"))
    shutil.copy(CONFIGS / f"{name}.yaml", project.folder / "search.yaml")
    trials = 1 if name in ("language", "inputs") else 2  # the work of two would be many partial trials
    [best] = project.json("run", "--trials", trials)
    assert [row["trial.status"] for row in project.rows()] == ["ok"] * trials * (5 if name == "inputs" else 1)
    assert all(value > 0 for value in best["metrics"].values())
