"""Turn a sweep's `program` and `command`, with their macros, into a shell command."""

import re

from bayesopt_cli.config.keys import COMMAND
from bayesopt_cli.config.nodes import Node
from bayesopt_cli.placeholders.quoting import quote

JSON_FILE = "{trial.dir}/args.json"

_DEFAULT = ["${env}", "${interpreter}", "${program}", "${args}"]


def command_words(root: Node) -> list[str]:
    """With their macros; none if the sweep is started from Python."""
    if "command" not in root:
        return [] if "program" not in root else _DEFAULT
    given = COMMAND.read(root["command"], "command")
    return str(given.text).split() if isinstance(given, Node) else [str(word.text) for word in given]


def convert_command(words: list[str], root: Node, names: list[str], has_switch: bool, notes: list[str]) -> str:
    """`has_switch` says that a parameter is a bool, which ${args} spells out and {trial.args} does not."""
    macros = {
        "${env}": "",
        "${interpreter}": "python",
        "${args}": " ".join(f"--{name}={{{name}}}" for name in names) if has_switch else "{trial.args}",
        "${args_no_boolean_flags}": "{trial.args}",
        "${args_no_equals}": " ".join(f"--{name} {{{name}}}" for name in names),
        "${args_no_hyphens}": "{trial.pairs}",
        "${args_append_hydra}": " ".join(f"+{{{name}:hydra}}" for name in names),
        "${args_override_hydra}": " ".join(f"++{{{name}:hydra}}" for name in names),
        "${args_json}": "{trial.json}",
        "${args_json_file}": JSON_FILE,
    }
    if not any(word in macros and word.startswith("${args") for word in words):
        notes.append("command: it passed no parameters, so they are added as flags. wandb.config will not hold them.")
        words = [*words, "${args}"]
    if "${program}" in words:
        if not root["program"].text:
            raise root.key("command").error("command uses ${program}, but the sweep has no program. Add one.")
        macros["${program}"] = quote(str(root["program"].text))
    return " ".join(filter(None, (macros[word] if word in macros else _word(word, notes) for word in words)))


def _word(word: str, notes: list[str]) -> str:
    pieces = re.split(r"\$\{envvar:([A-Za-z_][A-Za-z0-9_]*)\}", word)
    if any("${" in piece for piece in pieces):
        notes.append(f"command: {word!r} holds no macro that is known, and is passed as it is.")
    parts = (f'"${{{piece}}}"' if index % 2 else quote(piece) for index, piece in enumerate(pieces) if piece)
    return "".join(parts) or "''"
