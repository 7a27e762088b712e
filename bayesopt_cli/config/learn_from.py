"""Read `learn_from`. The files that it names are opened only when a model needs them."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from bayesopt_cli.config.config import SourceFile
from bayesopt_cli.config.metrics import build_objectives
from bayesopt_cli.config.nodes import Node
from bayesopt_cli.core.figures import counted, listing
from bayesopt_cli.core.goal import Goal


def build_sources(
    items: Sequence[Node | dict[str, Any]], goals: Sequence[Goal], node: Node, locate: Callable[[Node], Path]
) -> Iterator[SourceFile]:
    seen: set[Path] = set()
    for item, place in zip(items, node.items or [node], strict=False):
        given = item if isinstance(item, dict) else {"file": item}
        if "file" not in given:
            raise place.error("this item of learn_from names no file. Write {file: old.csv, maximize: accuracy}.")
        if (path := locate(given["file"])) in seen:
            raise place.error(f"learn_from lists {given['file'].describe()} twice. Keep one.")
        seen.add(path)
        theirs = list(build_objectives(given, place)) if len(given) > 1 else []
        yield SourceFile(str(given["file"].text), path, _paired(goals, theirs, place))


def _paired(ours: Sequence[Goal], theirs: Sequence[Goal], place: Node) -> dict[str, Goal]:
    """Equal names belong together, and the others in their order."""
    pairs = {goal.name: goal for goal in theirs if any(goal.name == own.name for own in ours)}
    renamed, left = ([goal for goal in goals if goal.name not in pairs] for goals in (theirs, ours))
    if renamed and len(renamed) != len(left):
        raise place.error(
            f"this search has {counted(len(ours), 'objective')} ({listing([goal.name for goal in ours])}), and this "
            f"item of learn_from names {len(theirs)}. Name one for each, in the same order."
        )
    return pairs | {own.name: goal for own, goal in zip(left, renamed, strict=False)}
