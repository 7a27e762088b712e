"""What to say when the path given for a config is not one."""

import os
from contextlib import suppress
from pathlib import Path

from bayesopt_cli.core.errors import did_you_mean

SUFFIXES = (".yaml", ".yml", ".json")


def path_advice(path: Path) -> str:
    """A sentence with a leading space, for a path that is missing, a folder, or another kind of file."""
    nearby: list[Path] = []
    with suppress(OSError, ValueError):
        for folder in dict.fromkeys([path, path.parent, Path()]):
            nearby += [file for suffix in SUFFIXES[:2] for file in sorted(folder.glob(f"*{suffix}")) if file != path]
    nearby.sort(key=lambda file: not os.path.isdir(file.with_suffix(".bayesopt")))  # those in use first
    stems = {path.stem, path.parent.stem}  # the output folder, and the ledger in it, are named after the config
    if namesakes := [file for file in nearby if file.stem in stems]:
        return f" Did you mean '{namesakes[0]}'?"
    if nearby and path.suffix not in SUFFIXES:
        return f" The config's path comes right after the command, such as '{nearby[0]}'."
    return did_you_mean(str(path), map(str, nearby)) or " `bayesopt init` writes a config to start from."
