import os
import random
import re
from contextlib import suppress

import pytest
from execute.processes import configure

from bayesopt_cli.config.config import MetricRule
from bayesopt_cli.core.values import Unreadable
from bayesopt_cli.readings import logs
from bayesopt_cli.readings.reader import Source, read_metric


@pytest.fixture
def read(tmp_path):
    def read(output, name="loss", **rule):
        path = tmp_path / "output"
        path.write_bytes(output if isinstance(output, bytes) else output.encode())
        return read_metric(name, MetricRule(**rule), [Source(path)], is_only_metric=True)[0]

    return read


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
        'loss: 0.31\n"loss": [\n  "mse"\n]',
        "loss: 0.31%",
        "  loss   0.31\nloss 5 is what we had before\nthe loss 7\n",
        "loss tensor(0.31, grad_fn=<Mean>)",
        "loss: mse\nloss: 0.31\nloss: improving\nloss: information",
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
    ("text", "expected"),
    [
        ("\u22120.5", (-0.5, None, None)),
        ("950ms", (0.95, None, "seconds")),
        ("1m2.5s", (62.5, None, "seconds")),
        ("1 min 30 s", (90, None, "seconds")),
        ("12 \u00b5s", (12e-6, None, "seconds")),
        ("950\t ms", (0.95, None, "seconds")),
        ("950\u00a0ms", (0.95, None, "seconds")),
        ("2 Minutes", (120, None, "seconds")),
        ("1 hour, 1 minute and 30 seconds", (3690, None, "seconds")),
        ("12ms/step", (0.012, None, "seconds")),
        ("2 MB", (2e6, None, "bytes")),
        ("2MiB,", (2**21, None, "bytes")),
        ("1.2 GB/s", (1.2e9, None, "bytes")),
        ("120 req/s", (120, None, None)),
        ("0.31 ± 0.02", (0.31, 0.02, None)),
        ("0.31+/-0.02", (0.31, 0.02, None)),
        ("0.31 (+/- 0.02)", (0.31, 0.02, None)),
        ("0.31 ± nan", (0.31, None, None)),
        ("71.5% ± 0.5%", (71.5, 0.5, None)),
        ("200 ± 3%", (200, 6, None)),
        ("1.2 s ± 12 ms", (1.2, 0.012, "seconds")),
        ("950 ± 12 ms", (0.95, 0.012, "seconds")),
        ("950 ms ± 12", (0.95, 0.012, "seconds")),
    ],
)
def test_units_and_errors(read, text, expected):
    assert read(f"loss: {text}\n") == expected


@pytest.mark.parametrize(
    "text",
    [
        *["1,234", "0,31", "1.2k", "1.2 M", "3 million", "1.2.3", "12:30", "3/10", "0x1f", "1_000", "1e999", "1e"],
        *["<0.001", "$5", "[0.3, 0.4]", "0.3 min 0.1", "1 s ± 2 MB", "0.3 ±", "0.2-0.4"],
        *["nan", "-inf", "NaN,", "Infinity", "tensor(nan)", "None", "null"],
        *["NA", "<NA>", "∞", ".nan", "np.nan", "NaN32", "nanms", "undefined", "********"],
        *["1 234", "1'234", "940 Mbits/sec", "1.2 x 10^-3", "9 / 10", "0.5 -> 0.3", "1 day, 2:03:04", "≈0.3", "€5"],
        *["0.3 min acc: 0.1", "\u20130.3"],
    ],
)
def test_an_unreadable_last_value_never_falls_back_to_an_earlier_one(read, text):
    with pytest.raises(Unreadable, match=re.escape(text)):
        read(f"loss: 0.4\nloss: {text}\n")


def test_a_list_that_starts_on_the_next_line_is_not_passed_over(read):
    with pytest.raises(Unreadable, match="for certain"):
        read('{"loss": 0.4}\n{"loss": [\n  0.3,\n  0.2\n]}')


@pytest.mark.parametrize(("text", "seconds"), [("950 microseconds", 0.00095), ("950 msecs", 0.95), ("9 nanos", 9e-9)])
def test_a_unit_is_never_dropped(read, text, seconds):
    try:
        assert read(f"loss: {text}").value == seconds
    except Unreadable as error:
        assert "for certain" in str(error)


@pytest.mark.parametrize("output", ["", "0.3 seconds later", "0.3\ndone", "loss:\n\nepoch 2", "val_loss: 0.3"])
def test_no_metric(read, output):
    with pytest.raises(Unreadable, match="not found"):
        read(output)


@pytest.mark.parametrize(("take", "expected"), [("last", 3), ("min", 1), ("max", 8), ("mean", 4)])
def test_take(read, take, expected):
    assert read("loss: 1\nloss: 8\nloss: 3\n", take=take).value == expected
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
        assert read(output, take="mean").value == sum(values) / len(values)


def test_any_output_gives_a_finite_reading_or_a_reason(read):
    pieces = [
        *["loss", "loss: ", "loss=", "loss ", "1", "0.5", "1e308", "e", "-", "+", ".", ",", " ", "\n", "\r", "\t"],
        *["±", " ± ", "+/-", "%", "ms", "m", "s", "min", "MB", "KiB", "/", "(", ")", "[", "]", "'", '"', "\\"],
        *["tensor(", "nan", "inf", "\x1b[", "\x1b]", "\x1b", "\u0130", "\u017f", "\u212a", "\u0663", "\u00b2", "\0"],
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
