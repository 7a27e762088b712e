"""What every setting is judged on: files, names, or numbers from 0."""

import glob
import os
from pathlib import Path

from bayesopt_cli.config.keys import MAX_VALUES
from bayesopt_cli.config.kinds import whole
from bayesopt_cli.config.nodes import Node, shorten
from bayesopt_cli.core.space import Data


def build_instances(given: Node | list[Node], node: Node, folder: Path) -> dict[str, Data]:
    """By spelling. A file's name is relative to `folder` if its glob is."""
    if isinstance(given, Node) and given.number is not None and given.is_plain:
        return {str(index): index for index in range(whole(1, MAX_VALUES).read(given, "instances"))}
    instances: dict[str, Data] = {}
    for item in given if isinstance(given, list) else [given]:
        text = str(item.text)
        is_glob = item is given or ("*" in text and not os.path.lexists(folder / text))
        found = {name: name for name in _files(item, folder)} if is_glob else {text: item.data}
        for name in found.keys() & instances.keys():
            raise item.error(f"instances has {shorten(name)} twice. Keep one.")
        for name in found:
            if not (name.strip() and name.isprintable()):
                raise item.error(f"the instance {name!a:.80} is blank, or holds what is not text. Rename it.")
        instances |= found
    if not 0 < len(instances) <= MAX_VALUES:
        raise node.error(f"there are {len(instances):,} instances. Give from 1 to {MAX_VALUES:,}.")
    return instances


def _files(node: Node, folder: Path) -> list[str]:
    """A name that starts with a dash would be read as an option."""
    if not (names := glob.glob(os.path.expanduser(str(node.text)), root_dir=folder, recursive=True)):
        raise node.error(f"instances: {node.describe()} matches nothing in {folder}. Correct it, or write a list.")
    return sorted(f"./{name}" if name.startswith("-") else name for name in names)
