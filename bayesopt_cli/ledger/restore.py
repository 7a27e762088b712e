"""A row of the ledger beside its versions in the backup: untouched, edited on purpose, or an old copy."""

from collections.abc import Sequence
from itertools import pairwise

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.space import Choice
from bayesopt_cli.core.trial import PENDING, Status
from bayesopt_cli.ledger.backup import Version
from bayesopt_cli.ledger.cells import unescape
from bayesopt_cli.ledger.layout import NOTE, SEED, STARTED, STATUS, Cells, known_columns
from bayesopt_cli.ledger.spreadsheet import became_a_date, became_an_amount, is_resaved


class Referee:
    def __init__(self, problem: Problem, dropped: Sequence[str]) -> None:
        self._problem = problem
        self._ours = [*known_columns(problem), *dropped]
        self._telling = [column for column in self._ours if column not in (STARTED, SEED, NOTE)]

    def settle(self, cells: Cells, versions: Sequence[Version]) -> tuple[Cells, bool]:
        """The row that holds, and whether it had gone back to an older state and is now restored."""
        latest = versions[-1].cells
        unanswered = cells[STATUS] in PENDING
        cells = self.with_typed_result(cells)
        overruled = [old.cells for old, new in pairwise(versions) if not new.edited]
        alike = [old for old in (latest, *reversed(overruled)) if self._is_same(cells, old)]
        source = next((old for old in alike if old.get(NOTE) == cells.get(NOTE)), alike[0] if alike else None)
        if source is not latest and (source is not None or _went_back(cells, latest, unanswered)):
            theirs = {column: cell for column, cell in cells.items() if column not in self._ours}
            if source is not None and not is_resaved(cells.get(NOTE, ""), source.get(NOTE, "")):
                theirs[NOTE] = cells.get(NOTE, "")
            return latest | theirs, True
        healed = {column: cell for column, cell in latest.items() if column in self._ours and column not in cells}
        for column in self._ours:
            if column in cells and column in latest and self._is_untouched(column, cells[column], latest[column]):
                healed[column] = latest[column]
        return cells | healed, False

    def with_typed_result(self, cells: Cells) -> Cells:
        """A result typed into a row that waits for one counts."""
        if cells[STATUS] in (Status.ASKED, Status.QUEUED) and all(
            cells.get(name, "").strip() for name in self._problem.objectives
        ):
            return cells | {STATUS: Status.OK}
        return cells

    def _is_same(self, cells: Cells, version: Cells) -> bool:
        return all(
            self._is_untouched(column, cells[column], version[column])
            for column in self._telling
            if column in cells and column in version
        )

    def _is_untouched(self, column: str, saved: str, original: str) -> bool:
        if saved == original or is_resaved(saved, original):
            return True
        parameter = self._problem.space.parameters.get(column)
        if isinstance(parameter, Choice):
            is_offered = parameter.contains(unescape(saved))
            return not is_offered and (became_a_date(saved, original) or became_an_amount(saved, original))
        return not saved.endswith("Z") and became_a_date(saved, original)


def _went_back(cells: Cells, latest: Cells, unanswered: bool) -> bool:
    if latest.get(STATUS) == Status.REMOVED:
        return unanswered
    return cells[STATUS] in PENDING and latest.get(STATUS) not in PENDING - {Status.RUNNING}
