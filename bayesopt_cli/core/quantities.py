"""Numbers, durations and sizes: from text and back."""

import math
import re
from decimal import Decimal
from typing import Literal, NamedTuple

Unit = Literal["seconds", "bytes"]

UNSIGNED = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,4})?"
NUMBER = rf"[-+]?{UNSIGNED}"

SECONDS = {
    spelling: Decimal(seconds)
    for seconds, spellings in {
        "1e-9": "ns nsec nsecs nanos nanosecond nanoseconds",
        "1e-6": "us \u00b5s \u03bcs usec usecs micros microsecond microseconds",
        "1e-3": "ms msec msecs millis millisecond milliseconds",
        "1": "s sec secs second seconds",
        "60": "m min mins minute minutes",
        "3600": "h hr hrs hour hours",
        "86400": "d day days",
    }.items()
    for spelling in spellings.split()
}
BYTES = {"b": 1, "byte": 1, "bytes": 1} | {
    f"{prefix}{suffix}": base**power
    for power, prefix in enumerate("kmgtp", start=1)
    for suffix, base in (("b", 1000), ("ib", 1024))
}

_PART = rf"({UNSIGNED}) ?([^\W\d_]+) ?"


class Quantity(NamedTuple):
    value: float
    unit: Unit | None = None


def parse_number(text: str) -> float | None:
    """A finite decimal number, or None. Stricter than `float`, which also takes `1_0` and `nan`."""
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) and text.isascii() and "_" not in text else None


def parse_quantity(text: str) -> Quantity | None:
    """A number, a duration (`950 ms`, `1h30m`) in seconds or a size (`1.5GiB`) in bytes; None for anything else."""
    if (number := parse_number(text)) is not None:
        return Quantity(number)
    text = text.strip()
    sign = -1 if text.startswith("-") else 1
    unsigned = text[1:] if text.startswith(("-", "+")) else text
    if not re.fullmatch(rf"(?:{_PART}){{1,4}}", unsigned):
        return None
    parts = [(Decimal(amount), unit) for amount, unit in re.findall(_PART, unsigned)]
    amount, unit = parts[0]
    if all(unit in SECONDS for _, unit in parts):
        found = Quantity(sign * float(sum(amount * SECONDS[unit] for amount, unit in parts)), "seconds")
    elif len(parts) == 1 and unit.lower() in BYTES:
        found = Quantity(sign * float(amount * BYTES[unit.lower()]), "bytes")
    else:
        return None
    return found if math.isfinite(found.value) else None


def format_number(value: float) -> str:
    """The shortest text that reads back as `value`.

    Numbers of ordinary size get no exponent, because spreadsheets save `1.23457e-05` as `1.23E-05`.
    """
    text = repr(value + 0.0)
    if "e" in text and 1e-15 <= abs(value) < 1:
        return format(Decimal(text), "f")
    return text
