"""Follow a `sh` script's quoting, to learn where each placeholder stands."""

import re
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from bayesopt_cli.placeholders.parse import Placeholder, parse


class Context(Enum):
    BARE = "outside quotes"
    TOUCHING = "against shell syntax"  # bare, but even a plain value could merge with a neighbour: {n}>file
    SINGLE = "single quotes"
    DOUBLE = "double quotes"
    COMMENT = "a comment"
    ARITHMETIC = "$((...))"
    BACKTICKS = "backticks"
    EXPANSION = "${...}"
    DOLLAR_QUOTES = "$'...'"
    HERE_DOCUMENT = "a here-document"


# In the others, quoting is impossible or differs between shells.
QUOTABLE = (Context.BARE, Context.TOUCHING, Context.SINGLE, Context.DOUBLE)


class Site(NamedTuple):
    placeholder: Placeholder
    context: Context
    delimiter: str = ""  # of the here-document, if this line could come to spell it


_HOLE = "\0"  # stands for a placeholder; no command can hold it
_WORD_ENDS = " \t\n;&|()<>"
_TOKEN = r"(?s)\\.|\$\(\(|\$[({'$]|\$[A-Za-z_][A-Za-z0-9_]*|<<[<-]?|[A-Za-z]+|."
_DELIMITER = r"""[ \t]*((?:'[^']*'|"[^"]*"|\\.|[^\s;&|()<>'"\\])+)"""
_BEFORE_COMMAND = r"(?:^|[;&|(){!\n]|\b(?:if|then|elif|else|do|while|until))[ \t]*\Z"
_CLOSERS = {'"': '"', "${": "}", "(": ")", "$(": ")", "$((": ")"}


@lru_cache(maxsize=16)
def parse_script(script: str, names: frozenset[str]) -> tuple[str | Site, ...]:
    """Literal text and sites, in order. A placeholder in a comment is literal text."""
    parts = parse(script, names)
    scanner = _Scanner("".join(part if isinstance(part, str) else _HOLE for part in parts))
    first, *literals = scanner.scan().split(_HOLE)
    result: list[str | Site] = [first]
    found = [part for part in parts if isinstance(part, Placeholder)]
    for placeholder, (context, delimiter), literal in zip(found, scanner.holes, literals, strict=True):
        result += [str(placeholder) if context is Context.COMMENT else Site(placeholder, context, delimiter), literal]
    return tuple(result)


class _Scanner:
    def __init__(self, script: str) -> None:
        self.script = script
        self.position = 0
        self.open: list[str] = []  # the constructs around the position, by the token that began them
        self.word = ""  # the start of the unquoted word that is being read
        self.documents: list[tuple[str, bool, bool]] = []  # announced on this line: delimiter, strips tabs, expands
        self.holes: list[tuple[Context, str]] = []

    def scan(self) -> str:
        """Note each hole's context, and return the script with nothing left that would swallow a value's start."""
        tokens = re.compile(_TOKEN)
        pieces = []
        while match := tokens.match(self.script, self.position):
            self.position = match.end()
            pieces.append(self._read(match[0]))
            if len(self.open) > 100:
                raise ValueError("the shell's quotes and brackets nest more than 100 deep")
        return "".join(pieces)

    def _read(self, token: str) -> str:
        inner = self.open[-1] if self.open else ""
        quoted = inner == '"' or (inner == "${" and '"' in self.open[-2:])
        is_code = inner not in ('"', "${") and not self._in_arithmetic()
        starts_word = is_code and not self.word
        if is_code and token != "\\\n":
            self.word = "" if token[0] in _WORD_ENDS or token == "$(" else self.word[-50:] + token

        if token.endswith(_HOLE):
            self.holes.append((self._context(Context.DOUBLE if quoted else self._bare_context()), ""))
            return "\\" + token if quoted and token != _HOLE else _HOLE
        if token == _CLOSERS.get(inner):
            self.word = "" if self.open.pop() == "(" else token
        elif token in ('"', "${", "$(") or (token == "(" and not quoted and inner != "${"):
            self.open.append(token)
            self.word = ""
        elif token == "$((":
            self.open += ["$((", "("]
        elif token == "`":
            return token + _shield(self._take(r"(?s)(?:\\.|[^`])*`?", Context.BACKTICKS))
        elif token == "'" and not quoted:
            return token + self._take(r"[^']*'?", self._context(Context.SINGLE))
        elif token == "$'" and not quoted:
            return token + self._take(r"(?s)(?:\\.|[^'])*'?", Context.DOLLAR_QUOTES)
        elif token[0] == "$" and self.script.startswith(_HOLE, self.position):
            return _shield(token + _HOLE)[:-1]
        elif token == "#" and is_code and self.word.endswith(_HOLE + token):
            return "\\#"  # no comment, even if the placeholder comes to nothing
        elif is_code:
            return token + self._after_code(token, starts_word)
        return token

    def _after_code(self, token: str, starts_word: bool) -> str:
        """Comments, here-documents, and `case`, whose patterns end in a bracket that closes nothing."""
        if token == "#" and starts_word:
            self.word = ""
            return self._take(r"[^\n]*", Context.COMMENT)
        if token in ("<<", "<<-"):
            word = self._take(f"(?:{_DELIMITER})?", Context.HERE_DOCUMENT)
            if _HOLE in word:
                raise ValueError("a placeholder cannot be the word that ends a here-document")
            delimiter = re.sub(r"""['"\\]""", "", word.strip())
            self.documents.append((delimiter, token == "<<-", delimiter == word.strip()))
            return word
        if token == "\n":
            documents, self.documents = self.documents, []
            return "".join(self._here_document(*document) for document in documents)
        if token in ("case", "esac") and starts_word and self._next() in _WORD_ENDS:
            before = self.script[max(self.position - 200, 0) : self.position - len(token)]
            if re.search(_BEFORE_COMMAND, before):
                if token == "case":
                    self.open.append(token)
                elif self.open[-1:] == ["case"]:
                    self.open.pop()
        return ""

    def _here_document(self, delimiter: str, strips_tabs: bool, expands: bool) -> str:
        lines = []
        pattern = r"(?s)(?:\\.|[^\n])*\n?" if expands else r"[^\n]*\n?"
        while line := self._take(pattern, Context.HERE_DOCUMENT):
            lines.append(_shield(line) if expands else line)
            content = (line.lstrip("\t") if strips_tabs else line).removesuffix("\n")
            if content == delimiter:
                break
            if (count := line.count(_HOLE)) and set(content) <= {_HOLE, *delimiter}:
                self.holes[-count:] = [(Context.HERE_DOCUMENT, delimiter)] * count
        return "".join(lines)

    def _take(self, pattern: str, context: Context) -> str:
        match = re.compile(pattern).match(self.script, self.position)
        assert match
        self.position = match.end()
        self.holes += [(context, "")] * match[0].count(_HOLE)
        return match[0]

    def _next(self) -> str:
        return self.script[self.position : self.position + 1]

    def _in_arithmetic(self) -> bool:
        return next((token for token in reversed(self.open) if token in ("$(", "$((")), "") == "$(("

    def _context(self, usual: Context) -> Context:
        if self._in_arithmetic():
            return Context.ARITHMETIC
        return Context.EXPANSION if "${" in self.open else usual

    def _bare_context(self) -> Context:
        touches = self._next() in ("<", ">") or re.search(r"\{[^}.]*\Z|^~[^/]*\Z", self.word)
        return Context.TOUCHING if touches else Context.BARE


def _shield(text: str) -> str:
    """In text that the shell expands, keep a `$name` or a backslash from taking in the value that follows it."""

    def shield(match: re.Match[str]) -> str:
        if match["variable"]:
            return f"${{{match['variable']}}}"
        return "\\" + match[0] if match[0] == "\\" + _HOLE else match[0]

    return re.sub(rf"(?s)\\.|\$\$|\$(?P<variable>[A-Za-z_][A-Za-z0-9_]*)(?={_HOLE})", shield, text)
