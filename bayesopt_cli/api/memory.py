"""The store of a search without a folder."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext

from bayesopt_cli.core.quantities import Unit
from bayesopt_cli.core.trial import Trial


class _Units(dict[str, Unit]):
    def read(self) -> dict[str, Unit]:
        return dict(self)

    def write(self, units: Mapping[str, Unit]) -> None:
        self.update(units)


class Memory:
    claims = None

    def __init__(self) -> None:
        self.trials: dict[int, Trial] = {}
        self.units = _Units()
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
