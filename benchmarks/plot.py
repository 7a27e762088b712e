"""Regret against trials, a panel for each problem."""

import math
from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from benchmarks.comparison import Contest
from benchmarks.tuners import GP, OURS, RANDOM, TPE

COLOURS = {OURS: "#0072b2", GP: "#d55e00", TPE: "#009e73", RANDOM: "#888888"}
COLUMNS = 4
DECADES = 6  # a panel's most; a regret of 0 leaves it through the bottom


def draw(contests: Sequence[Contest], path: Path) -> None:
    rows = math.ceil(len(contests) / COLUMNS)
    figure = Figure(figsize=(3 * COLUMNS, 2.7 * rows + 0.5), layout="constrained")
    for panel, contest in zip(figure.subplots(rows, COLUMNS).flat, contests, strict=False):
        trials = np.arange(1, contest.trials + 1)
        for tuner, curves in contest.curves.items():
            finite = np.clip(curves, 1e-12, 1e12)
            low, middle, high = np.quantile(finite, [0.25, 0.5, 0.75], axis=0)
            panel.fill_between(trials, low, high, color=COLOURS[tuner], alpha=0.13, linewidth=0)
            panel.plot(trials, middle, color=COLOURS[tuner], label=tuner, linewidth=2.2 if tuner == OURS else 1.3)
        panel.set_yscale("log")
        bottom, _ = panel.get_ylim()
        top = 2 * max(line.get_ydata()[0] for line in panel.lines)
        panel.set(xlim=(1, contest.trials), ylim=(max(bottom, top / 10**DECADES), top))
        panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if top / bottom < 100 else (1,)))
        panel.yaxis.set_major_formatter("{x:g}")
        panel.yaxis.set_minor_formatter(NullFormatter())
        panel.set_title(contest.name, fontsize=10)
        panel.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Trials", fontsize=11)
    figure.supylabel("Regret (lower is better)", fontsize=11)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    with matplotlib.rc_context({"svg.hashsalt": "regret"}):  # the same figures give the same file
        figure.savefig(path, metadata={"Date": None})
