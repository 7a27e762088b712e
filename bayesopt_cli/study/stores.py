"""Where a study keeps its trials: the ledger, or memory."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from bayesopt_cli.core.quantities import Unit
from bayesopt_cli.core.trial import Trial
from bayesopt_cli.ledger.locks import Claims


class UnitRecord(Protocol):
    def read(self) -> dict[str, Unit]: ...

    def write(self, units: Mapping[str, Unit]) -> None: ...


class Store(Protocol):
    trials: dict[int, Trial]  # in order of id

    @property
    def units(self) -> UnitRecord:
        """Which unit each metric's numbers are in."""

    @property
    def claims(self) -> Claims | None:
        """None where no other process can see the trials."""

    def refresh(self) -> None: ...

    def writing(self) -> AbstractContextManager[None]: ...

    def save(self, changed: Sequence[Trial]) -> None: ...

    def superseded(self) -> dict[int, list[Trial]]: ...

    def rescue(self, trial: Trial) -> None: ...
