"""Turn one of a sweep's distributions into a range."""

import math
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal

from bayesopt_cli.config.kinds import number, one_of
from bayesopt_cli.config.nodes import Node
from bayesopt_cli.config.writing import flow_mapping

SIGMAS = 3  # a normal distribution has no bounds, and a range needs them

_QUANTIZABLE = ("uniform", "log_uniform", "log_uniform_values", "normal", "log_normal", "beta")
_DISTRIBUTION = one_of(
    *_QUANTIZABLE, *(f"q_{name}" for name in _QUANTIZABLE), "int_uniform", "inv_log_uniform", "inv_log_uniform_values"
)


def convert_range(name: str, node: Node, method: str, notes: list[str]) -> dict[str, str]:
    """The parameter's keys, with their values as YAML."""
    if "distribution" in node:
        distribution = _DISTRIBUTION.read(node["distribution"], f"the distribution of {name}")
    else:
        is_whole = isinstance(node["min"].data, int) and isinstance(node["max"].data, int)
        distribution = "int_uniform" if is_whole else "uniform"
    shape = distribution.removeprefix("q_")
    log = "log" in shape
    low, high = _bounds(name, node, shape, notes)

    fields = {"type": "int" if shape == "int_uniform" else "float", "min": f"{low:.15g}", "max": f"{high:.15g}"}
    if log:
        fields["log"] = "true"
    if distribution == "q_uniform" and method == "grid":
        fields |= _grid_steps(name, node, low, high)
    elif shape != distribution:
        fields |= _steps(name, node, fields, notes)
    if Decimal(fields["min"]) == Decimal(fields["max"]):
        return {"value": fields["min"]}
    if shape.endswith("normal") and method == "bayes":
        mu, sigma = _number(name, node, "mu", 0), _number(name, node, "sigma", 1)
        mean, sd = (_exp(mu, node), sigma / math.log(10)) if log else (mu, sigma)
        mean = min(max(mean, float(fields["min"])), float(fields["max"]))
        fields["prior"] = flow_mapping({"mean": f"{mean:.15g}", "sd": f"{sd:.6g}"})
    return fields


def _bounds(name: str, node: Node, shape: str, notes: list[str]) -> tuple[float, float]:
    if shape == "beta":
        notes.append(f"{name}: the beta distribution's shape is dropped; the range is 0 to 1.")
        return 0, 1
    if shape.endswith("normal"):
        notes.append(f"{name}: the {shape} distribution is cut off at {SIGMAS} sigma and searched as a range.")
        mu, sigma = _number(name, node, "mu", 0), _number(name, node, "sigma", 1)
        low, high = mu - SIGMAS * sigma, mu + SIGMAS * sigma
    else:
        low, high = _number(name, node, "min"), _number(name, node, "max")
    if shape in ("log_uniform", "log_normal"):  # these give natural logarithms; the `_values` ones give values
        if shape == "log_uniform" and 0 < low < high <= 1:
            notes.append(
                f"{name}: log_uniform's bounds are logarithms. If you meant values, write them as min and max."
            )
        return _exp(low, node), _exp(high, node)
    if shape == "inv_log_uniform":
        return _exp(-high, node), _exp(-low, node)
    return low, high


def _grid_steps(name: str, node: Node, low: float, high: float) -> dict[str, str]:
    """A sweep's grid is numpy.arange(min, max, q): it starts at min, and leaves out max unless rounding lets it in."""
    q = _q(name, node)
    if low >= high:
        raise node.error(f"a grid over {name} has no values: max must be above min.")
    first = Decimal(f"{low:.15g}")
    last = first + (math.ceil((high - low) / float(q)) - 1) * q
    is_whole = all(isinstance(node[key].data, int) for key in ("min", "max", "q") if key in node)
    return {"type": "int" if is_whole else "float", "min": f"{first:f}", "max": f"{last:f}", "step": f"{q:f}"}


def _q(name: str, node: Node) -> Decimal:
    return Decimal(f"{number(above=0).read(node['q'], f'q of {name}') if 'q' in node else 1:.15g}")


def _steps(name: str, node: Node, fields: dict[str, str], notes: list[str]) -> dict[str, str]:
    """A sweep draws round(X / q) * q, so its values are multiples of q, wherever the bounds lie."""
    q = _q(name, node)
    first, last = Decimal(fields["min"]) / q, Decimal(fields["max"]) / q
    first = first.to_integral_value(ROUND_HALF_UP if first > 0 else ROUND_HALF_DOWN)
    last = max(first, last.to_integral_value(ROUND_HALF_DOWN if last > 0 else ROUND_HALF_UP))
    if "log" in fields and first == 0:
        notes.append(f"{name}: the value 0 is left out, because the scale is logarithmic.")
        first, last = Decimal(1), max(last, Decimal(1))
    kind = "int" if "q" not in node or isinstance(node["q"].data, int) else "float"
    return {"type": kind, "min": f"{first * q + 0:f}", "max": f"{last * q + 0:f}", "step": f"{q:f}"}


def _number(name: str, node: Node, key: str, default: float | None = None) -> float:
    if key in node:
        return float(number().read(node[key], f"{key} of {name}"))
    if default is None:
        raise node.error(f"{name} needs value, values, or both min and max.")
    return default


def _exp(logarithm: float, node: Node) -> float:
    if abs(logarithm) > 300:
        raise node.error(f"{logarithm:g} is too large for a logarithm. For actual values, use log_uniform_values.")
    return float(f"{math.exp(logarithm):.6g}")
