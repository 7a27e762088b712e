import os
import random
import signal
from contextlib import suppress

import pytest
from execute.processes import configure, finish, statuses, wait_for

from bayesopt_cli.core.values import Unreadable
from bayesopt_cli.readings import logs, patterns


@pytest.mark.parametrize(
    "output",
    [
        "loss: 0.31",
        "LOSS=.31\n",
        "loss \t= +3.1e-1",
        "loss: 9\nloss: 0.31\ndone\n",
        "loss: 0.31 val_loss: 1 train/loss: 2 train.loss=3 val-loss=4 --loss=5 loss2: 6 losses: 7 loss@5: 8",
        "step 1...loss: 0.31.",
        "- loss: 0.31 - acc: 0.9",
        '{"loss":0.31,"epoch":2}',
        '{"loss": "0.31"}',
        r'{"message": "{\"loss\": 0.31}"}',
        "loss=0.31,acc=0.9",
        "[00:01<00:00, 5.2it/s, loss=0.31]",
        "(loss: 0.31)!",
        "<b>loss: 0.31</b>",
        "loss: tensor(0.31, device='cuda:0')",
        "loss: tensor([0.31])",
        "loss: np.float64(0.31)",
        "loss: tf.Tensor(0.31, shape=(), dtype=float32)",
        "loss: [0.31]",
        "loss: 9\nloss: <tf.Tensor: shape=(), dtype=float32, numpy=0.31>",
        "┃ Test metric ┃ DataLoader 0 ┃\n│    loss     │     0.31     │\n│ loss │ 5 │ 6 │\n",
        "| loss | 0.31 |\n| train | loss | 5 |\n",
        "loss: 0.31 ms/batch: 12",
        "loss=0.31 MS-SSIM=0.9",
        "loss: 0.31  min acc: 0.2",
        "loss: 0.31\t100",
        "loss => 0.31",
        "loss: 0.31 PSNR 30",
        "loss: 0.31 val/acc 0.9",
        "loss: 0.31 * best",
        "loss: 0.31 (min)",
        "loss: 0.31 saved",
        "loss: 0.31 New best model!",
        "loss: 0.31 val acc: 0.9",
        "loss: 0.31 lr 0.1",
        "loss: 0.31 at epoch 3",
        "  loss   0.31\nloss 5 is what we had before\nthe loss 7\n",
        "loss tensor(0.31, grad_fn=<Mean>)",
        "loss: mse\nloss: 0.31",
        "loss: nan\nloss: 0.31",
        "loss = 0.31 min = 0.1",
        "loss: 0.31 (best: 0.2)",
        "loss: 0.31 steps 5",
        "\x1b[1mloss\x1b[0m: \x1b[32m0.31\x1b[0m\x1b[K",
        "loss: 0.9\rloss: 0.31\r",
        "loss: 0.9\b\b\b\b\b\b\b\b\bloss: 0.31",
        "\ufeffloss 0.31\r\n",
        "\u0130\u0130\u0130 loss: 0.31",
        b"\xff\xfe\x00 loss: 0.31\n\x80",
        "training\n0.31\n\n",
    ],
)
def test_ways_to_print_a_number(read, output):
    assert read(output) == (0.31, None, None)


@pytest.mark.parametrize(
    "later",
    [
        *["loss:", "loss: diverged", "loss = improving", "loss: []", "loss: {}", "loss: 1.0 / n"],
        *['{"loss": {"a": 1}}', '{"loss": []}', '{"loss": null}', '{"loss": "diverged"}', '{"loss": true}'],
        *['{"loss": [\n  0.3,\n  0.2\n]}', '{"loss": 0.3', "{'loss': None}", '{"loss": 1e999}', "loss: nan"],
    ],
)
@pytest.mark.parametrize("take", [None, "min", "mean"])
def test_an_earlier_value_never_stands_in(read, later, take):
    with pytest.raises(Unreadable):
        read(f"loss: 0.4\n{later}\n", take=take)


@pytest.mark.parametrize("form", ["loss {}\n", "│ loss │ {} │\n"])
def test_nor_does_it_without_a_colon(read, form):
    with pytest.raises(Unreadable, match="diverged"):
        read(form.format(0.4) + form.format("diverged"))
    assert read("loss: 0.4\nloss curves\n").value == 0.4


QUOTATIONS = [
    "train.py:3: RuntimeWarning: divide by zero encountered in divide\n  loss = 1.0 / n\n",
    "train.py:3: UserWarning: a message\nof two lines\n  loss = 1.0\n",
    "train.py:3: DeprecationWarning: loss=1.0 is going away\n  fit(loss=1.0)\n",
    "train.py:3: UserWarning: slow\n  log({'loss': 1.0})\n",
    'Traceback (most recent call last):\n  File "a.py", line 3, in f\n    loss = 1.0\nValueError: loss: 7\n',
    'Traceback (most recent call last):\n  File "a.py", line 3, in f\n    fit(\n        loss=1.0,\n    )\nKeyError\n',
    "│    2 │   loss = 1.0   │\n│ ❱  3 │   loss = 2.0   │\n",
    "a.c:3:5: warning: unused variable\n    3 |     double loss = 1.0;\n      |            ^~~~\n",
    "/app/a.js:3\nloss = 1.0\n     ^\n",
    "+ loss=1.0\n",
    '[rank0]:   File "a.py", line 3, in f\n[rank1]: hello\n[rank0]:     loss = 1.0\n',
    "Warning message:\nIn log(loss = 1) : NaNs produced\n",
    "Namespace(lr=0.1, loss='mse')\n",
    '{"command": "train --x loss=1.0", "note": "loss: 1.0"}\n',
    "if loss == 1.0\n",
]


@pytest.mark.parametrize("quotation", QUOTATIONS)
def test_text_that_quotes_the_name_is_no_reading(read, quotation):
    with pytest.raises(Unreadable, match="not found"):
        read("", stderr=quotation)
    assert read(f"{quotation}loss: 3\n{quotation}", take="min").value == 3


def test_a_report_after_a_warning_counts(read):
    assert read(f"{QUOTATIONS[0]}  loss: 3\n").value == 3
    assert read(f"{QUOTATIONS[4]}    loss = 3\n").value == 3


@pytest.mark.parametrize("text", ["0.9", "loss\n0.9\n", "# Loss:\n0.9", "1.2\n0.9\n", "epoch 3 is done\n0.9\n"])
def test_a_file_with_a_bare_number(read, text):
    assert read(text, file="result.txt").value == 0.9


@pytest.mark.parametrize("text", ["accuracy\n0.9\n", "Test accuracy:\n0.8\n0.9", "f1\r\n\r\n0.9\r\n"])
@pytest.mark.parametrize("file", ["result.txt", "result.csv"])
def test_a_file_that_holds_another_metric(read, text, file):
    with pytest.raises(Unreadable, match="another metric"):
        read(text, file=file)


def test_a_bare_number_serves_one_metric(read_all):
    with pytest.raises(Unreadable, match="not found"):
        read_all({"loss": {"file": "a"}, "acc": {"file": "a"}}, files={"a": "0.9"})


@pytest.mark.parametrize("output", ["", "0.3 seconds later", "0.3\ndone", "3 warnings", "val_loss: 0.3"])
def test_no_metric(read, output):
    with pytest.raises(Unreadable, match="not found"):
        read(output)


@pytest.mark.parametrize(("take", "expected"), [("last", 3), ("min", 1), ("max", 8), ("mean", 4)])
def test_take(read, take, expected):
    assert read("loss: 1\nloss: 8\nloss: 3\n", take=take).value == expected
    assert read("1\n8\n3\n", take=take).value == expected
    assert read("loss: mse\nloss: 1\nloss: 8\nloss: 3\n", take=take).value == expected
    with pytest.raises(Unreadable, match="nan"):
        read("loss: 1\nloss: nan\n", take=take)


def test_patterns(read):
    assert read("Time (mean): 950 ms ± 5 ms\n", pattern=r"\(mean\): (.*)") == (0.95, 0.005, "seconds")
    assert read("7 passed\n9 passed\n", pattern=r"^\d+").value == 9
    assert read("score\n-----\n12\n", pattern=r"score\n-+\n(\S+)").value == 12
    assert read("b 2", pattern=r"a (\d)|b (\d)").value == 2
    with pytest.raises(Unreadable, match="pattern"):
        read("5", pattern="score (.*)")


@pytest.mark.parametrize("separator", ["\n", "\r", " ", ";"])
def test_the_edges_of_blocks_change_nothing(read, monkeypatch, separator):
    monkeypatch.setattr(logs, "BLOCK_BYTES", 256)
    monkeypatch.setattr(logs, "MARGIN_BYTES", 64)
    rng = random.Random(0)
    for _ in range(20):
        values = [rng.randrange(10 ** rng.randrange(1, 9)) for _ in range(200)]
        output = "".join(f"loss={value}{separator}val_loss=-1{separator}" for value in values)
        assert read(output).value == values[-1]
        assert read(output, take="min").value == min(values)
        assert read(output, take="mean").value == sum(values) / len(values)


def test_any_output_gives_a_finite_reading_or_a_reason(read):
    pieces = [
        *["loss", "loss: ", "loss=", "loss ", "1", "0.5", "1e308", "e", "-", "+", ".", ",", " ", "\n", "\r", "\t"],
        *["±", " ± ", "+/-", "%", "ms", "m", "s", "min", "MB", "KiB", "/", "(", ")", "[", "]", "'", '"', "\\"],
        *[
            "{",
            "}",
            ":",
            "tensor(",
            "nan",
            "inf",
            "\x1b[",
            "\x1b]",
            "\x1b",
            "\u0130",
            "\u017f",
            "\u212a",
            "\u0663",
            "\u00b2",
            "\0",
        ],
    ]
    rng, readings = random.Random(0), 0
    for _ in range(int(os.environ.get("FUZZ", 3000))):
        output = "loss: " + "".join(rng.choices(pieces, k=rng.randrange(12)))
        rule = rng.choice([{}, {"take": "mean"}, {"take": "min"}, {"pattern": "loss(.*)"}])
        with suppress(Unreadable):
            value, error, _ = read(output, **rule)
            assert abs(value) < float("inf"), output
            assert error is None or 0 <= error < float("inf"), output
            readings += 1
    assert readings > 50


def test_real_formats_reach_the_ledger(project):
    project.write(
        "output.txt",
        """
        loss=-7.5e-05
        Accuracy: 71.59%
        {'eval_loss': 0.31, 'epoch': 2.0}
        tps = 1234.5 (without initial connection time)
        time: 950 ms
        wall: 1.2 s ± 0.1 s
        """,
    )
    names = ["accuracy", "eval_loss", "tps", "time", "wall", "logged"]
    configure(project, "cat output.txt; echo logged: 5 loss: 1 >&2", metrics={name: {} for name in names})
    [best] = project.json("run")
    assert best["metrics"] == dict(zip(["loss", *names], [-7.5e-05, 71.59, 0.31, 1234.5, 0.95, 1.2, 5], strict=True))
    assert project.rows()[0]["wall.sem"] == "0.1"


def test_a_pattern_that_backtracks_fails_its_trial(read, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS_FOR_A_BLOCK", 0.05)
    with pytest.raises(Unreadable, match="its pattern took over"):
        read("a" * 60 + "!", pattern=r"^(a|aa)+$")


def test_ctrl_c_ends_a_long_reading(project):
    project.write("train.sh", "yes 'loss: 1 ms ± 2 ms' | head -n 5000000; touch printed")
    configure(project, "sh train.sh", metrics={"loss": {"take": "mean"}})
    process = project.start("run")
    wait_for((project.folder / "printed").exists)
    process.send_signal(signal.SIGINT)
    finish(process, 130)
    assert statuses(project) == ["interrupted"]
