"""Where one run of the command reports each metric, and in which format."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from bayesopt_cli.core.values import Unreadable
from bayesopt_cli.readings.csv_columns import CsvSource
from bayesopt_cli.readings.metric_files import MetricFiles, NewPart
from bayesopt_cli.readings.sightings import Checkpoint, Metric, NotFound, Source
from bayesopt_cli.readings.tensorboard_events import MARK, EventSource
from bayesopt_cli.readings.text import TextSource, is_only_a_value
from bayesopt_cli.readings.yaml_documents import YamlSource

TABLES = (".csv", ".tsv")

_HEADING = re.compile(r"[^\W\d][^\s]*(?: +[^\s\d]\S*){0,3}(?<![.!])")  # a name, as opposed to a line of a log


class Sources:
    """Metrics that are read from the same place get the same source, so that their steps can be matched."""

    def __init__(
        self, logs: Sequence[Path], files: Mapping[str, MetricFiles], checkpoint: Checkpoint, is_growing: bool = False
    ) -> None:
        """`logs` are stdout and stderr; `files` are by metric."""
        self._logs, self._files, self._checkpoint, self._is_growing = logs, files, checkpoint, is_growing
        self._open: dict[tuple[type[Source], NewPart], Source] = {}

    def of(self, metric: Metric) -> list[Source]:
        """In the order in which they are tried. Raises Unreadable."""
        if not metric.rule.file:
            return [self._source(TextSource, NewPart(log)) for log in self._logs]
        files = self._files[metric.name]
        if not (written := list(files.written())):
            raise Unreadable(f"{files.name} was not written during this attempt")
        if MARK in written[0].path.name:
            return self._event_files(metric, [part for part in written if MARK in part.path.name])
        if not written[0].path.stat().st_size:
            raise Unreadable(f"{written[0].path} is empty")
        return [self._source(kind, written[0]) for kind in self._formats(metric, written[0])]

    def _formats(self, metric: Metric, part: NewPart) -> list[type[Source]]:
        rule, suffix = metric.rule, part.path.suffix.lower()
        if rule.pattern:
            return [TextSource]
        if rule.column:
            return [CsvSource]
        if suffix in (".yaml", ".yml"):
            return [YamlSource] if rule.path else [YamlSource, TextSource]
        if suffix in TABLES and not rule.path:
            table = self._source(CsvSource, part)
            assert isinstance(table, CsvSource)
            return [CsvSource] if table.has_column(metric.name) else [TextSource, CsvSource]
        return [TextSource]

    def _event_files(self, metric: Metric, written: list[NewPart]) -> list[Source]:
        """A writer begins a new file for each stage, so the newest may lack the tag."""
        sources = [self._source(EventSource, part) for part in written]
        having = [source for source in sources if isinstance(source, EventSource) and source.sightings(metric, 0)]
        for other in having[1:]:
            began, folders = having[0].times[metric.name][0], (having[0].path.parent, other.path.parent)
            if folders[0] != folders[1] and other.times[metric.name][1] >= began:
                raise Unreadable(f"it is logged in both {folders[0]} and {folders[1]}; name one of them in `file`")
        return sources

    def _source(self, kind: type[Source], part: NewPart) -> Source:
        if (kind, part) not in self._open:
            self._open[kind, part] = kind(part, self._checkpoint, self._is_growing)
        return self._open[kind, part]


def as_bare(metric: Metric, source: Source) -> Metric | None:
    """The metric as numbers without a name, if the source ends in one. Raises Unreadable if that is another's."""
    if not isinstance(source, TextSource) or metric.rule.pattern or metric.rule.path:
        return None
    lines = source.last_lines()
    if not lines or not is_only_a_value(lines[0]):
        return None
    if metric.rule.file:
        heading = next((line for line in lines if not is_only_a_value(line)), "").strip(" \t#:=\"'")
        is_header = source.path.suffix.lower() in TABLES and re.search("[,;\t]", heading)
        if (is_header or _HEADING.fullmatch(heading)) and heading.lower() != metric.name.lower():
            raise NotFound(f"not found in {metric.rule.file}, which holds another metric: '{heading[:40]}'")
    return metric._replace(is_bare=True)
