"""The commands of a shell script, and how they are joined into pipelines, lists and blocks."""

import re
from typing import Literal, NamedTuple

from bayesopt_cli.placeholders.shell import skeleton

Role = Literal["block", "condition", "function", "substitution", "process"]  # the last is <(...) or >(...)


class Stage(NamedTuple):
    """One command of a pipeline."""

    start: int
    end: int
    words: list[str]  # as written, without redirections; a block has none
    inner: list[tuple[Role, "Script"]]
    defines: str = ""  # a function's name


class Pipeline(NamedTuple):
    start: int  # before any `!` or `time`
    stages: list[Stage]
    is_negated: bool
    then: str  # the operator that follows it: &&, ||, & or nothing


Statement = list[Pipeline]  # joined by && and ||
Script = list[Statement]

_BLANKS = re.compile(r"[ \t]*")
_LINES = re.compile(r"[ \t\n]*")
_END = r"(?![^ \t\n;&|()<>`])"  # of a word
_CLOSER = re.compile(rf"\Z|\)|;;|;&|(?:then|elif|else|fi|do|done|esac|\}}){_END}")
_REDIRECTION = r"[0-9]*(?:<<<|<<-?|&>>?|>>|[<>]&|>\||<>|[<>](?!\())"
_DEEPEST = 40


def parse_commands(script: str) -> Script:
    """Raises ValueError at syntax that is wrong, or not known here."""
    if (len(script) - len(script.rstrip("\\"))) % 2:
        raise ValueError("the last backslash would escape whatever is added")
    parser = _Parser(script)
    statements = parser.script()
    parser.expect(r"\Z")
    return statements


class _Parser:
    """Reads the script's skeleton, in which quotes, comments and here-documents can mislead nothing."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.text = skeleton(source)
        self.position = 0
        self.depth = 0
        self.in_backticks = False

    def script(self) -> Script:
        self._descend()
        statements = []
        while not _CLOSER.match(self.text, self._skip(_LINES)) and not self._at_closing_backtick():
            statement = [self._pipeline()]
            while statement[-1].then in ("&&", "||"):
                self._skip(_LINES)
                statement.append(self._pipeline())
            statements.append(statement)
            if not statement[-1].then:
                self._take(r";(?![;&])")
        self.depth -= 1
        return statements

    def expect(self, pattern: str) -> str:
        if (found := self._take(pattern)) is None:
            raise ValueError(f"expected {pattern}")
        return found

    def _pipeline(self) -> Pipeline:
        start, is_negated = self.position, False
        while prefix := self._take(rf"!{_END}|time(?: +-p)? +(?![- ])"):
            is_negated = is_negated or prefix == "!"
        stages = [self._stage()]
        while self._take(r"\|(?!\|)&?"):
            self._skip(_LINES)
            stages.append(self._stage())
        return Pipeline(start, stages, is_negated, self._take(r"&&|\|\||&") or "")

    def _stage(self) -> Stage:
        start = self._skip(_BLANKS)
        inner: list[tuple[Role, Script]] = []
        words: list[str] = []
        if heading := self._take(r"function +[\w.:-]+(?: *\( *\))?|[\w.:-]+ *\( *\)"):
            return self._function(start, re.findall(r"[\w.:-]+", heading)[-1])
        is_block = self._block(inner)
        if not is_block and self._take(rf"\[\[{_END}"):
            words.append("[[")
            while not self._take(rf"\]\]{_END}"):
                words.append(self._take(r"[&|()<>\n]") or self._needed_word(inner))
        while True:
            if self._take(_REDIRECTION):
                self._needed_word(inner)
            elif not is_block and (word := self._word(inner)):
                words.append(word)
            elif self.position > start:
                return Stage(start, self.position, words, inner)
            else:
                raise ValueError("expected a command")

    def _function(self, start: int, name: str) -> Stage:
        self._skip(_LINES)
        self._descend()
        body = self._stage()
        self.depth -= 1
        inner: list[tuple[Role, Script]] = [
            ("function" if role == "block" else "condition", statements) for role, statements in body.inner
        ]
        return Stage(start, body.end, [], inner, name)

    def _descend(self) -> None:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise ValueError("nested too deeply")

    def _block(self, inner: list[tuple[Role, Script]]) -> bool:
        match self._take(rf"\(|(?:\{{|if|while|until|for|select|case|coproc){_END}"):
            case "(":
                self._part(inner, "block", r"\)")
            case "{":
                self._part(inner, "block", r"\}")
            case "if":
                closer = "elif"
                while closer == "elif":
                    self._part(inner, "condition", "then")
                    closer = self._part(inner, "block", "elif|else|fi")
                if closer == "else":
                    self._part(inner, "block", "fi")
            case "while" | "until":
                self._part(inner, "condition", "do")
                self._part(inner, "block", "done")
            case "for" | "select":
                self._needed_word(inner)
                if self._take(rf"\s*in{_END}"):
                    while self._word(inner):
                        pass
                self.expect(r";?\s*do")
                self._part(inner, "block", "done")
            case "case":
                self._case(inner)
            case "coproc":
                raise ValueError("coproc is not known here")
            case _:
                return False
        return True

    def _case(self, inner: list[tuple[Role, Script]]) -> None:
        self._needed_word(inner)
        self.expect(r"\s*in")
        while not self._take(rf"\s*esac{_END}"):
            self.expect(r"\s*\(?")
            self._needed_word(inner)
            while self._take(r"\|"):
                self._needed_word(inner)
            self.expect(r"\)")
            self._part(inner, "block", r";;&?|;&|(?=esac)")

    def _part(self, inner: list[tuple[Role, Script]], role: Role, closer: str) -> str:
        inner.append((role, self.script()))
        return self.expect(closer)

    def _needed_word(self, inner: list[tuple[Role, Script]]) -> str:
        if word := self._word(inner):
            return word
        raise ValueError("expected a word")

    def _word(self, inner: list[tuple[Role, Script]]) -> str:
        before = self.position
        start = self._skip(_BLANKS)
        piece = re.compile(r"[$<>]\(|`|(?<==)\(|[^ \t\n;&|()<>`$]+|\$")
        while not self._at_closing_backtick() and (match := piece.match(self.text, self.position)):
            self.position = match.end()
            if match[0] == "`":
                self.in_backticks = True
                self._part(inner, "substitution", "`")
                self.in_backticks = False
            elif match[0] == "(":  # an array
                self.expect(r"(?:[^()]|\$\([^()]*\))*\)")
            elif match[0].endswith("("):
                self._part(inner, "substitution" if match[0] == "$(" else "process", r"\)")
        if self.position == start:
            self.position = before
        return self.source[start : self.position]

    def _at_closing_backtick(self) -> bool:
        return self.in_backticks and self.text.startswith("`", self.position)

    def _take(self, pattern: str) -> str | None:
        match = re.compile(rf"[ \t]*({pattern})").match(self.text, self.position)
        if match:
            self.position = match.end()
        return match and match[1]

    def _skip(self, blanks: re.Pattern[str]) -> int:
        match = blanks.match(self.text, self.position)
        assert match
        self.position = match.end()
        return self.position
