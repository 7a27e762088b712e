"""What a config runs and how it reads the result, as a digest of each part."""

import json
import re

from bayesopt_cli.config.config import Config
from bayesopt_cli.config.named_files import digest
from bayesopt_cli.placeholders.fill import Command

Fingerprint = dict[str, str]  # by what messages call the part; a file is called by its name

_QUOTED_OR_BLANK = re.compile(r"""('[^']*'|"(?:\\.|[^"\\])*"|\\[^\n])|(?:\\\n|\s)+""", re.DOTALL)


def config_parts(config: Config) -> Fingerprint:
    """Only the metrics by which a trial is judged have a part."""
    parts: dict[str, object] = {
        "the command": _plain(config.command, config),
        "`setup`": _plain(config.setup, config),
        "`env`": {name: _anywhere(value, config) for name, value in config.env.items()},
        "a template": config.templates,
    }
    follows_an_objective = any(rule.take in ("min", "max") for rule in config.rules.values())
    for name in config.needed_metrics:
        if rule := config.rules.get(name):
            rule = rule._replace(take=None) if rule.take == "last" and not follows_an_objective else rule
            parts[f"how {name} is read"] = {key: value for key, value in rule._asdict().items() if value is not None}
    return {name: digest(json.dumps(part, sort_keys=True).encode()) for name, part in parts.items()}


def differing(old: Fingerprint, new: Fingerprint) -> list[str]:
    """A part that only one has is no change: a new choice may name another file, and a new objective has a rule."""
    return [name for name, value in new.items() if old.get(name, value) != value]


def _plain(command: Command | None, config: Config) -> object:
    """Without the layout that YAML and the shell allow. Indentation matters in a here-document."""
    if not isinstance(command, str):
        return command and [_anywhere(word, config) for word in command]
    text = _anywhere(command, config).strip()
    if "<<" in text:
        return text
    return _QUOTED_OR_BLANK.sub(lambda found: found[1] or ("\n" if "\n" in found[0].replace("\\\n", "") else " "), text)


def _anywhere(text: str, config: Config) -> str:
    """The same wherever the folder is, and whichever choices made its pairs into Hydra's."""
    text = text.replace(f"{config.path.parent}/", "./")
    return text.replace("{trial.hydra}", "{trial.pairs}").replace(":hydra}", ":pair}")
