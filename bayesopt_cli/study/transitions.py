"""A trial from one status to the next. Nothing here touches the disk."""

import time
import zlib

from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.ranking import RERUN_MARK, awaits_rerun
from bayesopt_cli.core.trial import FAILURES, PENDING, Result, Status, Trial
from bayesopt_cli.exchange.words import result_words

ABANDONED = "its run died"  # in the note of a trial that a dead run left running
RERUN = "rerun: "  # starts the note of a trial that is being run again, before what ended it last time


def start(problem: Problem, trial: Trial, status: Status) -> Trial:
    trial = _without_result(trial)
    own_seed = zlib.crc32(f"{problem.seed} {trial.id}".encode()) % 1_000_000_000
    is_rerun = trial.note and trial.started and not trial.note.startswith(RERUN)
    return trial._replace(
        status=status,
        started=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        seed=own_seed if trial.seed is None else trial.seed,
        note=RERUN + trial.note if is_rerun else trial.note,
    )


def abandon(trial: Trial) -> Trial:
    note = trial.note if ABANDONED in trial.note else f"{trial.note}; {ABANDONED}".removeprefix("; ")
    return _without_result(trial)._replace(status=Status.INTERRUPTED, note=note)


def requeue(trial: Trial) -> Trial:
    return _without_result(trial)._replace(status=Status.QUEUED) if trial.status in FAILURES else trial


def excuse(trial: Trial) -> Trial:
    if trial.status not in FAILURES or awaits_rerun(trial):
        return trial
    return trial._replace(note=f"{trial.note} {RERUN_MARK}".lstrip())


def remove(trial: Trial) -> Trial:
    return trial._replace(status=Status.REMOVED)


def finish(trial: Trial, result: Result) -> Trial:
    """A note that the user wrote stays; one about an earlier attempt goes."""
    is_users = trial.status not in (*FAILURES, Status.STOPPED, Status.INTERRUPTED) and not trial.note.startswith(RERUN)
    return trial._replace(
        status=result.status,
        metrics=dict(result.metrics),
        sems=dict(result.sems),
        seconds=trial.seconds if result.seconds is None else result.seconds,
        note=result.note or (trial.note if is_users else ""),
    )


def result_of(trial: Trial) -> Result:
    return Result(trial.status, trial.metrics, trial.sems, trial.seconds, trial.note)


def answer(trial: Trial, result: Result) -> Trial:
    """`finish`, unless that would overwrite something: then InputError, or nothing if it is the same result."""
    told = finish(trial, result)
    if trial.status in PENDING - {Status.RUNNING} or awaits_rerun(trial):
        return told
    if told._replace(note=trial.note) == trial or (trial.status in FAILURES and told.status in FAILURES):
        return trial
    if trial.status == Status.RUNNING:
        state = "is being run"
    elif trial.status == Status.REMOVED:
        state = "was removed"
    else:
        held = result_words(result_of(trial)._replace(status=Status.OK))
        state = f"already has a result: {' '.join([trial.status, *held])}"
    raise InputError(f"Trial {trial.id} {state}. Add --replace to record this one all the same.")


def _without_result(trial: Trial) -> Trial:
    note = trial.note.removesuffix(RERUN_MARK).rstrip() if awaits_rerun(trial) else trial.note
    return trial._replace(metrics={}, sems={}, seconds=None, note=note)
