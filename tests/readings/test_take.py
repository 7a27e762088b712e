import json
import random

import pytest
from execute.processes import configure

from bayesopt_cli.core.values import Unreadable
from bayesopt_cli.readings import logs
from bayesopt_cli.readings.reader import OffStep
from bayesopt_cli.readings.text import TextSource

STEPS = [(1, 0.5, 10), (2, 0.2, 20), (3, 0.4, 30)]
RULES = {"loss": {"take": "min"}, "acc": {}}


def lines(form, steps=STEPS):
    return "".join(form.replace("E", str(e)).replace("L", str(loss)).replace("A", str(acc)) for e, loss, acc in steps)


@pytest.mark.parametrize(
    "output",
    [
        lines("loss: L acc: A\n"),
        lines("acc: A\nloss: L\n"),
        lines("loss: L\nacc: A\n") + "final acc: 99\n",
        "acc: 1\n" + lines("epoch E loss: L\nepoch E acc: A\n"),
        lines("acc=1\racc=A\nloss: L\n"),
        lines('{\n "acc": A,\n "loss": L\n}\n'),
        lines("loss: L\n") + "acc: 20\n",
        "acc: 5\nacc: 20\n" + lines("loss: L\n"),
    ],
)
def test_other_metrics_come_from_the_step_of_the_best(read_all, output):
    assert read_all(RULES, output)["acc"].reading.value == 20


def test_the_same_step_in_other_sources(read_all):
    assert read_all(RULES, lines("loss: L\n"), stderr=lines("acc: A\n"))["acc"].reading.value == 20
    table = {"m.csv": "epoch,loss,acc\n" + lines("E,,A\nE,L,\n")}
    assert read_all({k: v | {"file": "m.csv"} for k, v in RULES.items()}, files=table)["acc"].reading.value == 20
    for history, paths in [
        ({"loss": [0.5, 0.2, 0.4], "acc": [10, 20, 30]}, ("loss[*]", "acc[*]")),
        ([{"l": 0.5, "a": 10}, {"l": 0.2, "a": 20}, {"l": 0.4, "a": 30}], ("[*].l", "[*].a")),
    ]:
        rules = {name: rule | {"path": path} for (name, rule), path in zip(RULES.items(), paths, strict=True)}
        assert read_all(rules, json.dumps(history))["acc"].reading.value == 20


@pytest.mark.parametrize(
    "output", ["acc: 1\n" + lines("loss: L\nacc: A\n"), "loss: 0.5\nacc: 1\nloss: 0.2\nloss: 0.4\nacc: 3\n"]
)
def test_no_step_is_guessed(read_all, output):
    with pytest.raises(OffStep):
        read_all(RULES, output)
    assert read_all(RULES | {"acc": {"take": "last"}}, output)["acc"].reading.value in (30, 3)


def test_check_cites_the_lines_of_the_best_step(project):
    project.write("out.txt", lines("loss: L acc: A\n") + "lr: 1\nloss: 0.3\nlr: 2\nloss: 0.3\n")
    configure(project, "echo lr: 0; echo loss: 9; cat out.txt", metrics=RULES | {"lr": {}})
    [result] = [one["result"] for one in project.json("check", "--run")]
    assert result["lines"] == {"loss": "loss: 0.2 acc: 20", "acc": "acc: 20"}
    assert (result["status"], result["metrics"]["acc"], result["metrics"].get("lr")) == ("ok", 20, None)
    assert result["note"].startswith("lr: it has no value")


FORMS = [
    "loss: N\n",
    "step K loss=N acc 0.K val_loss=-N\n",
    "LOSS N\n",
    "\rloss=N, lr=1e-0K]",
    "loss: tensor(N, device='cuda:0')\n",
    "loss: np.float64(N)\n",
    "loss: N ± 0.K\n",
    '{"loss": N, "k": K}\n',
    '{"loss": N, "by": {"loss": -N}}\n',
    "a.py:1: UserWarning: x\n  loss = -N\n",
    "loss: nan\nloss: skipped\n",
    "loss:\u00a0N\n",
]
TIMED = ["loss: N ms\n", "loss: N s, K items\n", "loss: KmKs\n", "loss: N ± K us\n", "loss: K:0K.K\n"]


@pytest.mark.parametrize("rule", [{}, {"path": "by.loss"}, {"pattern": r"\bloss[:=] ?(.*)"}])
@pytest.mark.parametrize(
    "forms", [FORMS, TIMED, ["loss: N Mb/s\n", "loss: N MB/s\n"], [*FORMS, "loss: K,KKK\n"], FORMS[7:9]]
)
def test_passing_over_blocks_changes_nothing(read_all, monkeypatch, forms, rule):
    monkeypatch.setattr(logs, "BLOCK_BYTES", 512)
    monkeypatch.setattr(logs, "MARGIN_BYTES", 128)
    rng = random.Random(0)

    def outcome(text, take):
        try:
            return read_all({"loss": rule | {"take": take}}, text)["loss"][:2]
        except Unreadable:
            return None

    for _ in range(12):
        chosen = [*rng.choices(rng.sample(forms, min(3, len(forms))), k=150), forms[0]]
        numbers = (rng.choice(["{:.2f}", "{:.1e}", "{:.0f}"]).format(rng.uniform(1, 999)) for _ in chosen)
        text = "".join(
            f.replace("N", n).replace("K", str(rng.randrange(10))) for f, n in zip(chosen, numbers, strict=True)
        )
        take = rng.choice(["min", "max"])
        quick = outcome(text, take)
        with monkeypatch.context() as patch:
            patch.setattr(TextSource, "extremes", lambda *_: None)
            assert quick == outcome(text, take)


@pytest.mark.parametrize("form", [*FORMS[:9], *TIMED[:2], "loss=N "])
def test_few_blocks_of_a_long_log_are_read_in_full(read, monkeypatch, form):
    monkeypatch.setattr(logs, "BLOCK_BYTES", 8192)
    read_in_full, sightings = [], TextSource.sightings
    monkeypatch.setattr(TextSource, "sightings", lambda *given: read_in_full.append(given) or sightings(*given))
    text = "".join(form.replace("N", f"{abs(k - 5000) + 1}.5").replace("K", str(k % 10)) for k in range(12_000))
    assert read(text, take="min").value in (1.5, 0.0015)
    assert len(read_in_full) <= 4


def test_a_value_after_an_unusual_blank_is_not_passed_over(read):
    assert read("loss:\u00a01\n" + "loss: 2\n" * 30_000, take="min").value == 1


@pytest.mark.parametrize("settings", [{"loss": {"smoothing": 0.1}}, {"weights": {"loss": 0.1}}, {"loss": "mse"}])
def test_settings_printed_at_the_start_are_no_values(read, settings):
    assert read(f"{json.dumps(settings)}\nloss: 1\nloss: 2\n", take="min").value == 1


def test_the_second_part_of_a_duration_is_not_passed_over(read):
    usual = "loss: 1h 30m\n" * 12_000
    assert read(f"{usual}loss: 1h 50m\n{usual}loss: 1h 40m\n", take="max").value == 6600
