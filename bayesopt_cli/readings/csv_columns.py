"""A CSV or TSV file as a source: each row that has a cell in the column reports the metric."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.quantities import parse_number
from bayesopt_cli.core.values import VALUE_START, Unreadable, read_value
from bayesopt_cli.ledger.cells import Notation
from bayesopt_cli.ledger.csv_file import Table, loosely
from bayesopt_cli.readings.logs import last_line_end
from bayesopt_cli.readings.sightings import Metric, Offer, Sighting, Source

PART_BYTES = 1 << 20
EPOCH = "epoch"


class CsvSource(Source):
    def parts(self) -> range:
        return range(len(self._cuts) - 1)

    def has_column(self, name: str) -> bool:
        try:
            return name in self._table(self._top, name).columns_named([name])
        except InputError as error:
            raise Unreadable(str(error).removesuffix(".")) from None

    def sightings(self, metric: Metric, part: int) -> list[Sighting]:
        name = metric.rule.column or metric.name
        if not self.has_column(name):
            return []
        start, end = self._cuts[part : part + 2]
        try:
            table = self._table((self._header(name) if start else b"") + self._read(start, end), name)
            return list(self._in_rows(table, name, part))
        except InputError as error:  # only in the first part do lines count from the top
            raise Unreadable(re.sub(r":[0-9]+: " if start else "^$", ": ", str(error), count=1).rstrip(".")) from None

    def offers(self) -> Iterator[Offer]:
        table = self._table(self._top, EPOCH)
        for _, cells in reversed(list(table.records())):
            for title, cell in zip(table.header, cells, strict=False):
                if title and VALUE_START.match(cell.strip()):
                    yield Offer("column", title, cell.strip())

    def _in_rows(self, table: Table, name: str, part: int) -> Iterator[Sighting]:
        columns = table.columns_named(dict.fromkeys([name, EPOCH]))
        if name not in columns:
            return
        notation = Notation(table, range(len(table.header)))
        for line, cells in table.records():
            if cells[0].startswith("#"):
                continue
            table.check_width(line, cells, len(table.header))
            cell = cells[columns[name]].strip()
            if cell and loosely(cell) != loosely(name):  # a script that appends may write its header again
                epoch = parse_number(cells[columns[EPOCH]]) if EPOCH in columns else None
                value, fault = _plain(notation, cell)
                fault = fault and f"{self.path.name} has '{cell[:40]}' under {name}, which {fault}"
                yield Sighting(value, f"{name}: {cell}", (part, line), epoch, fault=fault)

    def _table(self, data: bytes, name: str) -> Table:
        return Table(Path(self.path.name), data, [name])

    def _header(self, name: str) -> bytes:
        lines = self._top.splitlines(keepends=True)
        return b"".join(islice(lines, self._table(self._top, name).header_line))

    @cached_property
    def _top(self) -> bytes:
        return self._read(0, PART_BYTES // 4)

    @cached_property
    def _cuts(self) -> list[int]:
        cuts = [self.offset]
        size = last_line_end(self.path, self.offset) if self.is_growing else self.path.stat().st_size
        with self.path.open("rb") as file:
            while cuts[-1] < size:
                file.seek(cuts[-1] + PART_BYTES)
                file.readline(PART_BYTES)
                cuts.append(min(size, file.tell()))
        return cuts

    def _read(self, start: int, end: int) -> bytes:
        with self.path.open("rb") as file:
            file.seek(start)
            return file.read(end - start)


def _plain(notation: Notation, cell: str) -> tuple[str, str]:
    """With a decimal point, and what is wrong with it, as the end of a sentence."""
    try:
        value = notation.plain(cell)
        return value, "" if not re.search(r"\d", value) or read_value(value)[1] else "is more than a number"
    except ValueError as fault:
        return cell, str(fault)
    except Unreadable:
        return cell, "cannot be read for certain; write a plain number"
