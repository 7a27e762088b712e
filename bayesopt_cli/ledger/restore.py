"""A row of the ledger beside its versions in the backup: untouched, edited on purpose, or an old copy."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from bayesopt_cli.core.trial import PENDING, Status
from bayesopt_cli.ledger.backup import Version
from bayesopt_cli.ledger.layout import NOTE, SEED, STARTED, STATUS, Cells
from bayesopt_cli.ledger.spreadsheet import Resave, is_resaved


def settle(
    cells: Cells, status: Status, versions: Sequence[Version], ours: Collection[str], resave: Resave
) -> tuple[Cells, bool]:
    """The row that holds, and whether it had gone back to an older state and is now restored.

    `status` is what the row amounts to, with a result typed into it. The columns that are not `ours` are the user's.
    """
    latest, unanswered = versions[-1].cells, cells[STATUS].strip().lower() in PENDING
    cells = cells | {STATUS: status}

    def edits(old: Cells) -> set[str]:
        changed = (column for column in ours if column in cells and old.get(column, cells[column]) != cells[column])
        return {column for column in changed if not resave.explains(column, cells[column], old[column])}

    edited = edits(latest)
    overruled = [old.cells for old, new in pairwise(versions) if not new.edited and edited]
    alike = [old for old in (latest, *reversed(overruled)) if edits(old) <= {STARTED, SEED, NOTE}]
    source = next((old for old in alike if old.get(NOTE) == cells.get(NOTE)), alike[0] if alike else None)
    if latest[STATUS] == Status.REMOVED:
        went_back = unanswered
    else:
        went_back = status in PENDING and latest[STATUS] not in PENDING - {Status.RUNNING}
    if source is latest or (source is None and not went_back):
        return cells | {column: latest[column] for column in ours if column in latest and column not in edited}, False
    theirs = {column: cell for column, cell in cells.items() if column not in ours}
    if source is not None and not is_resaved(cells.get(NOTE, ""), source.get(NOTE, "")):
        theirs[NOTE] = cells.get(NOTE, "")
    return latest | theirs, True
