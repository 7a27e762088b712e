"""A trial's folder: who is using it, and its logs."""

import fcntl
import os
import threading
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from typing import Self

from bayesopt_cli.config.config import Config
from bayesopt_cli.core.trial import Status, Trial

LOCK_POLL_SECONDS = 0.05


class TrialFolder:
    """Its lock file is held by the keepers of the trial's processes, and names the slot while a teardown is owed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.stdout = path / "stdout.log"
        self.stderr = path / "stderr.log"
        path.mkdir(parents=True, exist_ok=True)
        self.lock = os.open(path / ".lock", os.O_RDWR | os.O_CREAT, 0o666)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.lock)

    def acquire(self, give_up: threading.Event) -> bool:
        """Wait until no process of a killed run is left here."""
        while True:
            try:
                fcntl.flock(self.lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if give_up.wait(LOCK_POLL_SECONDS):
                    return False
            else:
                return True

    def owed_teardown(self) -> int | None:
        """The slot in which the trial was killed before its teardown had ended."""
        slot = os.pread(self.lock, 20, 0).strip()
        return int(slot) if slot.isdigit() else None

    def owe_teardown(self, slot: int | None) -> None:
        os.pwrite(self.lock, f"{'' if slot is None else slot:<20}".encode(), 0)

    def is_on_full_disk(self) -> bool:
        disk = os.fstatvfs(self.lock)
        return disk.f_blocks > 0 and disk.f_bavail == 0

    def set_logs_aside(self) -> None:
        """Number the logs of the command's last run, so that stdout.log is always the latest."""
        if self.stdout.exists():
            number = next(n for n in count(1) if not self.stdout.with_suffix(f".{n}.log").exists())
            for log in (self.stdout, self.stderr):
                if log.exists():
                    log.rename(log.with_suffix(f".{number}.log"))


def begun_ids(trials: Iterable[Trial]) -> set[int]:
    """Those of the trials that may have a folder of their own."""
    return {trial.id for trial in trials if trial.started or trial.status != Status.QUEUED}


def folder_ids(config: Config) -> set[int]:
    names = (path.name for path in config.trial_dir(1).parent.glob("[1-9]*"))
    return {int(name) for name in names if name.isascii() and name.isdecimal()}


def set_aside(path: Path) -> Path:
    places = (path.with_suffix(f".old{number if number > 1 else ''}") for number in count(1))
    return path.rename(next(place for place in places if not place.exists()))


def set_folders_aside(
    config: Config, ids: Iterable[int], notify: Callable[[str], None], which: str = "that are not in the ledger"
) -> None:
    """These are the ids of new trials, which must not resume from what another trial of that id has left."""
    moved = []
    for path in map(config.trial_dir, sorted(ids)):
        if path.is_dir() and any(path.iterdir()):
            with TrialFolder(path) as folder:
                folder.acquire(give_up=threading.Event())
                moved.append(set_aside(path))
    if moved:
        others = f" and {len(moved) - 1} more" if len(moved) > 1 else ""
        notify(f"Folders of trials {which} are kept aside: {moved[0]}{others}.")
