import pickle
import re

import pytest

from bayesopt_cli.core.quantities import format_number, parse_quantity
from bayesopt_cli.core.values import Unreadable, read_value

VALUES = {
    "\u22120.5": (-0.5, None, None),
    "950ms": (0.95, None, "seconds"),
    "1m2.5s": (62.5, None, "seconds"),
    "1 min 30 s": (90, None, "seconds"),
    "12 \u00b5s": (12e-6, None, "seconds"),
    "950\t ms": (0.95, None, "seconds"),
    "950\u00a0ms": (0.95, None, "seconds"),
    "950   ms   acc: 1": (0.95, None, "seconds"),
    "950 ms 12 ms": (0.962, None, "seconds"),
    "950 microseconds": (0.00095, None, "seconds"),
    "2 Minutes": (120, None, "seconds"),
    "1 hour, 1 minute and 30 seconds": (3690, None, "seconds"),
    "0:00:00.03": (0.03, None, "seconds"),
    "0:00.20": (0.2, None, "seconds"),
    "1:02:03": (3723, None, "seconds"),
    "1 day, 2:03:04": (93784, None, "seconds"),
    "12ms/step": (0.012, None, "seconds/step"),
    "950 us/op": (0.00095, None, "seconds/op"),
    "950 ns per op": (9.5e-7, None, "seconds/op"),
    "2 MB": (2e6, None, "bytes"),
    "2 Mb": (2e6, None, "bytes"),
    "2MiB,": (2**21, None, "bytes"),
    "1.2 GB/s": (1.2e9, None, "bytes/s"),
    "950  MB/s": (950e6, None, "bytes/s"),
    "60 MB/min": (1e6, None, "bytes/s"),
    "8 Mb/s": (1e6, None, "bytes/s"),
    "8 Mbps": (1e6, None, "bytes/s"),
    "8 MBps": (8e6, None, "bytes/s"),
    "8 Mbits/sec": (1e6, None, "bytes/s"),
    "950 MFLOPS": (950e6, None, "FLOPS"),
    "1.2 GFLOP/s": (1.2e9, None, "FLOPS"),
    "1.2kHz": (1200, None, "Hz"),
    "950 mW on average": (0.95, None, "W"),
    "2 MW": (2e6, None, "W"),
    "1 kWh": (3.6e6, None, "J"),
    "120 req/s": (120, None, "req/s"),
    "120 req/min": (2, None, "req/s"),
    "120/s": (120, None, "/s"),
    "120 tokens per second": (120, None, "tokens/s"),
    "950 (ms)": (0.95, None, "seconds"),
    "950 MB / s": (950e6, None, "bytes/s"),
    "5 m/s": (5, None, "m/s"),
    "30 fps": (30, None, "fps"),
    "30 dB gain: 2": (30, None, "dB"),
    "21.5 °C": (21.5, None, "°C"),
    "71.5%": (71.5, None, "%"),
    "0.31 ± 0.02": (0.31, 0.02, None),
    "0.31+/-0.02": (0.31, 0.02, None),
    "0.31 (+/- 0.02)": (0.31, 0.02, None),
    "0.447+0.013": (0.447, 0.013, None),
    "0.447 + 0.013": (0.447, 0.013, None),
    "0.31 ± nan": (0.31, None, None),
    "71.5% ± 0.5%": (71.5, 0.5, "%"),
    "200 ± 3%": (200, 6, None),
    "1.2 s ± 12 ms": (1.2, 0.012, "seconds"),
    "950 ± 12 ms": (0.95, 0.012, "seconds"),
    "950 ms ± 12": (0.95, 0.012, "seconds"),
    "950 ± 12 MFLOPS": (950e6, 12e6, "FLOPS"),
}


@pytest.mark.parametrize(("text", "expected"), VALUES.items())
def test_units_and_errors(read, text, expected):
    reading = read(f"loss: {text}\n")
    assert reading == expected
    assert read_value(f"{format_number(reading.value)} {reading.unit or ''}") == (
        (expected[0], None, expected[2]),
        True,
    )


@pytest.mark.parametrize(
    "text",
    [
        *["1,234", "0,31", "1.2k", "1.2 M", "3 million", "1.2.3", "12:30", "3/10", "0x1f", "1_000", "1e999", "1e"],
        *["<0.001", "$5", "[0.3, 0.4]", "0.3 min 0.1", "1 s ± 2 MB", "0.3 ±", "0.2-0.4", "1.2  k", "1 + 2 = 3"],
        *["nan", "-inf", "NaN,", "Infinity", "tensor(nan)", "None", "null"],
        *["NA", "<NA>", "∞", ".nan", "np.nan", "NaN32", "nanms", "undefined", "********"],
        *["1 234", "1'234", "1.2 x 10^-3", "9 / 10", "0.5 -> 0.3", "≈0.3", "€5", "0:99.5"],
        *["0.3 min acc: 0.1", "\u20130.3"],
    ],
)
def test_an_unreadable_last_value_never_falls_back_to_an_earlier_one(read, text):
    with pytest.raises(Unreadable, match=re.escape(text)):
        read(f"loss: 0.4\nloss: {text}\n")


@pytest.mark.parametrize(
    ("direction", "expected"), [("maximize", (5, None, "it/s")), ("minimize", (2, None, "seconds/it"))]
)
def test_a_progress_bar_that_turns_its_rate_over(read, direction, expected):
    assert read("loss: 2.00s/it\nloss: 5.00it/s\n", take="max", direction=direction) == expected


def test_values_in_different_units_are_not_combined(read):
    assert read("loss: 1 error\nloss: 0\nloss: 2 errors\n", take="mean").value == 1
    for other in ("950", "950 apples"):
        with pytest.raises(Unreadable, match="same unit"):
            read(f"loss: {other}\nloss: 1.2 s\n", take="max")


@pytest.mark.parametrize("text", ["950 MFLOPS", "8 Mb/s", "60 MB/min", "950  MB/s", "120 req/min", "1 kHz", "950 [ms]"])
def test_what_the_first_release_recorded_otherwise(text):
    assert pickle.loads(pickle.dumps(read_value(text)[0])).unit.is_rescaled


@pytest.mark.parametrize("text", ["950 ms", "950   ms", "2 MiB/s", "12ms/step", "120 req/s", "5 Hz", "7%"])
def test_what_the_first_release_recorded_alike(text):
    assert not read_value(text)[0].unit.is_rescaled


def test_a_limit_takes_known_units_only():
    assert parse_quantity("1.2GFLOPS") == (1.2e9, "FLOPS")
    assert parse_quantity("800 Mb/s") == (1e8, "bytes/s")
    assert parse_quantity("3 apples") is parse_quantity("1MB2kB") is None
