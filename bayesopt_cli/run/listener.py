"""What a running search reports."""

from collections.abc import Sequence

from bayesopt_cli.core.trial import Trial
from bayesopt_cli.execute.job import Outcome


class Listener:
    """It shows nothing, unless a subclass does. Every method but `output` is called on the main thread."""

    def search_started(self, trials: Sequence[Trial], workers: int) -> None:
        """`trials` is the history after recovery."""

    def trial_started(self, trial: Trial, slot: int) -> None:
        """In the worker with that index."""

    def trial_finished(self, trial: Trial, trials: Sequence[Trial]) -> None:
        """`trial` is on disk, perhaps as interrupted. `trials` is the whole history, with what others have added."""

    def first_failure(self, trial: Trial, outcome: Outcome) -> None:
        """Follows `trial_finished` for the first trial of this run that failed or timed out."""

    def message(self, text: str) -> None:
        """A warning."""

    def output(self, trial_id: int, text: str) -> None:
        """What a trial has printed, raw, in whole lines where possible. Only if verbose, and from any thread."""
