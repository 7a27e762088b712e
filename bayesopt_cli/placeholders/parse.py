"""Find the placeholders in a text. Braces that name nothing we know are someone else's, and pass through."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from bayesopt_cli.core.errors import did_you_mean
from bayesopt_cli.placeholders.typos import is_typo

FORMS = ("flag", "pair", "split", "hydra")
WHOLE_POINT = ("trial.args", "trial.pairs", "trial.hydra", "trial.json")
CHECKPOINT, INSTANCE = "trial.checkpoint", "trial.instance"
TRIAL_IDENTITY = ("trial.id", "trial.dir", "trial.seed", "trial.slot", CHECKPOINT)

_BRACES = re.compile(r"\$\{+|\{\{(?P<doubled>[^{}\n]+)\}\}|\{(?P<single>[^{}\n]+)\}")
_NAME_LIKE = r"([^\W\d][\w./-]{0,200})(?::(\w+))?"
_AWK_STATEMENTS = ("print", "next", "exit", "getline")


class Placeholder(NamedTuple):
    name: str
    form: str = ""

    def __str__(self) -> str:
        return f"{{{self.name}:{self.form}}}" if self.form else f"{{{self.name}}}"


def known_names(*groups: Iterable[str]) -> frozenset[str]:
    """These names, and the `trial.` ones that every template may use."""
    return frozenset([*WHOLE_POINT, *TRIAL_IDENTITY, INSTANCE]).union(*groups)


@lru_cache(maxsize=256)
def parse(template: str, names: frozenset[str]) -> tuple[str | Placeholder, ...]:
    """Literal text and placeholders, in order."""
    parts: list[str | Placeholder] = []
    done = 0
    for match in _BRACES.finditer(template):
        single, doubled = match["single"], match["doubled"]
        if single and (placeholder := _placeholder(single, names)):
            parts += [template[done : match.start()], placeholder]
        elif doubled and (_placeholder(doubled, names) or _is_near_miss(doubled, names)):
            parts += [template[done : match.start()], f"{{{doubled}}}"]
        else:
            continue
        done = match.end()
    return tuple(part for part in [*parts, template[done:]] if part)


def placeholders(template: str, names: frozenset[str]) -> list[Placeholder]:
    return [part for part in parse(template, names) if isinstance(part, Placeholder)]


def uses(template: str, name: str) -> bool:
    """Whether the template holds the placeholder `name`, in any form."""
    return bool(placeholders(template, frozenset([name])))


def passed_through(template: str, names: frozenset[str]) -> list[str]:
    """What stands in each pair of single braces that is not a placeholder."""
    insides = dict.fromkeys(match["single"] for match in _BRACES.finditer(template))
    return [inside for inside in insides if inside and not _placeholder(inside, names)]


def check_names(template: str, names: frozenset[str], strict: bool = False) -> None:
    """Raises ValueError, with a whole message, at a near miss; if `strict`, at any unknown name in braces."""
    for inside in passed_through(template, names):
        name = inside.partition(":")[0]
        if not (_is_near_miss(inside, names) or (strict and re.fullmatch(_NAME_LIKE, name))):
            continue
        if name not in names:
            advice = did_you_mean(name, names)
        elif name.startswith("trial."):
            advice = f" Write {{{name}}}."
        else:
            advice = f" After the colon comes one of {', '.join(FORMS)}."
        if not strict:
            advice += f" For the braces themselves, write {{{{{inside}}}}}."
        raise ValueError(f"unknown placeholder {{{inside}}}.{advice}")


def _placeholder(inside: str, names: frozenset[str]) -> Placeholder | None:
    if inside in names:
        return Placeholder(inside)
    name, _, form = inside.rpartition(":")
    return Placeholder(name, form) if name in names and form in FORMS and not name.startswith("trial.") else None


def _is_near_miss(inside: str, names: frozenset[str]) -> bool:
    match = re.fullmatch(_NAME_LIKE, inside)
    if not match or inside in _AWK_STATEMENTS:
        return False
    name, form = match.groups()
    if name.startswith("trial."):
        return True
    if form and not is_typo(form, frozenset(FORMS)):
        return False
    return name in names or is_typo(name, names)
