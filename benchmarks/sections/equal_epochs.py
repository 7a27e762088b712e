"""The best loss that each way of saving work finds in the same number of epochs."""

import math
from collections.abc import Iterator
from itertools import product
from statistics import median
from typing import NamedTuple

from bayesopt_cli import Search
from benchmarks.options import Options
from benchmarks.problems.learners import EPOCHS, Learner, digits_network, slow_starters
from benchmarks.searches import kept_if_peer
from benchmarks.table import Table
from benchmarks.tuners import EARLY_STOP, FIDELITY, PRUNING, WHOLE, Optuna

BUDGETS = (10, 20)  # in whole trials


class Training(NamedTuple):
    epochs: int
    loss: float


def screening(options: Options) -> Table:
    contenders = [WHOLE, EARLY_STOP, FIDELITY, *(PRUNING if options.peers else ())]
    rows = []
    for family, budget in product((digits_network, slow_starters), options.size(BUDGETS, (3,))):
        learners = [family(seed) for seed in options.seeds]
        losses = [median(_best_loss(name, learner, budget) for learner in learners) for name in contenders]
        rows.append([learners[0].problem.name, budget * EPOCHS, *losses])
    return Table(["Problem", "Epochs", *contenders], rows)


def _best_loss(name: str, learner: Learner, budget: int) -> float:
    """Of the whole trials that ended within the budget."""

    def compute() -> float:
        best, left = math.inf, budget * EPOCHS
        for epochs, loss in _optuna(name, learner) if name in PRUNING else _ours(name, learner, budget):
            if epochs == EPOCHS and epochs <= left and loss < best:
                best = loss
            if (left := left - epochs) <= 0:
                break
        return best

    if name not in PRUNING:
        return compute()
    sampler, pruner = PRUNING[name]
    return kept_if_peer(sampler, learner.problem, budget, compute, pruner)


def _ours(name: str, learner: Learner, budget: int) -> Iterator[Training]:
    parameters = dict(learner.problem.parameters)
    if name == FIDELITY:
        parameters["epochs"] = {"type": "int", "min": 1, "max": EPOCHS, "fidelity": True}
    keys = {"minimize": "loss", "seed": learner.problem.seed, "trials": budget, "early_stop": name == EARLY_STOP}
    search = Search({"parameters": parameters, **keys})
    for trial in search:
        values = dict(trial.parameters)
        epochs = values.pop("epochs", EPOCHS)
        losses = learner.curve(values)[:epochs]
        epochs = next((epoch for epoch, loss in enumerate(losses, 1) if not trial.report(loss)), epochs)
        search.tell(trial, losses[epochs - 1])
        yield Training(epochs, losses[epochs - 1])


def _optuna(name: str, learner: Learner) -> Iterator[Training]:
    sampler, pruner = PRUNING[name]
    tuner = Optuna(learner.problem.config, sampler, pruner=pruner)
    while True:
        number, values = tuner.ask()
        losses = learner.curve(values)
        epochs = next((e for e, loss in enumerate(losses[:-1], 1) if tuner.prunes(number, e, loss)), EPOCHS)
        tuner.tell(number, {"loss": losses[epochs - 1]}, pruned=epochs < EPOCHS)
        yield Training(epochs, losses[epochs - 1])
