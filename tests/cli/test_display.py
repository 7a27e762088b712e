"""The live display's layout, and the figures in it."""

import re

import pytest

from bayesopt_cli.config.load import load_config
from bayesopt_cli.core.figures import duration, sparkline
from bayesopt_cli.core.goal import Goal
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.setting import Settings
from bayesopt_cli.core.space import Range, Space
from bayesopt_cli.core.trial import Origin, Status, Trial
from bayesopt_cli.show.gain import Gains
from bayesopt_cli.show.live import Display
from bayesopt_cli.show.table import Column, table


@pytest.mark.parametrize("workers", [1, 12, 64])
@pytest.mark.parametrize("columns", [80, 160])
def test_every_running_trial_fits_on_the_screen(project, monkeypatch, capsys, workers, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setenv("LINES", "24")
    point = {f"parameter{number}": "0.123456" for number in range(20)}
    config = load_config(project.config(parameters={name: {"min": 0.0, "max": 1.0} for name in point}, minimize="y"))
    display = Display(config)
    display.search_started([Trial(n, Status.OK, point, {"y": n}, origin=Origin.MODEL) for n in range(1, 21)], workers)
    for slot in range(workers):
        display.trial_started(Trial(1000 + slot, Status.RUNNING, point), slot)
    display.close()
    lines = capsys.readouterr().err.rstrip().splitlines()
    assert len(lines) < 24
    assert max(map(len, lines)) <= columns
    assert re.findall(r"\b10\d\d\b", "\n".join(lines)) == [str(1000 + slot) for slot in range(workers)]
    assert any(line.split()[:2] == ["1", "best"] for line in lines)


@pytest.mark.parametrize(
    ("sign", "before", "after", "text"),
    [
        (1, 0.4, 0.1, "75% better than the defaults"),
        (-1, 0.8, 0.82, "2.5% better than the defaults"),
        (-1, 10, 5, "50% worse than the defaults"),
        (1, 1000, 0.1, "99.99% better than the defaults"),
        (1, 1, -2, "3 better than the defaults"),
        (1, 0, -2, "2 better than the defaults"),
        (1, 1, 1, "as with the defaults"),
    ],
)
def test_the_gain(sign, before, after, text):
    goal, space = (
        Goal("y", "minimize" if sign > 0 else "maximize"),
        Space({"x": Range(name="x", low=0, high=1, default="0")}),
    )
    trials = [Trial(1, Status.OK, {"x": "0"}, {"y": before}), Trial(2, Status.OK, {"x": "1"}, {"y": after})]
    gains = Gains(Settings(Problem(space=space, goals=(goal,), metrics=("y",)), trials))
    assert gains.over_defaults(goal, trials[1]).removesuffix(", in one run of each") == text


def test_a_sparkline_goes_the_way_of_its_values():
    assert sparkline([100, 1, 0], 10) == "█▃▁"
    assert sparkline([0, 99, 100], 10) == "▁▆█"
    assert sparkline([1e308, -1e308], 10) == "█▁"
    assert sparkline([5] * 1000, 4) == "▁▁▁▁"


def test_durations():
    assert [duration(s) for s in (0.123, 12.34, 59.99, 125, 7500)] == ["0.12s", "12.3s", "1m00s", "2m05s", "2h05m"]


def test_wide_characters_stay_aligned():
    assert table([Column("a", ["茶", "tea"]), Column("b", ["1", "2"])], None)[1:] == ["茶   1", "tea  2"]
