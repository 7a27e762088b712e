"""A metric in a document of JSON or YAML: at its `path`, or under its name."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from bayesopt_cli.config.metrics import path_key
from bayesopt_cli.config.writing import yaml_text
from bayesopt_cli.core.quantities import parse_number
from bayesopt_cli.core.values import Unreadable, read_value
from bayesopt_cli.readings.json_documents import DEEPEST
from bayesopt_cli.readings.sightings import Metric, Offer, Place, Sighting

MOST_LISTED = 12

_SELECTS_SEVERAL = re.compile(r"\*|\[\]|\[\?|\[[-0-9]*:")


def in_document(metric: Metric, data: Any, position: tuple[int, int]) -> list[Sighting]:
    epoch = _epoch(data)
    if metric.rule.path:
        values = _at_path(metric, data)
        return [_sighting(metric.rule.path, value, position)._replace(epoch=epoch) for value in values]
    name = metric.name.lower()
    found = {place: value for place, value in _walk(data) if str(place[-1]).lower() == name}
    if not found:
        return []
    place = min(found, key=lambda place: (len(place), place[-1] != metric.name))
    sighting = _sighting(path_of(place), found[place], position)._replace(epoch=epoch, place=place)
    if not all(other == place or encloses(place, other) for other in found):
        return [sighting._replace(fault=several_places(list(found)))]
    return [sighting]


def encloses(outer: Place, inner: Place) -> bool:
    """Whether `inner` lies deeper, inside the mapping that holds `outer`."""
    return len(outer) < len(inner) and inner[: len(outer) - 1] == outer[:-1]


def several_places(places: Sequence[Place]) -> str:
    paths = [path_of(place) for place in places]
    series = [re.sub(r"\[[0-9]+\]", "[*]", path) for path in paths]
    shown = paths if len(paths) <= MOST_LISTED else [*paths[: MOST_LISTED - 1], paths[-1]]
    shown += [path for path in dict.fromkeys(series[:MOST_LISTED]) if series.count(path) > 1]
    choices = " or ".join(f"{{path: {yaml_text(path)}}}" for path in shown)
    return f"it is in {len(paths)} places; under `metrics`, choose {choices}"


def path_of(place: Place) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{path_key(step)}" for step in place).removeprefix(".")


def document_offers(data: Any) -> Iterator[Offer]:
    for place, value in _walk(data):
        if isinstance(value, list) and value and _is_number(value[-1]):
            yield Offer("path", f"{path_of(place)}[*]", _text(value[-1]))
        elif isinstance(place[-1], str) and _is_number(value):
            yield Offer("path", path_of(place), _text(value))


def _walk(data: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    if len(place) < DEEPEST:
        for step, value in data.items() if isinstance(data, dict) else enumerate(data if type(data) is list else ()):
            if isinstance(step, str):
                yield (*place, step), value
            if isinstance(value, dict | list):
                yield from _walk(value, (*place, step))


def _at_path(metric: Metric, data: Any) -> list[Any]:
    import jmespath

    path = str(metric.rule.path)
    try:
        found = jmespath.search(path, _without_nulls(data))
    except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
        raise Unreadable(f"its path cannot be followed: {str(error)[:200]}") from None
    if isinstance(found, list) and (_SELECTS_SEVERAL.search(path) or (found and metric.rule.take)):
        return found
    return [] if found is None else [found]


def _without_nulls(data: Any) -> Any:
    """JMESPath takes a null for a key that is not there, and the value before it would then stand in."""
    if isinstance(data, dict):
        return {key: _without_nulls(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_without_nulls(value) for value in data]
    return math.nan if data is None else data


def _sighting(path: str, value: Any, position: tuple[int, int]) -> Sighting:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    text = _text(value)
    sighting = Sighting(text, f"{path}: {text}", position)
    if isinstance(value, list) and value and _is_number(value[-1]):
        return sighting._replace(fault=f"it is a list, not one number; give {{path: {yaml_text(f'{path}[*]')}}}")
    if isinstance(value, dict) and (inner := [offer.where for offer in document_offers(value)][:MOST_LISTED]):
        paths = [f"{path}.{where}" for where in inner]
        choices = " or ".join(f"{{path: {yaml_text(where)}}}" for where in paths)
        return sighting._replace(fault=f"it is a mapping, not one number; under `metrics`, choose {choices}")
    if isinstance(value, str) and not sighting.is_prose and not _is_number(value, or_nan=True):
        return sighting._replace(fault=f"'{text[:40]}' cannot be read for certain; write a plain number")
    return sighting


def _text(value: Any) -> str:
    if isinstance(value, dict | list):
        return ("{...}" if isinstance(value, dict) else "[...]") if value else str(value)
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # JSON can spell half a character
    return json.dumps(value).removesuffix(".0")


def _is_number(value: Any, or_nan: bool = False) -> bool:
    if not isinstance(value, str):
        return isinstance(value, float)
    try:
        reading, is_all = read_value(value)
    except Unreadable:
        return False
    return is_all and (or_nan or not math.isnan(reading.value))


def _epoch(data: Any) -> float | None:
    return parse_number(_text(data["epoch"])) if isinstance(data, dict) and "epoch" in data else None
