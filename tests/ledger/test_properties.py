"""Seeded. LEDGER_SEEDS=1000 runs each of them for much longer."""

import math
import os
import random
import struct
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.quantities import format_number, parse_number
from bayesopt_cli.core.space import Choice, Range, Space
from bayesopt_cli.core.trial import Result, Status, Trial
from bayesopt_cli.exchange.added_file import read_queue, read_results
from bayesopt_cli.ledger.backup import Backup
from bayesopt_cli.ledger.layout import csv_text
from bayesopt_cli.study import open_study

pytestmark = pytest.mark.parametrize("seed", range(int(os.environ.get("LEDGER_SEEDS", "3"))))

PIECES = [*"\"',;|\t\n\r =+-@%.\\\0\x1b\u2028\ufeffé漢😀a019eE", "\r\n", "true", "nan", "1e999", "trial.id", "ok", "±"]


class Crash(BaseException):
    pass


def any_text(rng):
    return "".join(rng.choices(PIECES, k=rng.randrange(6)))


def any_number(rng):
    [bits] = struct.unpack("d", rng.randbytes(8))
    short = round(rng.uniform(-1000, 1000), rng.randrange(17))
    return rng.choice([bits if math.isfinite(bits) else 0.0, short, short * 10.0 ** rng.randrange(-20, 20)])


def test_any_text_and_number_comes_back(project, lab, seed):
    rng = random.Random(seed)
    texts = [any_text(rng) for _ in range(200)]
    space = {"-t": Choice(name="-t", options={text: text for text in texts}), "x": Range(name="x", low=0, high=1)}
    config = replace(lab.study().problem, space=Space(space))
    rows = [
        Trial(
            number,
            Status.OK,
            {"-t": text, "x": format_number(any_number(rng))},
            {"loss": any_number(rng)},
            {"loss": abs(any_number(rng))},
            abs(any_number(rng)),
            note=any_text(rng),
        )
        for number, text in enumerate(texts, 1)
    ]
    open_study(config, print).add(rows)
    assert open_study(config, print).trials() == rows
    cells = [cell for row in project.rows() for cell in (*row, *row.values())]
    assert not [cell for cell in cells if cell.lstrip()[:1] in tuple("=+-@") and parse_number(cell) is None]

    project.ledger.write_bytes(project.ledger.read_bytes() + b"\n")
    assert open_study(config, print).trials() == rows
    project.ledger.rename(aside := project.folder / "aside.csv")
    assert open_study(config, print).trials() == rows
    aside.rename(project.ledger)
    lab.backup.unlink()
    assert open_study(config, print).trials() == rows


def test_any_order_of_commands_crashes_and_stale_copies(project, lab, monkeypatch, seed):
    rng = random.Random(seed)
    kept = lab.study()
    trials, copies = lab.fill(None), []

    def crash(*_):
        raise Crash

    for _ in range(120):
        study = rng.choice([kept, open_study(kept.problem, print)])
        old, loss = rng.choice(trials), rng.random()
        action = rng.choice(["ask", "ask", "tell", "tell", "fail", "add", "queue", "remove", "stale", "cut"])
        crashes = rng.random() < 0.2
        with monkeypatch.context() as patch, suppress(Crash) if crashes else nullcontext():
            if crashes:
                patch.setattr(*rng.choice([(os, "fsync"), (Backup, "append"), (Path, "replace")]), crash)
            touched = {old.id} if action in ("tell", "fail", "remove") else set()
            if action == "ask":
                touched = {trial.id for trial in trials if trial.status == Status.QUEUED}
                assert [trial.status for trial in study.ask(2)] == [Status.ASKED] * 2
            elif action == "tell":
                assert study.tell(old.id, lab.ok(loss), replace=True).metrics == {"loss": loss}
            elif action == "fail":
                study.tell(old.id, Result(Status.FAILED, {}, {}, note=any_text(rng)), replace=True)
            elif action == "remove":
                study.remove([old.id])
            elif action in ("add", "queue"):
                point = old.point | {"lr": format_number(0.01 + loss / 20)}
                row = Trial(0, Status.OK, point, {"loss": loss}) if action == "add" else Trial(0, Status.QUEUED, point)
                study.add([row])
            elif action == "stale" and copies:
                project.ledger.write_bytes(rng.choice(copies))
            elif action == "cut":
                project.ledger.write_bytes(project.ledger.read_bytes()[: -rng.randrange(1, 99)])
        if action not in ("stale", "cut") and not crashes:
            copies.append(project.ledger.read_bytes())

        before, trials = trials, open_study(kept.problem, print).trials()
        assert [trial.id for trial in trials] == list(range(1, len(trials) + 1))
        assert [t for t in trials[: len(before)] if t.id not in touched] == [t for t in before if t.id not in touched]
        assert len({trial.point["lr"] for trial in trials}) == len(trials)
        assert trials == kept.trials()


def test_damaged_files_are_read_or_refused(project, lab, seed):
    rng = random.Random(seed)
    lab.fill(0.5, 0.412, None)
    config = lab.study().problem
    ledger, backup = project.ledger.read_bytes(), lab.backup.read_bytes()
    optuna = (lab.data / "optuna.csv").read_bytes().replace(b"optimizer", b"activation")

    def damage(data):
        for _ in range(rng.randrange(4)):
            start = rng.randrange(len(data) + 1)
            patch = rng.choice([any_text(rng).encode(), rng.randbytes(1), data[rng.randrange(start + 1) : start]])
            data = data[:start] + patch + data[start + rng.choice([0, 0, 1, 5, 30, 999]) :]
        return data.replace(b",", b";") if rng.random() < 0.1 else data

    read = 0
    for _ in range(250):
        project.ledger.write_bytes(damage(ledger))
        lab.backup.write_bytes(rng.choice([backup, b"", damage(backup)]))
        with suppress(InputError):
            study = open_study(config, print)
            trials = study.trials()
            study.add([])
            assert csv_text(config, open_study(config, print).trials()) == csv_text(config, trials)
            read += 1
        project.ledger.write_bytes(damage(rng.choice([ledger, optuna])))
        with suppress(InputError):
            read_results(config, project.ledger, [], print)
        with suppress(InputError):
            read_queue(config, project.ledger, [])
    assert read > 50
