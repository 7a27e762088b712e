"""How much training early stopping saves on the neural network example, and what it does to the result."""

import math
from statistics import median

from benchmarks.options import Options
from benchmarks.problems.digits import curve, digits
from benchmarks.searches import available, kept_if_peer
from benchmarks.table import Table
from benchmarks.tuners import GP, OURS, TPE, make_tuner


def early_stop(options: Options) -> Table:
    rows = []
    for tuner in available([OURS, GP, TPE], options):
        whole, stopped = ([_train(tuner, seed, stops, options) for seed in options.seeds] for stops in (False, True))
        losses = [median(loss for loss, _ in runs) for runs in (whole, stopped)]
        share = median(part / full for (_, full), (_, part) in zip(whole, stopped, strict=True))
        rows.append([f"{tuner}, {'`early_stop`' if tuner == OURS else 'median pruner'}", *losses, f"{share:.0%}"])
    return Table(["Tuner", "Best loss, no stopping", "Best loss, stopping", "Share of the epochs trained"], rows)


def _train(name: str, seed: int, stops: bool, options: Options) -> tuple[float, int]:
    """The best final loss of a search, and the epochs that it took."""
    problem = digits(seed).with_keys(early_stop=stops)
    trials = options.trials(problem.trials)

    def compute() -> tuple[float, int]:
        tuner = make_tuner(name, problem)
        best, epochs = math.inf, 0
        for _ in range(trials):
            number, values = tuner.ask()
            losses = curve(values)
            last = tuner.stopping_epoch(number, losses) if stops else None
            losses = losses[:last]
            tuner.tell(number, {"loss": losses[-1]}, stopped=last is not None)
            epochs += len(losses)
            if last is None and losses[-1] < best:
                best = losses[-1]
        return best, epochs

    return kept_if_peer(name, problem, trials, compute)
