"""A trial's folder: who is using it, and its logs."""

import fcntl
import os
import threading
from itertools import count
from pathlib import Path
from typing import Self

LOCK_POLL_SECONDS = 0.05
SECTOR_BYTES = 512


class TrialFolder:
    """Its lock file is held by the guards of the trial's processes, and names the slot while a teardown is owed."""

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

    def logs_may_be_cut(self) -> bool:
        """A full disk cuts a file where a block ends."""
        return any((size := log.stat().st_size) and size % SECTOR_BYTES == 0 for log in (self.stdout, self.stderr))

    def set_logs_aside(self) -> None:
        """Number the logs of the command's last run, so that stdout.log is always the latest."""
        if self.stdout.exists():
            number = next(n for n in count(1) if not self.stdout.with_suffix(f".{n}.log").exists())
            for log in (self.stdout, self.stderr):
                if log.exists():
                    log.rename(log.with_suffix(f".{number}.log"))
