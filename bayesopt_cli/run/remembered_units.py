"""Remembers that a reading had a unit which its limit lacked. The ledger has only numbers, and would not tell."""

import json
from collections.abc import Mapping
from contextlib import suppress

from bayesopt_cli.config.config import Config
from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.quantities import Unit
from bayesopt_cli.core.units import mismatch

UNITS_FILE = "units.json"


def remember_units(config: Config, units: Mapping[str, Unit]) -> None:
    (config.dir / UNITS_FILE).write_text(json.dumps(units))


def refuse_remembered_mismatch(config: Config) -> None:
    path = config.dir / UNITS_FILE
    with suppress(OSError, ValueError):
        if fault := mismatch(config, {name: Unit(unit) for name, unit in json.loads(path.read_bytes()).items()}):
            raise InputError(f"{fault} If the command no longer prints a unit, delete {path}.")
