"""An earlier search of a related task. It steers this one, and none of its trials can be best."""

from collections.abc import Sequence
from typing import NamedTuple

from bayesopt_cli.core.trial import FINISHED, Trial


class Source(NamedTuple):
    """Its trials use this search's names for parameters and metrics, and may lie anywhere."""

    name: str  # what messages call it
    trials: Sequence[Trial]

    @property
    def finished(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.status in FINISHED and not trial.rerun]
