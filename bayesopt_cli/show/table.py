"""Aligned columns of text. rich's tables measure every cell many times, which takes seconds for a long search."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from bayesopt_cli.show.terminal import paint, printable

Style = Mapping[str, Any]  # arguments of click.style

GAP = "  "


class Column(NamedTuple):
    header: str
    cells: Sequence[str]
    right: bool = False  # aligned as numbers are


def table(columns: Sequence[Column], width: int | None, row_styles: Sequence[Style] = ()) -> list[str]:
    """The lines of a table. Columns that do not fit in `width` go on below, beside the first column again."""
    key, *others = (_padded(column) for column in columns)
    blocks = [[key]]
    for column in others:
        needed = sum(text_width(taken[0]) + len(GAP) for taken in blocks[-1]) + text_width(column[0])
        if width is not None and needed > width and len(blocks[-1]) > 1:
            blocks.append([key])
        blocks[-1].append(column)
    styles = [{"bold": True}, *(row_styles or [{}] * len(columns[0].cells))]
    lines = []
    for block in blocks:
        lines += ["", *(paint(GAP.join(row).rstrip(), **style) for style, *row in zip(styles, *block, strict=True))]
    return lines[1:]


def fitting(columns: Sequence[Column], width: int) -> list[Column]:
    """As many columns as fit side by side, and then one that says how many are left out."""
    ends = list(accumulate(text_width(_padded(column)[0]) + len(GAP) for column in columns))
    if ends[-1] - len(GAP) <= width:
        return list(columns)
    count = max(bisect_right(ends, width - len(f"+{len(columns)}")), 1)
    return [*columns[:count], Column(f"+{len(columns) - count}", [""] * len(columns[0].cells))]


def pairs(rows: Sequence[tuple[str, str]]) -> list[str]:
    """Indented names with their values aligned. The values are taken as they are, styles included."""
    _, *names = _padded(Column("", [name for name, _ in rows]))
    return [f"{GAP}{paint(name, fg='cyan')}{GAP}{value}" for name, (_, value) in zip(names, rows, strict=True)]


def text_width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _padded(column: Column) -> list[str]:
    cells = [printable(cell) for cell in (column.header, *column.cells)]
    widths = [text_width(cell) for cell in cells]
    widest = max(widths)
    if column.right:
        return [" " * (widest - width) + cell for cell, width in zip(cells, widths, strict=True)]
    return [cell + " " * (widest - width) for cell, width in zip(cells, widths, strict=True)]
