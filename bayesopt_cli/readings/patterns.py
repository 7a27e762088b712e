"""A user's regular expression, which may backtrack for ever."""

from collections.abc import Iterator
from contextlib import contextmanager

from bayesopt_cli.core.values import Unreadable
from bayesopt_cli.readings.logs import Block

SECONDS_FOR_A_BLOCK = 2.0


def matches(pattern: str, block: Block) -> list[tuple[int, str, str]]:
    """Where each starts, its value and its whole text."""
    import regex

    with _time_limit():
        found = regex.finditer(pattern, block.text, regex.MULTILINE, concurrent=False, timeout=SECONDS_FOR_A_BLOCK)
        return [
            (match.start(), next((group for group in match.groups() if group is not None), match[0]), match[0])
            for match in found
            if block.start <= match.start() < block.end
        ]


def matched_values(pattern: str, block: Block) -> list[str]:
    """Quicker, but with the values in the margins and those of every group."""
    import regex

    with _time_limit():
        found = regex.findall(pattern, block.text, regex.MULTILINE, concurrent=False, timeout=SECONDS_FOR_A_BLOCK)
    return [group for groups in found for group in groups] if found and isinstance(found[0], tuple) else found


@contextmanager
def _time_limit() -> Iterator[None]:
    import regex

    try:
        yield
    except (TimeoutError, MemoryError):
        raise Unreadable(
            f"its pattern took over {SECONDS_FOR_A_BLOCK:g} s on a small part of the output; "
            "start it with fixed text, and avoid a repeat inside a repeat, such as (a+)+"
        ) from None
    except regex.error as error:
        raise Unreadable(f"its pattern is not a regular expression: {error}") from None
