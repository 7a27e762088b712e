"""Explain YAML that does not parse."""

import re

import yaml

LONGEST_LINE = 1000  # that is shown


def explain(error: yaml.YAMLError, text: str) -> tuple[int, str]:
    """The line at fault, and a message."""
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        before = re.split(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]", text, maxsplit=1)[0]
        return before.count("\n") + 1, "YAML cannot hold a control character. Remove it, and save the file as UTF-8."
    lines = re.split(r"\r\n|[\n\r\x85\u2028\u2029]", text)
    is_unclosed = re.search("flow|quoted scalar|simple key", error.context or "")
    mark = error.context_mark if is_unclosed and error.context_mark else error.problem_mark
    index = min(mark.line, len(lines) - 1)
    if index and re.match(r"\s*[\w./-]+:\xa0", lines[index - 1]):  # YAML notices it only on the next line
        index -= 1
    line = lines[index][:LONGEST_LINE]
    if needy := re.fullmatch(r" *([\w./-]+: +)((?:\{[\w./:-]+\}|[^\s\[{'\"].*: ).*?)(?: +#[^'\"]*)?", line):
        advice = "Text that begins with a placeholder, or holds ': ', needs quotes. Write:"
        line = "{}'{}'".format(needy[1], needy[2].replace("'", "''"))
    elif "\xa0" in line:
        advice = "There is a no-break space here, as pasting from a page leaves. Type ordinary spaces."
    elif line.startswith("```"):
        advice = "``` is Markdown. Remove the lines that begin with it."
    else:
        advice = (
            "Check that the indentation is ordinary spaces, not tabs, that a colon and a space follow each key, and"
            " that each bracket and quote is closed. Put text with brackets, backslashes or a * in single quotes."
        )
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line.strip(" "))
    return index + 1, f"this is not valid YAML ({error.problem}). {advice}\n  {shown}"
