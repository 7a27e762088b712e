"""Read a YAML file into nodes, within limits.

The nodes are built from the parser's events, so that PyYAML's YAML 1.1 types and its recursion never come into play.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from bayesopt_cli.config.nodes import Entry, Node, shorten
from bayesopt_cli.core.errors import InputError, did_you_mean

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_EXPANDED = 2_000_000  # characters and nodes, with every alias written out

_TOO_DEEP = f"lists and mappings nest deeper than the limit of {MAX_DEPTH}."
_ESCAPED_PAIR = r"(?i)\\\\|((?-i:\\u)d[89ab][0-9a-f]{2}(?-i:\\u)d[c-f][0-9a-f]{2})"
_STANDARD_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "seq", "map")}


def read_text(path: Path) -> str:
    """Raises ValueError, with the end of a sentence."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError("is larger than the limit of 1 MB")
        return content.decode("utf-8-sig")
    except FileNotFoundError:
        raise ValueError("does not exist") from None
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValueError(f"is not UTF-8 text (line {line}). Save it as UTF-8") from None


def read_document(path: Path) -> Node:
    """A script or a ledger given in its place gets no lecture on YAML."""
    try:
        root = parse_document(read_text(path), str(path))
        if root.entries is not None:
            return root
        fault = "is empty" if root.data is None else "is not a config, which is a mapping of keys to values"
    except ValueError as error:
        fault = str(error)
    except InputError as error:
        if path.suffix.lower() in ("", ".yaml", ".yml", ".json"):
            raise
        fault = f"does not look like a config ({str(error).splitlines()[0]})"
    others = sorted(set(Path().glob("*.y*ml")) - {path})
    nearby = [str(file) for file in sorted(others, key=lambda file: not file.with_suffix(".bayesopt").is_dir())]
    hint = did_you_mean(str(path), nearby) or "".join(f" Did you mean '{file}'?" for file in nearby[:1])
    raise InputError(f"{path} {fault}.{hint or ' `bayesopt init` writes a config to start from.'}")


def parse_document(text: str, source: str) -> Node:
    try:
        return _parse(text, source)
    except InputError as error:
        from bayesopt_cli.config.secrets import masked_quotations

        raise InputError(masked_quotations(str(error), text)) from None


def _parse(text: str, source: str) -> Node:
    if text.lstrip().startswith("{"):  # JSON writes an emoji as a pair of escapes, which YAML does not join
        text = re.sub(_ESCAPED_PAIR, lambda match: json.loads(f'"{match[0]}"') if match[1] else match[0], text)
    try:
        return _Builder(text, source).document()
    except yaml.YAMLError as error:
        if isinstance(error, yaml.MarkedYAMLError) and "nesting depth" in str(error.problem) and error.problem_mark:
            raise Node(source, error.problem_mark.line + 1).error(_TOO_DEEP) from None
        from bayesopt_cli.config.syntax_errors import explain

        line, message = explain(error, text)
        raise Node(source, line).error(message) from None


class _Builder:
    def __init__(self, text: str, source: str) -> None:
        self.events: Iterator[Any] = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        self.text = text
        self.source = source
        self.anchors: dict[str, tuple[Node, int, int]] = {}  # with the node's expanded size and its height
        self.size = 0
        self.deepest = 0

    def document(self) -> Node:
        roots = [self._node(next(self.events), 0) for event in self.events if type(event) is yaml.DocumentStartEvent]
        roots = [root for root in roots if root.data is not None]
        if len(roots) > 1:
            raise roots[1].error("a second YAML document starts here. Remove the '---' above it.")
        return roots[0] if roots else Node(self.source, None, "", is_plain=True)

    def _node(self, event: Any, depth: int) -> Node:
        node = Node(self.source, event.start_mark.line + 1)
        if type(event) is yaml.AliasEvent:
            if event.anchor not in self.anchors:
                raise node.error(
                    f"*{event.anchor} refers to no earlier &{event.anchor}. If it is text, put it in quotes."
                )
            target, size, height = self.anchors[event.anchor]
            self._grow(node, size, depth + height)
            return target
        if event.tag is not None and event.tag not in _STANDARD_TAGS:
            raise node.error(f"YAML reads {shorten(event.tag)} as a tag. If it is text, put the value in quotes.")
        size_before, deepest_outside, self.deepest = self.size, self.deepest, 0
        self._grow(node, 1 + len(getattr(event, "value", "")), depth)
        if type(event) is yaml.ScalarEvent:
            if "\0" in event.value:
                raise node.error("text cannot hold a NUL character. For a backslash and a zero, use single quotes.")
            node.text = event.value
            node.is_plain = not event.style if event.tag is None else not event.tag.endswith(":str")
            if "\\ " in event.value and event.style not in ("|", '"'):
                node.continued = self._continued(event)
        elif type(event) is yaml.SequenceStartEvent:
            node.items = self._children(depth)
        else:
            self._fill_mapping(node, self._children(depth), event.flow_style)
        if event.anchor:
            self.anchors[event.anchor] = (node, self.size - size_before, self.deepest - depth)
        self.deepest = max(self.deepest, deepest_outside)
        return node

    def _continued(self, event: Any) -> tuple[str, ...]:
        lines = self.text[event.start_mark.index : event.end_mark.index].splitlines()
        if event.style == "'":
            lines = [line.replace("''", "'") for line in [lines[0][1:], *lines[1:]]]
        return tuple(line.strip() for line in lines if line.rstrip().endswith("\\"))

    def _children(self, depth: int) -> list[Node]:
        children = []
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            children.append(self._node(event, depth + 1))
        return children

    def _grow(self, node: Node, size: int, depth: int) -> None:
        self.size += size
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise node.error(_TOO_DEEP)
        if self.size > MAX_EXPANDED:
            raise node.error("with its aliases written out, the file is larger than the limit of 2 MB.")

    def _fill_mapping(self, node: Node, children: list[Node], is_flow: bool) -> None:
        entries: dict[str, Entry] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if key.text is None:
                raise key.error(f"a key must be a name, not {key.describe()}. If this is text, put it in quotes.")
            if is_flow and entries and key.text.isdigit() and value.text == "":
                raise key.error(f"a comma separates items, so {key.text} stands alone. Write decimals with a point.")
            if key.text in entries:
                first = entries[key.text].key.line
                raise key.error(f"duplicate key {key.describe()}: it is also on line {first}. Keep one of them.")
            entries[key.text] = Entry(key, value)
        if is_flow and len(children) == 2 and children[1].text == "" and children[1].is_plain:
            node.text = f"{{{children[0].text}}}"
        if "<<" in entries and entries["<<"].key.is_plain:
            merged = entries.pop("<<").value
            for base in merged.items or [merged]:
                if base.entries is None:
                    raise base.error(f"'<<' merges mappings, not {base.describe()}.")
                entries |= {name: entry for name, entry in base.entries.items() if name not in entries}
        node.entries = entries
