"""Names for the array types."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

# Points (m, d) and whether a gradient is wanted, to their values (m,) and gradient (m, ordered columns).
Score = Callable[[Array, bool], tuple[Array, Any]]
