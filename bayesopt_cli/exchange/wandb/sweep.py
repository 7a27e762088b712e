"""Convert a whole sweep, and say what could not be carried over."""

import json
import math
from collections.abc import Iterator
from pathlib import Path

from bayesopt_cli.config.document import parse_document, read_document
from bayesopt_cli.config.kinds import TEXT, number, one_of, whole
from bayesopt_cli.config.load import build_config
from bayesopt_cli.config.nodes import Node
from bayesopt_cli.config.writing import flow_mapping, yaml_text
from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.problem import DEFAULT_TRIALS
from bayesopt_cli.exchange.wandb.command import JSON_FILE, command_words, convert_command
from bayesopt_cli.exchange.wandb.distributions import convert_range
from bayesopt_cli.exchange.wandb.spelling import respell

_SWEEP_KEYS = ("program", "command", "method", "metric", "metrics", "parameters", "run_cap", "early_terminate")
_METHOD = one_of("bayes", "random", "grid", "custom")
_METRIC_KEYS = ("name", "goal", "target")
_PARAMETER_KEYS = ("value", "values", "distribution", "min", "max", "q", "mu", "sigma", "a", "b")


def convert_sweep(sweep: Path, destination: Path) -> tuple[str, list[str]]:
    """The text of a config that loads, and a note on each thing that differs from the sweep."""
    root = read_document(sweep)
    if "parameters" not in root or not root["parameters"].entries:
        raise root.error("this is not a Weights & Biases sweep: it has no parameters.")
    for key in {"parameters", "command", "run_cap", "metric"} & set(root.entries or ()):
        respell(root[key])
    notes = _dropped(root, _SWEEP_KEYS, "")
    words = command_words(root)
    method = "bayes" if "method" not in root else _METHOD.read(root["method"], "method")
    if method == "custom":
        notes.append("method: the custom scheduler is dropped, for bayesopt's own search.")
        method = "bayes"
    as_json = any(word.startswith("${args_json") for word in words)
    nodes = dict(_flattened(root["parameters"], "", notes))
    parameters = {name: _parameter(name, node, method, as_json, notes) for name, node in nodes.items()}
    if method == "grid" and any(f.get("type") == "float" and "step" not in f for f in parameters.values()):
        notes.append("method: a grid needs a step for each continuous parameter, so this is a random search.")
        method = "random"
        parameters = {name: _parameter(name, node, method, as_json, []) for name, node in nodes.items()}

    lines = _command(words, root, nodes, notes) + _objective(root, notes) + [f"method: {method}"]
    if "early_terminate" in root and root["early_terminate"].entries:
        notes.append("early_terminate: Hyperband's schedule is dropped; early_stop screens settings its own way.")
        lines.append("early_stop: true")
    lines += ["parameters:", *(f"  {yaml_text(name)}: {flow_mapping(fields)}" for name, fields in parameters.items())]
    try:
        config = build_config(parse_document("\n".join(lines), "the result"), destination)
    except InputError as error:
        raise InputError(f"{sweep} cannot be converted: {str(error).partition(': ')[2]}") from None

    if "run_cap" in root and root["run_cap"].data is not None:
        trials = whole(1).read(root["run_cap"], "run_cap")
    elif method == "grid":
        trials = min(math.prod(parameter.size or 1 for parameter in config.space.searched), 10**9)
    else:
        notes.append(f"run_cap: the sweep had no end; the search ends after {DEFAULT_TRIALS} trials.")
        trials = DEFAULT_TRIALS
    lines.insert(lines.index("parameters:"), f"trials: {trials}")
    heading = [
        "# Converted from a Weights & Biases sweep. The command must print the metric, as in `val_loss: 0.31`:",
        "# what goes only to wandb.log is not seen.",
        *(f"# - {''.join(filter(str.isprintable, note))}" for note in notes),
    ]
    return "\n".join([*heading, "", *lines, ""]), notes


def _dropped(node: Node, known: tuple[str, ...], prefix: str) -> list[str]:
    return [f"{prefix}{key}: dropped, as it has no counterpart." for key in node.entries or () if key not in known]


def _flattened(node: Node, prefix: str, notes: list[str]) -> Iterator[tuple[str, Node]]:
    for key, (_, value) in (node.entries or {}).items():
        if value.entries is None:
            raise value.error(f"{key} needs value, values, or min and max, not {value.describe()}.")
        if "parameters" in value.entries:
            notes.append(f"{prefix}{key}: its parameters are passed one by one, as {prefix}{key}.NAME.")
            yield from _flattened(value["parameters"], f"{prefix}{key}.", notes)
        else:
            yield prefix + key, value


def _values(node: Node) -> list[Node] | None:
    """None for a range."""
    if "value" in node:
        return [node["value"]]
    if "values" in node and not node["values"].items:
        raise node["values"].error("values must be a list of at least one value.")
    return node["values"].items


def _parameter(name: str, node: Node, method: str, as_json: bool, notes: list[str]) -> dict[str, str]:
    notes += _dropped(node, _PARAMETER_KEYS, f"{name}.")
    values = _values(node)
    if values is None:
        return convert_range(name, node, method, notes)
    if any(value.text is None for value in values):
        notes.append(f"{name}: lists and mappings among its values are passed as JSON text.")
    spellings = list(dict.fromkeys(_spelling(value, as_json) for value in values))
    return {"value": spellings[0]} if len(spellings) == 1 else {"values": f"[{', '.join(spellings)}]"}


def _spelling(node: Node, as_json: bool) -> str:
    """A sweep's agent writes True, False and None as Python does, except in JSON."""
    if node.text is None:
        return yaml_text(json.dumps(node.as_json(), ensure_ascii=False))
    if isinstance(node.data, str):
        return yaml_text(node.text)
    if node.data is None and as_json:
        return "null"
    return str(node.data) if isinstance(node.data, bool | None) else node.text


def _command(words: list[str], root: Node, parameters: dict[str, Node], notes: list[str]) -> list[str]:
    if not words:
        notes.append("program: the sweep names none. Write the command that runs one trial.")
        return ["# command: python train.py {trial.args}"]
    has_switch = any(isinstance(value.data, bool) for node in parameters.values() for value in _values(node) or ())
    lines = [f"command: {yaml_text(convert_command(words, root, list(parameters), has_switch, notes))}"]
    if "${args_json_file}" in words:
        lines.append(f"setup: printf %s {{trial.json}} > {JSON_FILE}")
    return lines


def _objective(root: Node, notes: list[str]) -> list[str]:
    if "metrics" in root and root["metrics"].items:
        return _objectives(root["metrics"].items, notes)
    metric = root["metric"]
    if "metric" not in root or "name" not in metric:
        notes.append("metric: the sweep names none. Replace `minimize: loss` with your metric and its direction.")
        return ["minimize: loss"]
    notes += _dropped(metric, _METRIC_KEYS, "metric.")
    lines = [f"{_goal(metric)}: {_name(metric)}"]
    if "target" in metric:
        lines.append(f"target: {number().read(metric['target'], 'target'):.15g}")
    return lines


def _objectives(metrics: list[Node], notes: list[str]) -> list[str]:
    names: dict[str, list[str]] = {}
    for metric in metrics:
        notes += _dropped(metric, ("name", "goal"), "metrics.")
        names.setdefault(_goal(metric), []).append(_name(metric))
    return [f"{goal}: [{', '.join(each)}]" for goal, each in names.items()]


def _goal(metric: Node) -> str:
    return str(one_of("minimize", "maximize").read(metric["goal"], "goal")) if "goal" in metric else "minimize"


def _name(metric: Node) -> str:
    return yaml_text(TEXT.read(metric["name"], "name").text)
