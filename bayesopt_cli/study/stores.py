"""Where a study keeps its trials: the ledger, or memory."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol

from bayesopt_cli.core.trial import Trial
from bayesopt_cli.ledger.locks import Claims


class Store(Protocol):
    trials: dict[int, Trial]  # in order of id

    @property
    def claims(self) -> Claims | None:
        """None where no other process can see the trials."""

    def refresh(self) -> None: ...

    def writing(self) -> AbstractContextManager[None]: ...

    def save(self, changed: Sequence[Trial]) -> None: ...

    def superseded(self) -> dict[int, list[Trial]]: ...

    def rescue(self, trial: Trial) -> None: ...


class Memory:
    claims = None

    def __init__(self) -> None:
        self.trials: dict[int, Trial] = {}
        self._superseded: dict[int, list[Trial]] = {}

    def __str__(self) -> str:
        return "The search"

    def refresh(self) -> None:
        """Nobody else writes here."""

    def writing(self) -> AbstractContextManager[None]:
        return nullcontext()

    def save(self, changed: Sequence[Trial]) -> None:
        for trial in changed:
            if (old := self.trials.get(trial.id)) and old.metrics:
                self._superseded.setdefault(trial.id, []).append(old)
            self.trials[trial.id] = trial

    def superseded(self) -> dict[int, list[Trial]]:
        return self._superseded

    def rescue(self, trial: Trial) -> None:
        self.save([trial])
