"""Write values so that the shell reads back exactly their text."""

import re

from bayesopt_cli.core.quantities import NUMBER
from bayesopt_cli.placeholders.shell import Context, Site

_PLAIN = re.compile(r"[\w@%+=:,./-]+")


def quote(word: str) -> str:
    """One shell word. In `name=a b` only the value is quoted, which reads better and stays an assignment."""
    if _PLAIN.fullmatch(word):
        return word
    name, equals, value = word.partition("=")
    return f"{name}={_in_single_quotes(value)}" if equals and _PLAIN.fullmatch(name) else _in_single_quotes(word)


def write(site: Site, words: list[str], text: str) -> str:
    """What goes into the script: `words` where the shell splits, `text` inside quotes.

    Raises ValueError, with a whole message, where the site cannot hold them safely.
    """
    match site.context:
        case Context.BARE if site.placeholder.form in ("", "split") and not site.placeholder.name.startswith("trial."):
            return " ".join(_never_an_assignment(word) for word in words)
        case Context.BARE:
            return " ".join(map(quote, words))
        case Context.TOUCHING:
            return " ".join(map(_in_single_quotes, words))
        case Context.SINGLE:
            return _in_single_quotes(text)[1:-1]
        case Context.DOUBLE:  # an interactive shell, into which the line may be pasted, expands ! here
            return re.sub(r'[\\"$`]', r"\\\g<0>", text).replace("!", "\"'!'\"")
        case Context.ARITHMETIC:
            if not re.fullmatch(NUMBER, text):
                raise ValueError(
                    f"{site.placeholder} stands in {site.context.value}, but its value {text!r} is not a number."
                )
            return text
    for word in words:
        if not _PLAIN.fullmatch(word) or word in site.delimiter:
            raise ValueError(
                f"{site.placeholder} stands in {site.context.value}, where its value {word!r} cannot be quoted. "
                f'Put it in a variable first (VALUE="{site.placeholder}", or under env) and write $VALUE there.'
            )
    return " ".join(words)


def variable_at(context: Context, name: str) -> str:
    """What reads a variable in place of a value."""
    if context in (Context.SINGLE, Context.DOLLAR_QUOTES):
        return f"'\"${name}\"{'$' * (context is Context.DOLLAR_QUOTES)}'"
    return f'"${name}"' if context in (Context.BARE, Context.TOUCHING) else f"${{{name}}}"


def _never_an_assignment(word: str) -> str:
    return word if _PLAIN.fullmatch(word) and not re.match(r"\w+\+?=", word) else _in_single_quotes(word)


def _in_single_quotes(text: str) -> str:
    return "'" + text.replace("'", "'\\''") + "'"
