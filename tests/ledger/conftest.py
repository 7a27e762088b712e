import csv
from pathlib import Path

import pytest

from bayesopt_cli.config.load import load_config
from bayesopt_cli.core.trial import Result, Status
from bayesopt_cli.study import open_study

PARAMETERS = {
    "lr": {"min": 1e-5, "max": 0.1, "log": True},
    "layers": {"type": "int", "min": 1, "max": 4},
    "activation": ["relu", "tanh", "gelu"],
}


class Lab:
    """Sets a ledger up in process, which is cheap, and edits it as people do."""

    def __init__(self, project):
        self.project = project
        self.backup = project.ledger.with_name("backup.jsonl")
        self.data = Path(__file__).parent / "data"
        self.parameters = PARAMETERS
        self.messages = []
        self.configure()

    def configure(self, **keys):
        keys = {"minimize": "loss", "method": "random", "parameters": PARAMETERS} | keys
        self.project.config(**{key: value for key, value in keys.items() if value is not None})

    def study(self):
        """A new one, which knows only what is on disk."""
        return open_study(load_config(self.project.folder / "search.yaml"), self.messages.append)

    def fill(self, *losses):
        """A trial for each loss; None leaves it asked."""
        study = self.study()
        for loss in losses:
            [trial] = study.ask()
            if loss is not None:
                study.tell(trial.id, self.ok(loss))
        return study.trials()

    def ok(self, loss, **more):
        return Result(Status.OK, {"loss": loss}, {})._replace(**more)

    def save(self, rows, **dialect):
        with self.project.ledger.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), **dialect)
            writer.writeheader()
            writer.writerows(rows)

    def edit(self, trial_id, cells):
        rows = [dict.fromkeys(cells, "") | row for row in self.project.rows()]
        order = list(self.project.rows()[0] | cells)
        rows[trial_id - 1] |= cells
        self.save([{name: row[name] for name in order} for row in rows])

    def column(self, name):
        return [row[name] for row in self.project.rows()]

    def files(self):
        return {path: path.read_bytes() for path in self.project.folder.rglob("*") if path.is_file()}


@pytest.fixture
def lab(project):
    return Lab(project)
