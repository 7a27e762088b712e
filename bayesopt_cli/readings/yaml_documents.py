"""A YAML file as a source."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import yaml

from bayesopt_cli.core.quantities import parse_number
from bayesopt_cli.core.values import Unreadable
from bayesopt_cli.readings.places import document_offers, in_document
from bayesopt_cli.readings.sightings import Metric, Offer, Sighting, Source

MOST_BYTES = 4_000_000
MOST_NODES = 1_000_000  # a few aliases can stand for any number


class YamlSource(Source):
    _nodes = 0

    def sightings(self, metric: Metric, part: int) -> list[Sighting]:
        return [found for index, data in enumerate(self._documents) for found in in_document(metric, data, (0, index))]

    def offers(self) -> Iterator[Offer]:
        for data in reversed(self._documents):
            yield from document_offers(data)

    @cached_property
    def _documents(self) -> list[Any]:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            raw = file.read(MOST_BYTES + 1)
        if len(raw) > MOST_BYTES:
            raise Unreadable(f"{self.path.name} is over the limit of {MOST_BYTES // 10**6} MB; write JSON Lines")
        try:
            return [data for root in yaml.compose_all(raw, yaml.BaseLoader) for data in self._split(root)]
        except (yaml.YAMLError, RecursionError) as error:
            raise Unreadable(f"{self.path.name} is not YAML: {' '.join(str(error).split())[:200]}") from None

    def _split(self, root: yaml.Node) -> Iterator[Any]:
        """Where a script has appended one mapping to another, a key that comes again begins the next."""
        if not isinstance(root, yaml.MappingNode):
            yield self._data(root)
            return
        data: dict[str, Any] = {}
        for key, value in root.value:
            if _key(key) in data:
                yield data
                data = {}
            data[_key(key)] = self._data(value)
        yield data

    def _data(self, node: yaml.Node) -> Any:
        """Tags are never run, and what is no plain number stays text: YAML would take `1:30` for 90."""
        self._nodes += 1
        if self._nodes > MOST_NODES:
            raise Unreadable(f"{self.path.name} is over the limit of {MOST_NODES:,} values")
        if isinstance(node, yaml.MappingNode):
            return {_key(key): self._data(value) for key, value in node.value}
        if isinstance(node, yaml.SequenceNode):
            return [self._data(item) for item in node.value]
        return node.value if (number := parse_number(node.value)) is None else number


def _key(node: yaml.Node) -> str:
    return node.value if isinstance(node.value, str) else ""
