import math

import pytest
from execute.processes import configure, statuses

from bayesopt_cli.execute.early_stop import bar_from, stopping_step

# Trial 4 is poor, and hangs unless it is stopped. Nothing flushes its output.
TRAIN = """
import sys, time
trial, sign, stream = int(sys.argv[1]), int(sys.argv[2]), getattr(sys, sys.argv[3])
for epoch in range(1, 11):
    print("score:", sign * (1 / epoch + (5 if trial == 4 else 0)), file=stream)
    if trial == 4 and epoch == 5:
        time.sleep(600)
"""


@pytest.mark.parametrize(("sign", "stream", "method"), [(1, "stdout", "grid"), (-1, "stderr", "bayes")])
def test_a_poor_trial_is_stopped_by_the_curves_of_an_earlier_run(project, sign, stream, method):
    project.write("train.py", TRAIN)
    project.env.pop("PYTHONUNBUFFERED", None)
    keys = {"minimize" if sign == 1 else "maximize": "score", "parameters": {"x": [1, 2, 3, 4, 5, 6]}}
    configure(project, f"python train.py {{trial.id}} {sign} {stream}", early_stop=True, method=method, **keys)
    project.call("run", "--trials", 3)
    project.call("run", "--trials", 6, "--workers", 2)
    assert statuses(project) == ["ok", "ok", "ok", "stopped", "ok", "ok"]
    assert float(project.rows()[3]["score"]) == sign * 5.5


def curve(pace=1.0, floor=0.0):
    return [floor + 1 / (1 + pace * step) for step in range(1, 41)]


def test_the_rule():
    bar = bar_from([curve()] * 3)
    assert stopping_step(curve(floor=1), bar) == 2
    assert stopping_step([math.inf] * 40, bar) == 2
    assert 4 < stopping_step([max(value, 0.2) for value in curve()], bar) < 10, "a plateau"
    assert stopping_step(curve(pace=0.7), bar_from([curve(), curve(), curve(pace=0.7)])) is None, "one slow leader"
    assert stopping_step(curve()[:2] + curve(pace=0.8)[2:], bar) is None, "a slower pace"
    assert stopping_step([value if step % 4 else 9 for step, value in enumerate(curve(), start=1)], bar) is None, (
        "spikes"
    )
    assert stopping_step(curve(), bar_from([curve(floor=-1), curve(), curve()])) is None, "one lucky leader"
    assert bar_from([curve()] * 2) == bar_from([[1.0]] * 3) == []
