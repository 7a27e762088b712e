"""Write a value so that Hydra reads it. To it, `a,b` is a sweep and `x=1` a syntax error."""

import re

# The parts of Hydra's grammar for overrides that need no quotes.
_WORD = r"(?:\\[\\()\[\]{}:=, \t]|\$\{[^}]+\}|[A-Za-z0-9_/\\+.$%*@?|-])++"
_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
# A value's shape has w for each word, and v for text in quotes or a container.
_VALUE = r"(?:v|[w:]+)"
_CONTAINER = rf"\[(?:{_VALUE}(?:,{_VALUE})*)?\]|\{{(?:w+:{_VALUE}(?:,w+:{_VALUE})*)?\}}"
_DEEPEST = 20


def hydra_value(text: str) -> str:
    """What Hydra reads as one value stays as it is, be it a number, a list, a mapping or text in quotes."""
    if not text or (text == text.strip() and _is_one_value(text)):
        return text
    return "'" + re.sub(r"(\\*)('|\Z)", lambda end: end[1] * 2 + (end[2] and "\\'"), text) + "'"


def _is_one_value(text: str) -> bool:
    shape = re.sub(rf"({_QUOTED})|({_WORD})|[ \t]", lambda part: "v" if part[1] else "w" if part[2] else "", text)
    if re.fullmatch("[w:]+", shape):  # it would halve the backslashes of a path
        return not re.search(r"\\[\\ \t]", text) or bool(re.search(r"\\[()\[\]{}:=,]", text))
    for _ in range(_DEEPEST):
        shape = re.sub(_CONTAINER, "v", shape)
    return shape == "v"
