"""W&B reads a sweep as YAML 1.1, where `yes` is true and `1_000` a number, and passes values as Python writes them."""

from contextlib import suppress

import yaml

from bayesopt_cli.config.nodes import Node

_KINDS = {f"tag:yaml.org,2002:{kind}" for kind in ("bool", "int", "float")}
_LONGEST = 100


def respell(node: Node) -> None:
    """Give each scalar in and under the node the text that the agent would pass."""
    if node.items is not None or node.entries is not None:
        for child in node.items or [entry.value for entry in (node.entries or {}).values()]:
            respell(child)
    elif node.text and node.is_plain and len(node.text) <= _LONGEST:
        kind = yaml.resolver.Resolver().resolve(yaml.ScalarNode, node.text, (True, False))
        if kind in _KINDS:
            with suppress(ValueError):  # 0x_ has the shape of a number, and no digit
                node.text = str(yaml.safe_load(node.text))
