"""How much to measure."""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, TypeVar

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "benchmarks" / "results"
SCRIPTS = ROOT / "benchmarks" / "scripts"
HAS_OPTUNA = find_spec("optuna") is not None

T = TypeVar("T")


class Options(NamedTuple):
    seeds: range
    peers: bool
    quick: bool  # only enough to show that the code runs
    write: bool

    def size(self, full: T, quick: T) -> T:
        return quick if self.quick else full

    def trials(self, full: int) -> int:
        return self.size(full, 4)
