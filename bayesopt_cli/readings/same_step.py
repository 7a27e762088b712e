"""Another metric's value at the step where the objective was best."""

from itertools import islice
from typing import NamedTuple

from bayesopt_cli.readings.sightings import Metric, Sighting, Source

MOST_COUNTED = 100_000


class Series(NamedTuple):
    metric: Metric
    source: Source

    def first(self) -> Sighting:
        return next(sighting for sighting in self.source.forwards(self.metric) if not sighting.is_prose)

    def last(self) -> Sighting:
        return next(self.source.backwards(self.metric))

    def before(self, position: tuple[int, int], or_at: bool = False) -> Sighting | None:
        earlier = self.source.backwards(self.metric, position[0])
        return next((one for one in earlier if one.position < position or (or_at and one.position == position)), None)

    def after(self, position: tuple[int, int]) -> Sighting | None:
        return next((one for one in self.source.forwards(self.metric, position[0]) if one.position > position), None)

    def listed(self) -> list[Sighting]:
        steps = (one for one in self.source.forwards(self.metric) if not one.is_prose)
        return list(islice(steps, MOST_COUNTED))


def at_same_step(other: Series, objective: Series, best: Sighting) -> Sighting | None:
    """None if that cannot be told. What is not reported step by step, such as a final score, gives its last value."""
    first, last = other.first(), other.last()
    if first == last:
        return last
    if other.source is not objective.source or first.position == last.position:
        return _by_count(other, objective, best)
    before, after = other.before(best.position, or_at=True), other.after(best.position)
    if before and before.position == best.position:
        return before
    start, end = objective.first().position, objective.last().position
    if best.epoch is not None:
        named = [one for one in (before, after) if one and one.epoch == best.epoch]
        if len(named) == 1:
            return named[0]
    if first.position > end or last.position < start or start == end:
        return last
    if best.epoch is not None and not named and any(one and one.epoch is not None for one in (before, after)):
        return None
    if first.position < start and last.position < end:  # each step reports it ahead of the objective
        previous = objective.before(best.position)
        return before if before and (not previous or previous.position < before.position) else None
    if first.position > start and last.position > end:
        following = objective.after(best.position)
        return after if after and (not following or after.position < following.position) else None
    return None


def _by_count(other: Series, objective: Series, best: Sighting) -> Sighting | None:
    """From another source, or another list of one document: by the epoch, or else by its number in the series."""
    theirs, ours = other.listed(), objective.listed()
    if len(ours) == 1:
        return other.last()
    if best.epoch is not None and len({one.epoch for one in theirs}) > 1:
        return next((one for one in reversed(theirs) if one.epoch == best.epoch), None)
    return theirs[ours.index(best)] if len(theirs) == len(ours) < MOST_COUNTED else None
