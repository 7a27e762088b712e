"""Non-dominated sorting."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import islice
from operator import le

Costs = tuple[float, ...]  # one for each goal

BUCKETS = 256


def layers(costs: Sequence[Costs]) -> list[int]:
    """The layer of each point: the first that holds nothing to dominate it. Layer 0 is the front.

    Sets of points are the bits of an integer, so that one `&` compares a point with a whole layer.
    """
    points = sorted(set(costs))
    axes = [_at_most(values) for values in islice(zip(*points, strict=True), 1, None)]
    members: list[int] = []
    layer_of = {}
    for index, point in enumerate(points):
        rivals = -1
        for value, (bounds, sets) in zip(point[1:], axes, strict=True):
            rivals &= sets[bisect_right(bounds, value)]
        layer = _first_free_layer(members, rivals, point, points)
        if layer == len(members):
            members.append(0)
        members[layer] |= 1 << index
        layer_of[point] = layer
    return [layer_of[point] for point in costs]


def _at_most(values: Sequence[float]) -> tuple[list[float], list[int]]:
    """Bounds, and for the values below each the set of points that are no greater, with a few that are."""
    order = sorted(range(len(values)), key=values.__getitem__)
    size = len(order) // BUCKETS + 1
    sets = [0]
    for start in range(0, len(order), size):
        sets.append(sets[-1] | sum(1 << index for index in order[start : start + size]))
    return [values[index] for index in order[::size]], sets


def _first_free_layer(members: list[int], rivals: int, point: Costs, points: list[Costs]) -> int:
    def is_free(layer: int) -> bool:
        candidates = layer & rivals
        while candidates:
            index = candidates.bit_length() - 1
            if all(map(le, points[index], point)):
                return False
            candidates ^= 1 << index
        return True

    return bisect_left(members, True, key=is_free)
