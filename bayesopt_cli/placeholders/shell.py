"""Follow a bash script's quoting, to learn where each placeholder stands, and what is code."""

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
    ARITHMETIC = "the shell's arithmetic"
    BACKTICKS = "backticks"
    EXPANSION = "${...}"
    DOLLAR_QUOTES = "$'...'"
    HERE_DOCUMENT = "a here-document"
    DUPLICATION = "the word after >&"  # bash expands it twice


# In the others, quoting is impossible or differs between shells.
QUOTABLE = (Context.BARE, Context.TOUCHING, Context.SINGLE, Context.DOUBLE)


class Site(NamedTuple):
    placeholder: Placeholder
    context: Context
    delimiter: str = ""  # of the here-document, if this line could come to spell it


HOLE = "\0"  # stands for a placeholder; no command can hold it
_WORD_ENDS = " \t\n;&|()<>"
_TOKEN = r"(?s)\\.|\$\(\(|\$[({'$[]|\$[A-Za-z_][A-Za-z0-9_]*|<<[<-]?|[A-Za-z]+|."
_DELIMITER = r"""[ \t]*((?:'[^']*'|"[^"]*"|\\.|[^\s;&|()<>'"\\])+)"""
_COMMAND_START = r"(?:^|[;&|(){!\n]|\b(?:if|then|elif|else|do|while|until))[ \t]*"
_BEFORE_COMMAND = _COMMAND_START + r"\Z"
_BEFORE_INDEX = rf"(?:{_COMMAND_START}(?:(?:declare|local|typeset|-\w+|\w+=\S*) +)*\w+|=\((?:[^()]*\s)?)\[\Z"
_CLOSERS = {'"': '"', "${": "}", "(": ")", "$(": ")", "$((": ")", "[": "]"}
_NUMBER_TEST = r"\s-(?:eq|ne|lt|le|gt|ge|v)\s"
_REACH = 200  # of a look at the text around the position


@lru_cache(maxsize=16)
def parse_script(script: str, names: frozenset[str]) -> tuple[str | Site, ...]:
    """Literal text and sites, in order. A placeholder in a comment is literal text."""
    parts = parse(script, names)
    (first, *literals), holes = split_at_holes("".join(part if isinstance(part, str) else HOLE for part in parts))
    result: list[str | Site] = [first]
    found = [part for part in parts if isinstance(part, Placeholder)]
    for placeholder, (context, delimiter), literal in zip(found, holes, literals, strict=True):
        result += [str(placeholder) if context is Context.COMMENT else Site(placeholder, context, delimiter), literal]
    return tuple(result)


def split_at_holes(script: str) -> tuple[list[str], list[tuple[Context, str]]]:
    """The texts around the holes, and each hole's context and delimiter."""
    scanner = _Scanner(script)
    return scanner.scan().split(HOLE), scanner.holes


def skeleton(script: str) -> str:
    """As long as the script, with only its code: other parts of words are `_`; comments and here-documents, blank."""
    scanner = _Scanner(script)
    scanner.scan()
    return "".join(scanner.skeleton)


class _Scanner:
    def __init__(self, script: str) -> None:
        self.script = script
        self.position = 0
        self.open: list[str] = []  # the constructs around the position, by the token that began them
        self.word = ""  # the start of the unquoted word that is being read
        self.documents: list[tuple[str, bool, bool]] = []  # announced on this line: delimiter, strips tabs, expands
        self.holes: list[tuple[Context, str]] = []
        self.skeleton: list[str] = []

    def scan(self) -> str:
        """Note each hole's context, and return the script with nothing left that would swallow a value's start."""
        tokens = re.compile(_TOKEN)
        pieces = []
        while match := tokens.match(self.script, self.position):
            self.position = match.end()
            was_code, was_in_word = self._is_code(), bool(self.word)
            pieces.append(self._read(match[0]))
            self.skeleton.append(self._bones(match[0], pieces[-1], was_code, was_in_word))
            if len(self.open) > 100:
                raise ValueError("the shell's quotes and brackets nest more than 100 deep")
        return "".join(pieces)

    def _bones(self, token: str, piece: str, was_code: bool, was_in_word: bool) -> str:
        if token == "$(" or (token == ")" and was_code):
            return token
        if token == "`" and re.fullmatch(r"`[^\\]*`", piece):
            return f"`{skeleton(piece[1:-1])}`"
        if not was_code or (token == "(" and not self._is_code()):
            return "_" * len(piece)
        if (token == "#" or token == "\\\n") and not was_in_word:
            return " " * len(piece)
        if token in ("\n", "<<", "<<-"):
            return token.ljust(len(piece), " " if token == "\n" else "_")
        return piece if piece == token and token[0] not in "\\\"'`" and self._is_code() else "_" * len(piece)

    def _read(self, token: str) -> str:
        inner = self.open[-1] if self.open else ""
        quoted = inner == '"' or (inner == "${" and '"' in self.open[-2:])
        is_code = self._is_code()
        starts_word = is_code and not self.word
        opens_index = token == "[" and (inner == "[" or (is_code and self._is_at_index()))
        if is_code and token != "\\\n":
            self.word = "" if token[0] in _WORD_ENDS or token == "$(" else self.word[-50:] + token

        if token.endswith(HOLE):
            self.holes.append((self._context(Context.DOUBLE if quoted else self._bare_context()), ""))
            return "\\" + token if quoted and token != HOLE else HOLE
        if token == _CLOSERS.get(inner):
            self.word = "" if self.open.pop() == "(" else token
        elif token == "(" and starts_word and self._is_at_double_brackets():
            self.open.append("$((")
        elif token == "$[" or opens_index:
            self.open.append("[")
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
        elif token[0] == "$" and self.script.startswith(HOLE, self.position):
            return _shield(token + HOLE)[:-1]
        elif token == "#" and is_code and self.word.endswith(HOLE + token):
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
            if HOLE in word:
                raise ValueError("a placeholder cannot be the word that ends a here-document")
            delimiter = re.sub(r"""['"\\]""", "", word.strip())
            self.documents.append((delimiter, token == "<<-", delimiter == word.strip()))
            return word
        if token == "\n":
            documents, self.documents = self.documents, []
            return "".join(self._here_document(*document) for document in documents)
        is_keyword = token in ("case", "esac") and starts_word and self._next() in _WORD_ENDS
        if is_keyword and re.search(_BEFORE_COMMAND, self._before().removesuffix(token)):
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
            if (count := line.count(HOLE)) and set(content) <= {HOLE, *delimiter}:
                self.holes[-count:] = [(Context.HERE_DOCUMENT, delimiter)] * count
        return "".join(lines)

    def _take(self, pattern: str, context: Context) -> str:
        match = re.compile(pattern).match(self.script, self.position)
        assert match
        self.position = match.end()
        self.holes += [(context, "")] * match[0].count(HOLE)
        return match[0]

    def _next(self) -> str:
        return self.script[self.position : self.position + 1]

    def _before(self) -> str:
        return self.script[max(self.position - _REACH, 0) : self.position]

    def _after(self) -> str:
        return self.script[self.position : self.position + _REACH]

    def _is_code(self) -> bool:
        return self.open[-1:] not in (['"'], ["${"]) and not self._in_arithmetic()

    def _in_arithmetic(self) -> bool:
        return next((token for token in reversed(self.open) if token in ("$(", "$((", "[")), "$(") != "$("

    def _is_at_double_brackets(self) -> bool:
        """After the first bracket of `((i++))`, and not of `((a); b)`."""
        depth = 0
        for bracket in re.finditer(r"[()]", self._after()) if self._next() == "(" else ():
            depth += 1 if bracket[0] == "(" else -1
            if not depth:
                return self.script.startswith(")", self.position + bracket.end())
        return self._next() == "("

    def _is_at_index(self) -> bool:
        """After the bracket of `sizes[1]=`."""
        assigns = re.match(r"[^\n]*?\]\+?=", self._after())
        return bool(assigns and re.search(_BEFORE_INDEX, self._before()))

    def _is_evaluated(self) -> bool:
        """Whether a command takes this word, even in quotes, for arithmetic: there, `a[$(...)]` runs."""
        before = self._before()
        if re.search(rf"{_COMMAND_START}(?:let|(?:declare|local|typeset) +-\w*i\w*) [^;&|\n]*\Z", before):
            return True
        if test := re.search(r"\[\[\s(?:(?!\]\]).)*\Z", before, re.DOTALL):
            operands = re.split(r"&&|\|\|", test[0])[-1] + re.split(r"&&|\|\||\]\]", self._after())[0]
            return bool(re.search(_NUMBER_TEST, operands))
        return False

    def _context(self, usual: Context) -> Context:
        if self._in_arithmetic() or self._is_evaluated():
            return Context.ARITHMETIC
        if re.search(r">&[ \t]*[^\s;&|()<>]*\Z", self._before()):
            return Context.DUPLICATION
        return Context.EXPANSION if "${" in self.open else usual

    def _bare_context(self) -> Context:
        touches = self._next() in ("<", ">") or re.search(r"\{[^}]*(?<!\.\.)\Z|^~[^/]*\Z", self.word)
        return Context.TOUCHING if touches else Context.BARE


def _shield(text: str) -> str:
    """In text that the shell expands, keep a `$name` or a backslash from taking in the value that follows it."""

    def shield(match: re.Match[str]) -> str:
        if match["variable"]:
            return f"${{{match['variable']}}}"
        return "\\" + match[0] if match[0] == "\\" + HOLE else match[0]

    return re.sub(rf"(?s)\\.|\$\$|\$(?P<variable>[A-Za-z_][A-Za-z0-9_]*)(?={HOLE})", shield, text)
