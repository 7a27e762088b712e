"""A TensorBoard event file as a source: each scalar with the metric's tag reports it."""

import struct
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from bayesopt_cli.core.errors import BayesoptError
from bayesopt_cli.core.values import Unreadable
from bayesopt_cli.readings.metric_files import NewPart
from bayesopt_cli.readings.sightings import Checkpoint, Metric, Offer, Sighting, Source

MARK = "tfevents"  # in the file's name, which is how TensorBoard itself tells
EPOCH = "epoch"

_HEAD = struct.Struct("<QI")  # a record is its length and a checksum, the event, and another checksum


def require_library() -> None:
    if not find_spec("tensorboard"):
        raise BayesoptError("Reading TensorBoard's files needs its package. Run: pip install tensorboard")


class EventSource(Source):
    def __init__(self, file: NewPart, checkpoint: Checkpoint, is_growing: bool = False) -> None:
        super().__init__(file, checkpoint, is_growing)
        self._found: dict[str, list[Sighting]] = {}
        self.times: dict[str, tuple[float, float]] = {}  # by metric, when its first and last values were written

    def sightings(self, metric: Metric, part: int) -> list[Sighting]:
        if metric.name not in self._found:
            tag = metric.rule.column or metric.name
            found, epochs = [], {}
            for event, value in self._values():
                if value.tag == EPOCH:
                    epochs[event.step] = _scalar(value)
                if value.tag.lower() == tag.lower() and (number := _scalar(value)) is not None:
                    found.append(Sighting(repr(number), f"{value.tag}: {number} at step {event.step}", (0, event.step)))
                    self.times[metric.name] = self.times.get(metric.name, [event.wall_time])[0], event.wall_time
            self._found[metric.name] = [one._replace(epoch=epochs.get(one.position[1])) for one in found]
        return self._found[metric.name]

    def offers(self) -> Iterator[Offer]:
        for tag, value in {value.tag: value for _, value in self._values()}.items():
            if (number := _scalar(value)) is not None:
                yield Offer("column", tag, repr(number))

    def _values(self) -> Iterator[tuple[Any, Any]]:
        """TensorBoard's own loaders take a file that was cut short for a whole one, and import TensorFlow."""
        require_library()
        from google.protobuf.message import DecodeError
        from tensorboard.compat.proto.event_pb2 import Event

        size = self.path.stat().st_size
        with self.path.open("rb") as file:
            while file.tell() < size:
                self.checkpoint()
                length = _HEAD.unpack(file.read(_HEAD.size).ljust(_HEAD.size, b"\0"))[0]
                if file.tell() + length + 4 > size:
                    if self.is_growing:
                        return
                    raise Unreadable(f"{self.path.name} is cut short; close the writer before the script ends")
                try:
                    event = Event.FromString(file.read(length + 4)[:length])
                except DecodeError:
                    raise Unreadable(f"{self.path.name} is damaged, or is no event file") from None
                yield from ((event, value) for value in event.summary.value)


def _scalar(value: Any) -> float | None:
    """With no more digits than its 32 bits hold. TensorFlow 2 writes a tensor, and the others a simple value."""
    if value.HasField("simple_value"):
        return _shortest(value.simple_value)
    if not value.HasField("tensor") or value.tensor.tensor_shape.dim:
        return None
    from tensorboard.util.tensor_util import make_ndarray

    try:
        return float(str(make_ndarray(value.tensor)[()]))
    except (ValueError, TypeError, KeyError):
        return None


def _shortest(number: float) -> float:
    for digits in (6, 7, 8):
        short = float(f"{number:.{digits}g}")
        if abs(short) < 3e38 and struct.unpack("f", struct.pack("f", short))[0] == number:
            return short
    return float(f"{number:.9g}")
