"""Write values as YAML that our reader takes back as they were."""

import json
import re

from bayesopt_cli.config.nodes import Node


def yaml_text(text: str) -> str:
    """Bare if it is a word that would stay text, else in quotes."""
    if re.fullmatch(r"\w[\w./-]*", text) and Node("", None, text, is_plain=True).data == text:
        return text
    return "'" + text.replace("'", "''") + "'" if text.isprintable() else json.dumps(text)


def flow_mapping(fields: dict[str, str]) -> str:
    return "{" + ", ".join(f"{key}: {value}" for key, value in fields.items()) + "}"
