"""Tell a mistyped name from an unrelated word, in time that does not grow with the number of names."""

from functools import lru_cache

SHORTEST_NAME = 3  # anything is one slip away from a shorter name


def is_typo(word: str, names: frozenset[str]) -> bool:
    """Whether one letter added, dropped, changed or moved, apart from case and punctuation, makes it a name."""
    return not _all_traces(names).isdisjoint(_traces(word))


@lru_cache(maxsize=8)
def _all_traces(names: frozenset[str]) -> set[str]:
    return {trace for name in names if len(name) >= SHORTEST_NAME for trace in _traces(name)}


def _traces(word: str) -> set[str]:
    """The word with at most one letter left out, marked with its first or last letter. Close words share a trace."""
    word = "".join(filter(str.isalnum, word.lower()))
    shortened = {word[:index] + word[index + 1 :] for index in range(len(word) + 1)}
    return {f"{mark} {rest}" for rest in shortened for mark in (f"^{word[:1]}", f"{word[-1:]}$")}
