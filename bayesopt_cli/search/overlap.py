"""Another search's points as rows of numbers, and where today's points lie among them."""

from collections.abc import Sequence

import numpy as np

from bayesopt_cli.core.quantities import parse_quantity
from bayesopt_cli.core.space import Point
from bayesopt_cli.model.arrays import Array
from bayesopt_cli.search.axes import Axis, ChoiceAxis
from bayesopt_cli.search.encoding import NO_LABEL, Encoding


class Overlap:
    """Its columns are the parameters that the points vary, ours or not. The ordered ones come first.

    Each of our axes is stretched until it holds their values too, so no point is lost for lying outside.
    """

    def __init__(self, encoding: Encoding, points: Sequence[Point], held: Point) -> None:
        """`held` has today's values of parameters that we do not search."""
        self._encoding = encoding
        values = {name: [point.get(name) for point in points] for name in sorted({n for p in points for n in p})}
        self.placed = np.full((len(points), encoding.dims), np.nan)  # on our axes; NaN where a point has no place
        for name in values.keys() & encoding.columns.keys():
            self.placed[:, encoding.columns[name]] = _positions(encoding.axes[encoding.columns[name]], values[name])
        lacks_parent = np.isnan(self.placed[:, encoding.is_parent]).all(axis=0).any()  # then every value counts
        is_known = (encoding.active(self.placed) | lacks_parent) & ~np.isnan(self.placed)
        ours = np.where(is_known, self.placed, encoding.filler)

        low, high = ours.min(axis=0, initial=0), ours.max(axis=0, initial=1)
        low[encoding.ordered :], high[encoding.ordered :] = 0, 1
        theirs = [_other(given, held.get(name)) for name, given in values.items() if name not in encoding.columns]
        x = np.column_stack([(ours - low) / (high - low), *(column for column, _, _ in theirs)])
        is_label = np.array([axis.is_label for axis in encoding.axes] + [label for _, label, _ in theirs])
        kept = np.argsort(is_label, kind="stable")
        kept = kept[np.ptp(x, axis=0)[kept] > 0]

        self.x, self.ordered = x[:, kept], int((~is_label[kept]).sum())
        self.matrix = np.eye(encoding.dims, x.shape[1])[:, kept] / (high - low)[:, None]
        self._offset = np.concatenate([-low / (high - low), [today for _, _, today in theirs]])[kept]

    def offset(self, row: int) -> Array:
        """Our x lies at `x @ matrix + offset`. A parameter that we lack is held where that row has it."""
        return np.asarray(np.where(np.isnan(self._offset), self.x[row], self._offset))

    def nearest(self, rows: Array) -> Array:
        """Those points moved into today's space. What they leave open takes the default, else the middle."""
        encoding, placed = self._encoding, self.placed[rows]
        ends = [1.0 if not axis.is_label else (axis.size or 1) - 1.0 for axis in encoding.axes]
        placed[(np.arange(encoding.dims) >= encoding.ordered) & (placed > ends)] = np.nan
        usual = [axis.encode([encoding.space.fallback(axis.parameter)])[0] for axis in encoding.axes]
        return encoding.snap(np.clip(np.where(np.isnan(placed), usual, placed), 0, ends))


def _other(values: Sequence[str | None], today: str | None) -> tuple[Array, bool, float]:
    """The column of a parameter that we do not search, whether it is of labels, and today's place on it."""
    numbers = {value: _number(value) for value in [*values, today] if value is not None}
    if is_label := bool(np.isnan([*numbers.values()]).any()):
        places = {value: float(index) for index, value in enumerate(numbers) if value in values}
    else:  # by rank, because nothing says whether it is on a log scale
        seen = np.unique([numbers[value] for value in values if value is not None])
        ranks = np.interp([*numbers.values()], seen, (np.arange(len(seen)) + 0.5) / len(seen))
        places = dict(zip(numbers, ranks.tolist(), strict=True))
    column = np.array([(NO_LABEL if is_label else 0.5) if value is None else places[value] for value in values])
    return column, is_label, np.nan if today is None else places.get(today, np.nan)


def _positions(axis: Axis, values: Sequence[str | None]) -> Array:
    distinct = list(dict.fromkeys(value for value in values if value is not None))
    places = axis.encode(distinct)
    if isinstance(axis, ChoiceAxis) and (is_new := np.isnan(places)).any():
        new = [value for value, wanted in zip(distinct, is_new, strict=True) if wanted]
        places[is_new] = axis.size + np.arange(len(new)) if axis.is_label else _between(axis, new)
    found: dict[str | None, float] = dict(zip(distinct, places.tolist(), strict=True))
    return np.array([found.get(value, np.nan) for value in values])


def _between(axis: ChoiceAxis, values: Sequence[str]) -> Array:
    """Numbers that an ordered choice does not offer: between its values, or a step apart beyond its ends."""
    offered, numbers = np.array(list(map(_number, axis.parameter.values))), np.array(list(map(_number, values)))
    if not (np.diff(offered) > 0).all():
        return np.full(len(values), np.nan)
    below, above = np.unique(numbers[numbers < offered[0]]), np.unique(numbers[numbers > offered[-1]])
    known = np.concatenate([below, offered, above])
    return axis.at(np.interp(numbers, known, np.arange(len(known)) - len(below)))


def _number(value: str) -> float:
    quantity = parse_quantity(value)
    return np.nan if quantity is None else quantity.value
