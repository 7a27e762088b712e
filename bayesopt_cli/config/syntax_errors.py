"""Explain YAML that does not parse. The usual cause is text that needs quotes, so show the line with them."""

import json
import re
from collections.abc import Callable, Iterator

import yaml

from bayesopt_cli.core.errors import InputError

LONGEST_LINE = 1000  # that is shown or mended

_KEY_AND_VALUE = r"( *(?:- +)*(?:[\w./-]+: +)?)(\S.*)"
_FLOW_ITEM = r"""(?<=[\[,:])( *)((?:[^\s,\[\]{}'":][^,\[\]{}'":]*)?(?:\{[\w./:-]+\}[^,\[\]{}]*)+)"""
_FLOW_PATTERN = r"""(\bpattern: +)([^\s'"].*?)(?=, *\w+: |\}+$)"""


def explain(error: yaml.YAMLError, text: str, parse: Callable[[str], object]) -> tuple[int, str]:
    """The line at fault, and a message."""
    lines = re.split(r"\r\n|[\n\r\x85\u2028\u2029]", text)
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        control = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]"
        index = next((index for index, line in enumerate(lines) if re.search(control, line)), 0)
        return index + 1, "YAML cannot hold a control character. Remove it, and save the file as UTF-8."

    noticed = min(error.problem_mark.line, len(lines) - 1)
    began = min(error.context_mark.line, noticed) if error.context_mark else noticed
    for index in range(max(began - 1, 0), noticed + 1):
        if re.match(r"\s*(?:[\w./-]+:|-)?\xa0", lines[index][:LONGEST_LINE]):
            return index + 1, "there is a no-break space here, as pasting from a page leaves. Type an ordinary space."
        if lines[index].startswith("```"):
            return index + 1, "``` is Markdown, not YAML. Remove the lines that begin with it."
    is_unclosed = bool(re.search("flow|quoted scalar|simple key", error.context or ""))
    for index in dict.fromkeys([began, noticed] if is_unclosed else [noticed]):
        for mended in _with_quotes(lines[index]):
            if _parses_beyond(noticed, "\n".join([*lines[:index], mended, *lines[index + 1 :]]), parse):
                return index + 1, f"YAML needs quotes here ({error.problem}). Write:\n  {mended.strip()}"

    index = began if is_unclosed else noticed
    if "\t" in re.split(r"\S", lines[noticed], maxsplit=1)[0]:
        index, advice = noticed, "Indent with spaces, not tabs."
    elif "simple key" in (error.context or ""):
        advice = "A key needs a colon and a space after it."
    elif is_unclosed:
        advice = "Check that each bracket and quote is closed, and that commas separate the items."
    else:
        advice = "Check the indentation, and the colon after each key, here and on the line above."
    shown = "".join(filter(str.isprintable, lines[index].strip()[:LONGEST_LINE]))
    return index + 1, f"this is not valid YAML ({error.problem}). {advice}\n  {shown}".rstrip()


def _with_quotes(line: str) -> Iterator[str]:
    match = re.fullmatch(_KEY_AND_VALUE, line.rstrip()) if len(line) <= LONGEST_LINE else None
    if not match or not match[1].strip():
        return
    head, value = match.groups()
    if re.match(r"\[|\{ *[\w./-]+: ", value):
        for pattern in (_FLOW_ITEM, _FLOW_PATTERN):
            value = re.sub(pattern, lambda item: item[1] + _quote(item[2].strip()), value)
        yield head + value
        if not re.match(r"\[+ .* \]+ *[&|;]", match[2]):  # the shell's `[ -f x ] && ...`
            return
    value = match[2]
    if re.fullmatch(r'"[^"]*"', value):  # double quotes give backslashes a meaning
        yield head + _quote(value[1:-1])
    elif value[0] not in "'\"" or value.count(value[0]) > 1:
        yield head + _quote(re.sub(r"""\s+#[^'"]*$""", "", value))


def _quote(text: str) -> str:
    if "'" in text and not re.search(r'["\\]', text):
        return json.dumps(text, ensure_ascii=False)
    return "'" + text.replace("'", "''") + "'"


def _parses_beyond(line: int, text: str, parse: Callable[[str], object]) -> bool:
    try:
        parse(text)
    except yaml.MarkedYAMLError as error:
        return error.problem_mark is not None and error.problem_mark.line > line
    except (yaml.YAMLError, InputError):
        pass
    return True
