"""Files that are whole at every instant, and locks that die with their process."""

import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

Stamp = tuple[int, ...] | None


def stamp(path: Path) -> Stamp:
    """Differs once the file has changed. It is opened, because a network file system caches a plain `stat`."""
    try:
        with path.open("rb", buffering=0) as file:
            return _stamp(file.fileno())
    except FileNotFoundError:
        return None


def _stamp(descriptor: int) -> Stamp:
    status = os.fstat(descriptor)
    return status.st_ino, status.st_size, status.st_mtime_ns


def read(path: Path) -> bytes:
    """Empty if the file is missing."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""


@contextmanager
def replacing(path: Path, data: bytes, durable: bool) -> Iterator[Stamp]:
    """Write and sync `data` beside the file, run the block with its stamp, then put it in the file's place.

    A symlink is followed, and the file keeps its mode. The caller holds a lock, so one scratch name is enough.
    Unless it is `durable`, a power cut may bring the old file back, whole.
    """
    if path.is_symlink():
        path = Path(os.path.realpath(path))
    scratch = path.with_name(f".{path.name}.new")
    try:
        scratch.unlink(missing_ok=True)
        with scratch.open("xb") as file:
            with suppress(FileNotFoundError, PermissionError):  # some mounts have no modes
                os.fchmod(file.fileno(), stat.S_IMODE(path.stat().st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
            new = _stamp(file.fileno())
        yield new
        scratch.replace(path)
    except BaseException:
        with suppress(OSError):
            scratch.unlink()
        raise
    if durable:
        _sync_folder(path.parent)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # some file systems cannot, and the file is already in place
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class Lock:
    """A POSIX record lock: it works over NFS, no child inherits it, and it ends with its process.

    It also ends when its process closes any descriptor of the file, so a process has one Lock for each file.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._descriptor: int | None = None

    @property
    def held(self) -> bool:
        return self._descriptor is not None

    def acquire(self, wait: bool) -> bool:
        """Take the lock, or take it again if its file was deleted. False if someone else has it."""
        while not self._is_current():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o666)
            try:
                fcntl.lockf(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BaseException as error:
                os.close(descriptor)
                if isinstance(error, BlockingIOError | PermissionError):
                    return False
                raise
            self.release()
            self._descriptor = descriptor
        return True

    def release(self) -> None:
        descriptor, self._descriptor = self._descriptor, None
        if descriptor is not None:
            os.close(descriptor)

    def is_taken(self) -> bool:
        """Whether anyone holds it. Asking disturbs nobody."""
        if self.held:
            return True
        try:
            with self._path.open("rb") as file:
                os.lockf(file.fileno(), os.F_TEST, 0)
        except FileNotFoundError:
            return False
        except OSError:
            return True
        return False

    @contextmanager
    def shared(self) -> Iterator[None]:
        """Wait for the holder and keep the next one out, without creating or changing anything."""
        try:
            file = self._path.open("rb")
        except OSError:
            yield
            return
        with file:
            fcntl.lockf(file, fcntl.LOCK_SH)
            yield

    def _is_current(self) -> bool:
        try:
            return self._descriptor is not None and os.path.samestat(os.fstat(self._descriptor), self._path.stat())
        except FileNotFoundError:
            return False
