"""Keeps secrets out of what is shown. A trial's own logs, and the values of parameters, are as they are."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import count, pairwise
from typing import NamedTuple

from bayesopt_cli.config.config import Config
from bayesopt_cli.core.quantities import NUMBER
from bayesopt_cli.core.space import Choice
from bayesopt_cli.placeholders.fill import Command, Filling, command_line, fill_text
from bayesopt_cli.placeholders.parse import Placeholder, known_names, parse
from bayesopt_cli.placeholders.quoting import quote, variable_at
from bayesopt_cli.placeholders.shell import HOLE, split_at_holes

MASK = "***"
SHORTEST_SECRET = 3  # that is looked for in a trial's output; shorter text is everywhere
SHORTEST_SETTING = 6  # the same for other variables, whose values are often ordinary words

_ALWAYS = r"\w*(?:secret|password|passwd|passphrase|credential|(?:api|access|private)key|(?:auth|access|api)token)s?"
_MOSTLY = r"\w*token|key|pass|pwd|pw|pat|auth|authorization|cookie|creds|jwt|bearer|sig|signature|dsn|webhook"
# The words before and after those that make them a matter of models, tables or files.
_HARMLESS_BEFORE = re.compile(
    r"max|min|num|n|per|no|[be]os|eo[dt]|pad|unk|sep|cls|class|mask|stop|start|end|special|next|image|sort|"
    r"metric|label|text|input|output|target|prompt|cache|primary|foreign|partition|group|hot|monitor|loss|data|public|"
    r"missing|unknown|one|two|first|second|single|multi|forward|backward|low|high|llvm|opt"
)
_HARMLESS_AFTER = re.compile(r"file|path|dir|name|env|len|length|size|count|limit|type|mode|method|sock|helper")
_IS_BOOLEAN = r"(?i:true|false|yes|no|on|off|none|null)"

_NAME = re.compile(r"(?<![\w.-])(?<!expected )-{0,2}[A-Za-z_][\w.-]{0,80}+")
_VALUE = (
    r"""(?:'(?P<single>(?:[^'\n]|'\\'')*+)'|"(?P<double>(?:\\.|[^"\\\n])*+)"|"""
    r"""(?P<bare>(?:\\.|[^\s'"\\;&|()<>])++))"""
)
_MEASURED = r"(?:[0-9]{1,3}|[0-9]+\.[0-9]+)(?![\w-])"  # as in `ms/token: 12.5`
_AFTER_NAME = re.compile(rf"""(?:=|\\?['"]?(?: *+: *+| ++= *+)\\?(?!(?i:bearer|basic|token) |{_MEASURED})){_VALUE}""")
_AFTER_FLAG = re.compile(rf"""(?:(?:[ \t]|\\\n)++|['"]?, *+)(?!-){_VALUE}""")  # or as items of a list
_BY_PLACE = {
    "PASSWORD": [
        r"""://[^\s/:@'"]{0,200}+:(?P<bare>[^\s/'"]{1,500})@""",
        rf"""\b(?:curl|wget)\b[^\n;|]{{0,500}}? (?:-u *|--user[ =])['"]?[^\s:'"]*+:{_VALUE}""",
        rf"\b(?:mysql\w*|mariadb[\w-]*)\b[^\n;|]{{0,500}}? -p{_VALUE}",
        rf"\b(?:sshpass|login|mongo\w*)\b[^\n;|]{{0,500}}? -p +{_VALUE}",
        rf"\bredis-\w+\b[^\n;|]{{0,500}}? -a +{_VALUE}",
    ],
    "TOKEN": [
        r"://(?P<bare>[\w-]{20,500})@",
        r"""(?i:authorization\\?['"]?[:=] *\\?['"]?[a-z]{3,10}|\bbearer) +(?P<bare>[^\s'"\\]+)""",
        r"\bwandb login (?:--\S+ )*(?P<bare>\w[\w-]+)",
        r"hooks\.slack\.com/services/(?P<bare>[\w/]+)",
        r"(?<![\w-])(?P<bare>(?:hf_|gh[opsur]_)[A-Za-z0-9]{20,}|(?:sk-|github_pat_|glpat-|xox[a-z]-|AIza)[\w-]{20,}"
        r"|A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{10,}\.[\w-]+\.[\w-]+)",
    ],
}


class _Found(NamedTuple):
    start: int
    end: int
    name: str  # for a variable that could hold it


def is_secret(name: str, value: str) -> bool:
    """Whether the name of this flag or variable says so. `--max-tokens` and `--tokenizer` do not."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    if not words or _HARMLESS_AFTER.fullmatch(words[-1]) or name == "PWD" or re.fullmatch(f"{_IS_BOOLEAN}|", value):
        return False
    if any(re.fullmatch(_ALWAYS, word) for word in (*words, *map("".join, pairwise(words)))):
        return True
    if words in (["pass"], ["key"], ["sig"]) and re.fullmatch(r"[0-9.,]{1,3}", value):  # ffmpeg -pass 2, sort --key 1
        return False
    is_variable = name.isupper() and not re.fullmatch(NUMBER, value)
    return any(
        re.fullmatch(_MOSTLY, word)
        and not _HARMLESS_BEFORE.fullmatch(before)
        and (word == words[-1] or (is_variable and (before or word == "webhook")))  # HF_TOKEN_PROD
        for before, word in pairwise(["", *words])
    )


def masked(text: str) -> str:
    """Without what looks like a secret by its own shape, or by the words before it."""
    return _replaced(text, [(found, MASK) for found in _find(text)])


def masked_quotations(message: str, document: str) -> str:
    """A message that may quote any part of a config that could not be read."""
    values = [document[found.start : found.end] for found in _find(document)]
    for block in re.finditer(r"(?m)^env *:(.*(?:\n(?:[ \t#].*)?$)*)", document):
        settings = re.findall(r"[\w.-]\s?[:=][ \t]*+(.+)", block[1][:10_000])
        settings += re.findall(r"[\w.-]: +([^,}\n]+)", block[1][:10_000])
        values += [value.strip() for value in settings if not _is_plain(value.strip()) and "{" not in value]
    values = [core for value in values[:1000] if len(core := value.strip("'\"").lstrip("*&!")) >= SHORTEST_SECRET]
    place, separator, rest = message.partition(": ")
    return place + separator + masked(_without(rest, dict.fromkeys(values, MASK)))


class Secrets:
    """Those of one config, and of the environment that it runs in."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._names = known_names(config.space.parameters)

    def hide(self, text: str) -> str:
        """What a trial has printed, or what we say of it."""
        return masked(_without(text, self._stand_ins)) if text else text

    def lines_to_paste(self, commands: Iterable[Command], filling: Filling, with_env: bool = True) -> list[str]:
        """Shell lines with a variable in place of each hidden value, after a comment that names those to set."""
        env = self._config.env if with_env else {}
        hidden = [name for name, value in env.items() if self._is_hidden(name, value)]
        needed = {name if _is_identifier(name) else _variable_name(name): env[name] for name in hidden}
        lines, odd = [], []  # no shell can export a name such as model.lr
        for name, value in env.items():
            if name not in hidden:
                setting = self._with_variables(f"{quote(name)}={quote(fill_text(value, filling))}", filling, needed)
                if _is_identifier(name):
                    lines.append(f"export {setting}")
                else:
                    odd.append(setting)
            elif not _is_identifier(name):
                odd.append(f'{quote(name)}="${_variable_name(name)}"')
        for command in commands:
            line = self._with_variables(command_line(command, filling), filling, needed)
            if odd:
                line = " ".join(["env", *odd, f"bash -c {quote(line)}" if isinstance(command, str) else line])
            lines.append(line)
        return [f"# First export {', '.join(needed)}, as in {self._config.name}."] * bool(needed) + lines

    def _is_hidden(self, name: str, value: str) -> bool:
        parts = parse(value, self._names)
        if all(isinstance(part, Placeholder) for part in parts):
            return False
        is_constant = all(isinstance(part, str) for part in parts)
        return is_secret(name, value) or (is_constant and not _is_plain(value))

    def _with_variables(self, line: str, filling: Filling, needed: dict[str, str]) -> str:
        """Adds to `needed` the variables that it brings in."""
        tuned = {filling.point.get(parameter.name) for parameter in filling.space.searched}
        known = [
            _Found(*match.span(), name)
            for value, name in self._secrets.items()
            if len(value) >= SHORTEST_SETTING
            for match in re.finditer(re.escape(value), line)
        ]
        spans = [found for found in _apart([*_find(line), *known]) if line[found.start : found.end] not in tuned]
        if not spans:
            return line
        try:
            (first, *literals), holes = split_at_holes(_replaced(line, [(found, HOLE) for found in spans]))
        except ValueError:  # no variable can stand there
            return _replaced(line, [(found, MASK) for found in spans])
        for found, (context, _), literal in zip(spans, holes, literals, strict=True):
            value = line[found.start : found.end]
            wanted = self._secrets.get(value, found.name)
            names = (wanted if number == 1 else f"{wanted}_{number}" for number in count(1))
            name = next(name for name in names if needed.get(name, self._config.env.get(name, value)) == value)
            needed[name] = value
            first += variable_at(context, name) + literal
        return first

    @cached_property
    def _secrets(self) -> dict[str, str]:
        """By each secret value, a name for it."""
        config = self._config
        commands = [config.setup or "", config.command or "", config.teardown or ""]
        texts = [command if isinstance(command, str) else " ".join(map(quote, command)) for command in commands]
        inherited = {name: value for name, value in os.environ.items() if len(value) >= SHORTEST_SETTING}
        texts += [*config.env.values(), *config.templates.values(), *(v for v in inherited.values() if "://" in v)]
        secrets = {text[found.start : found.end]: found.name for text in texts for found in _find(text)}
        for name, value in (*inherited.items(), *config.env.items()):
            if is_secret(name, value):
                secrets[value] = _variable_name(name)
        return {
            value: name
            for value, name in secrets.items()
            if len(value) >= SHORTEST_SECRET and all(isinstance(part, str) for part in parse(value, self._names))
        }

    @cached_property
    def _stand_ins(self) -> dict[str, str]:
        config = self._config
        choices = (value for p in config.space.searched if isinstance(p, Choice) for value in p.values)
        shown_anyway = {*config.metrics, *config.space.parameters, *choices}
        settings = {
            value: name
            for name, value in config.env.items()
            if len(value) >= SHORTEST_SETTING and not _is_plain(value) and value not in shown_anyway
        }
        return {
            line.strip(): f"${name}"
            for value, name in (settings | self._secrets).items()
            for line in value.splitlines()
            if len(line.strip()) >= SHORTEST_SECRET
        }


def _find(text: str) -> list[_Found]:
    matches = list(_named_values(text))
    matches += [
        (match, name) for name, places in _BY_PLACE.items() for place in places for match in re.finditer(place, text)
    ]
    found = []
    for match, name in matches:
        group = _value_group(match)
        is_reference = re.match(r"\$[{(]|\$\w+$|\$$|`|\*\*\*", match[group]) and group != "single"
        if match[group] and not is_reference:
            end = match.end(group)
            if group == "bare" and re.search(r"[\[{,] *\S*\Z", text[max(match.start() - 80, 0) : match.start()]):
                end -= len(match[group]) - len(match[group].rstrip(",]" if "{" in match[group] else ",]}"))
            found.append(_Found(match.start(group), end, _variable_name(name)))
    return list(_apart(found))


def _named_values(text: str) -> Iterator[tuple[re.Match[str], str]]:
    position = 0
    while name := _NAME.search(text, position):
        position = name.end()
        if _sounds_secret(name[0]):
            value = _AFTER_NAME.match(text, position) or (name[0][0] == "-" and _AFTER_FLAG.match(text, position))
            if value and is_secret(name[0], value[_value_group(value)]):
                yield value, name[0]
                position = value.end()


@lru_cache(maxsize=4096)
def _sounds_secret(name: str) -> bool:
    return is_secret(name, "some text")


def _value_group(match: re.Match[str]) -> str:
    return next(group for group in ("bare", "single", "double") if match[group] is not None)


def _apart(spans: list[_Found]) -> Iterator[_Found]:
    """In order, with those that overlap joined."""
    last = None
    for found in sorted(spans):
        if last and found.start < last.end:
            last = last._replace(end=max(last.end, found.end))
            continue
        if last:
            yield last
        last = found
    if last:
        yield last


def _replaced(text: str, replacements: list[tuple[_Found, str]]) -> str:
    pieces, done = [], 0
    for found, replacement in replacements:
        pieces += [text[done : found.start], replacement]
        done = found.end
    return "".join(pieces) + text[done:]


def _without(text: str, stand_ins: Mapping[str, str]) -> str:
    """A short value counts only as a whole word; a long one also where a message has cut off its end."""
    for value in sorted(stand_ins, key=len, reverse=True):
        stand_in = stand_ins[value]
        if len(value) < SHORTEST_SETTING:
            text = re.sub(rf"(?<![^\W_])(?<!\d\.){re.escape(value)}(?![^\W_])", stand_in, text)
        elif value[:SHORTEST_SETTING] in text:
            text = text.replace(value, stand_in)
            for cut in re.findall(rf"({re.escape(value[:SHORTEST_SETTING])}\S*?)(?:\.\.\.|…)", text):
                text = text.replace(cut, stand_in) if value.startswith(cut) else text
    return text


def _is_plain(value: str) -> bool:
    return bool(re.fullmatch(f"{NUMBER}|{_IS_BOOLEAN}", value))


def _is_identifier(name: str) -> bool:
    return name.isascii() and name.isidentifier()


def _variable_name(name: str) -> str:
    return name if _is_identifier(name) and name.isupper() else re.sub(r"[^A-Z0-9]+", "_", name.upper()).strip("_")
