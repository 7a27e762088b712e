"""Output that only quotes a metric's name: warnings, tracebacks, listings of source code, a shell's trace."""

import re

LINES_BACK = 12  # a traceback may quote a statement of several lines

_WARNING = re.compile(r":[0-9]+: \w*Warning: ")
_FRAME = re.compile(r'File "[^"]*", line [0-9]+')
_LISTING = re.compile(
    r"""
      \++\                                      # set -x
    | \s*(?:│\s*)?(?:❱|-*>)\s*[0-9]+\           # the line at fault, as rich and IPython mark it
    | (?:│\ +|\ {2,})[0-9]+\ (?:[│|]\ +)*+[\w .]+\ =\   # its neighbours, and a compiler's
    | In\ [\w.]+\(.*\)\ :                        # R
    | [>E]\ {3,}                                # pytest
    | \S+\.\w+:[0-9]+:(?:[0-9]+:)?\ (?:warning|error|note):
    """,
    re.VERBOSE,
)
_PROCESS = re.compile(r"\[\w{1,20}\]: |\(\w{1,40} pid=[0-9]+\) ")  # which torchrun and Ray put before each line
_CARET = re.compile(r"\n[ |]*[~^]*\^[~^]*[ \t]*(?:\n|$)")
_OPEN_CALL = re.compile(r"\w\((?:[^()]|\([^()]*\))*$")


def is_quotation(text: str, line: tuple[int, int], position: int) -> bool:
    """Whether the name at `position` stands in such a line."""
    start, end = line
    if (prefix := _PROCESS.match(text, start, position)) and start:
        lines = text[max(0, start - 1000) : start].split("\n")
        own = "".join(f"{earlier.removeprefix(prefix[0])}\n" for earlier in lines if earlier.startswith(prefix[0]))
        text, position = own + text[prefix.end() : end], len(own) + position - prefix.end()
        start, end = len(own), len(text)
    if _WARNING.search(text, start, position) or _LISTING.match(text, start, end) or _CARET.match(text, end):
        return True
    if not start:
        return False
    is_indented = text.startswith("  ", start)
    above = text[max(0, start - 1000) : start - 1]
    if is_indented and "Warning: " in above and _quotes_for_warning(above, text[start:end]):
        return True
    if 'File "' not in above or not (text.startswith("    ", start) or re.match(r"[\w.]+: ", text[start:position])):
        return False
    for earlier in reversed(above.split("\n")[-LINES_BACK:]):
        if _FRAME.search(earlier):
            return True
        if not earlier.startswith("    "):
            break
    return False


def _quotes_for_warning(above: str, line: str) -> bool:
    """The source follows the message, which may have several lines, and is indented by exactly two spaces."""
    if line[2:3].isspace():
        return False
    lines = above.split("\n")[-LINES_BACK:]
    if _WARNING.search(lines[-1]):
        return True
    for earlier in reversed(lines):
        if _WARNING.search(earlier):
            return "=" in line
        if earlier.startswith("  "):
            break
    return False


def is_argument(before: str, value: str) -> bool:
    """A setting, as in `Namespace(lr=0.1, loss='mse')`."""
    return before.endswith("=") and bool(re.match(r"""["'][^\W\d]""", value) and _OPEN_CALL.search(before[-1000:]))
