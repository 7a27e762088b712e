"""How well each earlier search has agreed with this one, in words."""

from collections.abc import Iterator

import numpy as np

from bayesopt_cli.core.figures import counted
from bayesopt_cli.insight.analysis import Analysis
from bayesopt_cli.insight.findings import Advice
from bayesopt_cli.search.history import History
from bayesopt_cli.search.precedent import Precedent

FEWEST_RESULTS = 5
MOST_RESULTS = 500
VERDICTS = {  # from this share of pairs in the same order
    0.75: "has agreed well",
    0.6: "has agreed in part",
    0.4: "has agreed no better than chance",
    0.0: "has pointed the opposite way",
}


def how_sources_agree(model: Analysis) -> Iterator[Advice]:
    """Judged by whole trials, or by screens while there are too few of those."""
    whole, low, precedents = model.histories
    history = low if low and whole.ok.sum() < min(FEWEST_RESULTS, low.ok.sum()) else whole
    history = history.take(np.flatnonzero(history.ok)[:MOST_RESULTS])
    for precedent in precedents:
        for index, name in enumerate(model.problem.objectives):
            if precedent.has_results(index):
                yield Advice("earlier_search", _verdict(precedent, history, index, name))


def _verdict(precedent: Precedent, history: History, index: int, objective: str) -> str:
    source = f"The earlier search ({precedent.source.name})"
    if index not in precedent.guides:
        return f"{source} has too few differing trials to predict {objective}."
    predicted, found = precedent.guides[index].mean(history.x), history.values[:, index]
    signs = np.sign(predicted[:, None] - predicted) * np.sign(found[:, None] - found)
    if len(found) < FEWEST_RESULTS or not signs.any():
        return f"{source} steers this one. It takes {FEWEST_RESULTS} differing results to tell how well they agree."
    share = (signs > 0).sum() / (signs != 0).sum()
    verdict = next(words for least, words in VERDICTS.items() if share >= least)
    return (
        f"{source} {verdict}: of the pairs among {counted(len(found), 'result')} here, "
        f"it puts {share:.0%} in the right order of {objective}."
    )
