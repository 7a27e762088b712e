"""What goes to a worker, and what comes back."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from bayesopt_cli.config.config import Config
from bayesopt_cli.core.trial import Result, Status, Trial
from bayesopt_cli.placeholders.fill import Filling
from bayesopt_cli.readings.sightings import Offer

CANNOT_RUN = (126, 127)  # the shell's codes for "not executable" and "not found"
LOST = "its worker was lost"

OnOutput = Callable[[int, str], None]  # takes a trial's id, and what it has printed


class Job(NamedTuple):
    config: Config
    trial: Trial
    slot: int = 0
    gpu: str | None = None
    stream: str | None = None  # on which steps are counted, if earlier trials have shown it
    cutoff: float | None = None  # seconds after which a run has shown that its setting is slow
    only_clean_up: bool = False  # deal with what a killed run left of the trial, and run nothing new

    @property
    def filling(self) -> Filling:
        return self.config.filling(self.trial, self.slot)


class Outcome(NamedTuple):
    result: Result
    command: str = ""  # the one that failed, else the trial's own; ready to paste, without its secrets
    output: str = ""  # the end of what that command printed
    lines: Mapping[str, str] = MappingProxyType({})  # by metric, the text it was read from
    offers: Mapping[str, Sequence[Offer]] = MappingProxyType({})  # by metric that was not found, what was there
    warning: str = ""  # about a trial whose result stands
    error: str = ""  # why no trial can run at all
    doubt_until: float = 0.0  # by time.monotonic; a shutdown before then may be what ended the command

    def after_shutdown(self, arrived: float | None) -> "Outcome":
        """A shutdown may signal a trial before it signals us, and a script may answer by exiting with 0."""
        if arrived is None or arrived > self.doubt_until or self.result.status == Status.INTERRUPTED:
            return self
        return self._replace(result=without_metrics(Status.INTERRUPTED, "ended as a shutdown arrived"))


def without_metrics(status: Status, note: str = "") -> Result:
    return Result(status, {}, {}, note=note)
