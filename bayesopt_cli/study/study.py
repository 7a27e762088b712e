"""Ask, tell and recover, each under the ledger's lock."""

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from bayesopt_cli.config.config import Config
from bayesopt_cli.core import ranking
from bayesopt_cli.core.errors import BayesoptError, InputError
from bayesopt_cli.core.trial import FINISHED, PENDING, Result, Status, Trial
from bayesopt_cli.exchange.words import result_words
from bayesopt_cli.ledger.changes import name_trials
from bayesopt_cli.ledger.store import Ledger
from bayesopt_cli.study import transitions
from bayesopt_cli.study.duplicates import not_yet_in, with_asked

if TYPE_CHECKING:
    from bayesopt_cli.search.propose import Proposer


class Study:
    def __init__(self, config: Config, notify: Callable[[str], None]) -> None:
        self.config = config
        self.stopped_by: ranking.Reason | None = None  # why the last `ask` came back short
        self._notify = notify
        self._ledger = Ledger(config, config.dir, notify)
        self._mutex = threading.RLock()  # the locks on files do not tell threads apart

    def trials(self) -> list[Trial]:
        """Fresh from disk, in order of id. An unchanged row stays the same object."""
        with self._mutex:
            run_lock = self._ledger.run_lock
            was_active = run_lock.is_taken()
            self._ledger.refresh()
            trials = self._ledger.trials.values()
            if was_active or run_lock.is_taken():
                return list(trials)
            return [transitions.abandon(t) if t.status == Status.RUNNING else t for t in trials]

    @contextmanager
    def hold(self) -> Iterator[None]:
        """Take the output folder for a run, and write down what a dead run and a changed config left to settle."""
        self.trials()  # a ledger that is refused stays untouched
        try:
            self._ledger.claim()
            with self._writing():
                running = [trial for trial in self._ledger.trials.values() if trial.status == Status.RUNNING]
                self._ledger.save([transitions.abandon(trial) for trial in running])
            yield
        finally:
            self._ledger.run_lock.release()

    def warm_up(self) -> None:
        self._proposer.warm_up()

    def ask(self, count: int = 1, status: Status = Status.ASKED, told: tuple[int, Result] | None = None) -> list[Trial]:
        """Record and return the next trials: those that wait, then new ones. If fewer, `stopped_by` says why.

        `told` is a running trial's id and result, to go into the same write. `tell` must follow, in case this fails.
        """
        if not self._ledger.run_lock.held:
            self.trials()  # a ledger that is refused stays untouched
            _ = self._proposer  # nobody should wait at the lock for this import
        with self._writing():
            trials = list(self._ledger.trials.values()) if status == Status.RUNNING else self.trials()
            waiting, changed = self._sort_out(ranking.waiting(trials))
            if told and (old := self._ledger.trials.get(told[0])) and old.status == Status.RUNNING:
                changed[old.id] = transitions.finish(old, told[1])
            if changed:
                trials = [changed.get(trial.id, trial) for trial in trials]
            self.stopped_by = ranking.goal_reached(self.config, trials)
            batch = []
            if self.stopped_by is None:
                budget = self.config.budget if status == Status.RUNNING else self.config.trials
                room = count if budget is None else max(min(count, budget - ranking.begun(trials)), 0)
                batch = self._next(trials, waiting[:room], room, status)
                if len(batch) < count:
                    self.stopped_by = "exhausted" if len(batch) < room else "budget"
            self._ledger.save([*changed.values(), *batch])
            return [self._ledger.trials[trial.id] for trial in batch]

    def tell(self, trial_id: int, result: Result, replace: bool = False) -> Trial:
        """Record how a trial ended. Inside `hold`, a row that someone else has settled meanwhile is no error."""
        in_run = self._ledger.run_lock.held
        if not in_run:
            self._find([trial_id])
        try:
            with self._writing():
                [old] = self._find([trial_id])
                new = self._ran(old, result) if in_run else self._told(old, result, replace)
                self._ledger.save([] if new == old else [new])
                return self._ledger.trials[trial_id]
        except BayesoptError as error:
            if result.status not in FINISHED or (isinstance(error, InputError) and not in_run):
                raise
            with self._mutex:
                if in_run and (trial := self._ledger.trials.get(trial_id)) and trial.status == Status.RUNNING:
                    self._ledger.rescue(transitions.finish(trial, result))
            line = self._tell_line(trial_id, result, replace)
            raise type(error)(f"{error}\nThe result of trial {trial_id} was not saved. Later, run:\n  {line}") from None

    def requeue(self, ids: Iterable[int]) -> None:
        """Have failed trials run again, next."""
        self._amend(ids, transitions.requeue)

    def excuse(self, ids: Iterable[int]) -> None:
        """These failures ended a run: they stay failed for now, cost no budget, and the next run repeats them."""
        self._amend(ids, transitions.excuse)

    def remove(self, ids: Iterable[int]) -> list[Trial]:
        return self._amend(ids, transitions.remove)

    def add(self, rows: Sequence[Trial], again: bool = False) -> list[Trial]:
        """Record the rows that the ledger lacks (see `not_yet_in`): as the answers to asked trials, or as new ones."""
        self.trials()  # a ledger that is refused stays untouched
        with self._writing():
            trials = self._ledger.trials.values()
            lacking = not_yet_in(self.config, trials, {} if again else self._ledger.superseded(), rows, again)
            ids = itertools.count(self._next_id())
            new = [
                transitions.finish(asked, transitions.result_of(row)) if asked else row._replace(id=next(ids))
                for row, asked in with_asked(self.config, trials, lacking)
            ]
            self._ledger.save(new)
            return [self._ledger.trials[trial.id] for trial in new]

    @cached_property
    def _proposer(self) -> "Proposer":
        from bayesopt_cli.search.propose import Proposer

        return Proposer(self.config)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._mutex, self._ledger.writing():
            yield

    def _find(self, ids: Sequence[int]) -> list[Trial]:
        with self._mutex:
            self._ledger.refresh()
            known = self._ledger.trials
            if missing := [trial_id for trial_id in ids if trial_id not in known]:
                there = f"its last is {self._next_id() - 1}" if known else "it has none yet; `bayesopt ask` gives one"
                raise InputError(f"{self._ledger.path} lacks {name_trials(missing)}: {there}.")
            return [known[trial_id] for trial_id in ids]

    def _amend(self, ids: Iterable[int], change: Callable[[Trial], Trial]) -> list[Trial]:
        ids = list(dict.fromkeys(ids))
        self._find(ids)
        with self._writing():
            self._ledger.save([new for old in self._find(ids) if (new := change(old)) != old])
            return [self._ledger.trials[trial_id] for trial_id in ids]

    def _next_id(self) -> int:
        return next(reversed(self._ledger.trials), 0) + 1

    def _sort_out(self, waiting: list[Trial]) -> tuple[list[Trial], dict[int, Trial]]:
        """Those that today's config can run, with its parameters; and the others, removed."""
        runnable, dropped = [], {}
        for trial in waiting:
            if self.config.allows(point := self.config.space.complete(trial.point)):
                runnable.append(trial._replace(point=point))
            else:
                dropped[trial.id] = transitions.remove(trial)._replace(note="outside the space when its turn came")
        if dropped:
            self._notify(f"Removing {name_trials(list(dropped))}: waiting to run, but outside today's space.")
        return runnable, dropped

    def _next(self, trials: list[Trial], waiting: list[Trial], count: int, status: Status) -> list[Trial]:
        """Each proposal sees the earlier ones of its batch as pending."""
        reissued = {trial.id: transitions.start(self.config, trial, status) for trial in waiting}
        batch = list(reissued.values())
        history = [reissued.get(trial.id, trial) for trial in trials] if reissued else trials
        for trial_id in range(self._next_id(), self._next_id() + count - len(batch)):
            if (proposal := self._proposer.propose(history, trial_id)) is None:
                break
            new = Trial(trial_id, status, proposal.point, origin=proposal.origin)
            batch.append(transitions.start(self.config, new, status))
            history = [*history, batch[-1]]
        return batch

    def _told(self, old: Trial, result: Result, replace: bool) -> Trial:
        if old.status == Status.RUNNING and not self._ledger.run_lock.is_taken():
            old = transitions.abandon(old)
        return transitions.finish(old, result) if replace else transitions.answer(old, result)

    def _ran(self, old: Trial, result: Result) -> Trial:
        if old.status in PENDING:
            return transitions.finish(old, result)
        if result.status not in FINISHED or transitions.finish(old, result) == old:
            return old
        if old.status == Status.REMOVED:
            return transitions.remove(transitions.finish(old, result))
        line = self._tell_line(old.id, result, replace=True)
        self._notify(f"Trial {old.id} was given a result while it ran, which stands. To have the run's:\n  {line}")
        return old

    def _tell_line(self, trial_id: int, result: Result, replace: bool) -> str:
        return transitions.tell_command(self.config, trial_id, result_words(result) + ["--replace"] * replace)
