"""Writes checks into a script, so that a failure anywhere in it counts.

`set -e -o pipefail` would not do. It misses `make && make install` on a middle line and `echo $(false)`, takes
`yes | head` for a failure, turns `if cmd | grep -q x` false, and reaches into the scripts that a line sources.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bayesopt_cli.placeholders.syntax import Pipeline, Role, Script, Stage, Statement, parse_commands

# Commands that exit with 1 to say "no".
_QUESTION = re.compile(
    r"(?:\[\[?|test|[efz]?grep|rg|pgrep|pidof|which|type|hash|command -[vV]|kill -0|cmp -s|diff -q)(?: |$)|\(\("
)
# For these it is no failure even on a line of their own: the result was 0, or the text had no line end.
_CALCULATION = re.compile(r"(?:let|expr|read) |\(\(.*(?:\+\+|--|[^=!<>]=[^=])")
# These wait for the pipe to close, or write too seldom for it to be kept open.
_FOLLOWER = re.compile(r"\b(?:tail|logs|journalctl)\b.* (?:-[a-zA-Z0-9]*[fF]|--follow)")
_LOOKS_AT_CODE = re.compile(r"(?:(?:if|case|test|local|export)\b|\[|\(\(|\w+=)[^\n;]*\$(?:\?|\{\?|\{?PIPESTATUS)")
_HERE_DOCUMENT = re.compile(r"(?<!<)<<(?!<)")
_ASSIGNMENT = re.compile(r"\w+\+?=")

_STOP, _GO_ON = "_bayesopt_fail {line}", "_bayesopt_note {line}"


class _Place(NamedTuple):
    on_failure: str  # nothing, where the script itself deals with a failure
    in_substitution: bool = False
    gives_code: bool = False  # the code of its last statement is someone's answer


def with_checks(script: str, stops: bool) -> str:
    """The script, on the same lines; it needs checks.bash. If it `stops`, it does so at the first failure."""
    try:
        statements = parse_commands(script)
    except ValueError:  # most likely bash will report a syntax error
        return f"set -o pipefail{' -e' * stops}; {script}"
    writer = _Writer(script, statements, stops)
    match statements:
        case [[Pipeline(stages=[Stage(inner=[]) as stage])]]:  # its exit code says it all
            writer.stage(stage, _Place(""))
        case _:
            place = _Place(_STOP if stops else _GO_ON, gives_code=True)
            writer.script(statements, place)
            if any(stage.defines for stage in _all_stages(statements)):  # only now is it known how they are called
                writer = _Writer(script, statements, stops, writer.calls)
                writer.script(statements, place)
    pieces, done = [], 0
    for position, text in sorted(writer.insertions, key=lambda insertion: insertion[0]):
        pieces += [script[done:position], text]
        done = position
    return "".join(pieces) + script[done:]


class _Writer:
    def __init__(self, source: str, statements: Script, stops: bool, calls: Mapping[str, set[str]] = {}) -> None:
        self.source = source
        self.stops = stops
        self.insertions: list[tuple[int, str]] = []  # those at one position are in their order
        self.calls = {name: set(ways) for name, ways in calls.items()}  # by program, what each call does on failure
        self.pipelines = 0
        self.is_lenient = False  # after `set +e`
        self.avoids_semicolons = False  # in a $(...) with a here-document, bash 5.2 loses one
        programs = {_command(stage).partition(" ")[0] for stage in _all_stages(statements)}
        self.ends_its_jobs = not programs.isdisjoint(("kill", "pkill", "killall"))
        self.awaits_its_jobs = "wait" in programs and not self.ends_its_jobs

    def script(self, statements: Script, place: _Place) -> None:
        for statement, following in zip(statements, [*statements[1:], None], strict=False):
            if option := re.match(r"set (?:\S+ )*?([-+])(?:[a-z]*e|o errexit)", _command(statement[0].stages[0])):
                self.is_lenient = option[1] == "+"
            is_handled = following and _LOOKS_AT_CODE.match(self.source, following[0].stages[0].start)
            here = place._replace(on_failure="") if is_handled or self.is_lenient else place
            if statement[-1].then != "&":
                self._statement(statement, here._replace(gives_code=place.gives_code and not following))
            elif self.awaits_its_jobs:  # only then, for a check would change what $! names
                self._statement(statement, here._replace(gives_code=False))

    def stage(self, stage: Stage, place: _Place) -> None:
        if stage.words[:1] == ["time"]:  # with options that only the program of that name has
            self.insertions.append((stage.start, "command "))
        self.calls.setdefault(_command(stage).partition(" ")[0], set()).add(place.on_failure)
        for role, statements in stage.inner:
            outer = self.avoids_semicolons
            if role in ("substitution", "process") and _HERE_DOCUMENT.search(self.source, stage.start, stage.end):
                self.avoids_semicolons = True
            self.script(statements, self._inner_place(role, stage, place))
            self.avoids_semicolons = outer

    def _statement(self, statement: Statement, place: _Place) -> None:
        last_rescue = max((index for index, pipeline in enumerate(statement) if pipeline.then == "||"), default=-1)
        for index, pipeline in enumerate(statement):
            is_handled = index <= last_rescue or (self.ends_its_jobs and pipeline.stages[0].words[:1] == ["wait"])
            self._pipeline(pipeline, place._replace(on_failure="") if is_handled else place)
        if place.on_failure and not place.gives_code and len(statement) > 1:
            self.insertions.append((statement[-1].stages[-1].end, " || :"))  # or its "no" would fail the block

    def _pipeline(self, pipeline: Pipeline, place: _Place) -> None:
        first, last = pipeline.stages[0], pipeline.stages[-1]
        on_failure = place.on_failure.format(line=self.source.count("\n", 0, first.start) + 1)
        asks = _QUESTION.match(_command(last))
        is_condition = (asks or pipeline.is_negated) and (pipeline.then == "&&" or not on_failure)
        is_checked = on_failure and not is_condition
        if is_checked:
            self.insertions.append((pipeline.start, "{ "))
        within = place._replace(on_failure="") if pipeline.is_negated else place
        last_place = place._replace(on_failure="") if is_condition else within
        if first is last:
            self.stage(first, last_place)
        elif self.avoids_semicolons:
            self.insertions += [(first.start, " ( set -o pipefail && "), (last.end, " )")]
        elif within.on_failure or not asks:
            self._stages(pipeline.stages, within, last_place, within.on_failure and on_failure)
        if is_checked:
            check = ""
            if _CALCULATION.match(_command(last)) or (asks and place.in_substitution):
                check += " || _bayesopt_is_answer"
            may_hide_failure = first.words[:1] == ["wait"] or any(stage.inner for stage in pipeline.stages)
            if may_hide_failure and place.on_failure == _STOP:
                check += " && _bayesopt_nothing_failed"
            self.insertions.append((last.end, f"{check} || {on_failure}; }}"))

    def _stages(self, stages: list[Stage], place: _Place, last_place: _Place, on_failure: str) -> None:
        self.pipelines += 1
        number, harmless, follows = self.pipelines, ",", False
        # Whether a failure within a writer counts is known only once the pipeline has ended.
        writer_place = place._replace(on_failure="exit" if on_failure and self.stops else "")
        self.insertions.append((stages[0].start, "{ "))
        for index, stage in enumerate(stages):
            is_watched = index > 0 and not follows
            if is_watched:
                self.insertions.append((stage.start, "{ ( "))
            self.stage(stage, last_place if stage is stages[-1] else writer_place)
            if is_watched:
                self.insertions.append((stage.end, f" ); _bayesopt_reader_left {number} {index - 1}; }}"))
            follows = follows or bool(_FOLLOWER.search(self.source, stage.start, stage.end))
            harmless += f"{index}:141," * follows + f"{index}:1," * bool(_QUESTION.match(_command(stage)))
        check = f"_bayesopt_writers {number} {harmless} ${{PIPESTATUS[@]}} || {on_failure or ':'}"
        self.insertions.append((stages[-1].end, f"; {check}; _bayesopt_pipeline; }}"))

    def _inner_place(self, role: Role, stage: Stage, place: _Place) -> _Place:
        match role:
            case "block":
                return place
            case "function":
                ways = self.calls.get(stage.defines, set())
                if ways in ({_STOP}, {_GO_ON}):
                    return _Place(min(ways), gives_code=True)
                # A condition calls it, say. If only a trap does, it is cleaning up, and should do all of that.
                return _Place("return" if ways and self.stops else "", gives_code=True)
            case "substitution" if place.on_failure:
                on_failure = _STOP if place.on_failure == "exit" else place.on_failure
                return _Place("exit" if on_failure == "return" else on_failure, in_substitution=True)
        return _Place("")


def _command(stage: Stage) -> str:
    """Its words from the program's name on."""
    start = next((index for index, word in enumerate(stage.words) if not _ASSIGNMENT.match(word)), len(stage.words))
    return re.sub(r"^[\w/.-]*/", "", " ".join(stage.words[start:]))


def _all_stages(statements: Script) -> Iterator[Stage]:
    for stage in (stage for statement in statements for pipeline in statement for stage in pipeline.stages):
        yield stage
        for _, inner in stage.inner:
            yield from _all_stages(inner)
