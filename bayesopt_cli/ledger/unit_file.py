"""The ledger has only numbers. This file, beside it, says which unit each metric's are in."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.quantities import Unit
from bayesopt_cli.ledger import files


class UnitFile:
    """By metric; the empty unit is that of bare numbers. Version 0.1.0 kept no such record."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "units.json"

    def __str__(self) -> str:
        return str(self._path)

    def read(self) -> dict[str, Unit]:
        with suppress(OSError, ValueError, RecursionError):
            units = json.loads(files.read(self._path).strip() or b"{}")
            if isinstance(units, dict) and all(isinstance(unit, str) for unit in units.values()):
                return {name: Unit(unit) for name, unit in units.items()}
        raise InputError(f'{self} cannot be read. It should look like {{"latency": "seconds"}}; mend it, or delete it.')

    def write(self, units: Mapping[str, Unit]) -> None:
        """The results are safe by now, and the next one writes this again if it is missing or empty."""
        with suppress(OSError):
            self._path.write_text(json.dumps(units) + "\n")
