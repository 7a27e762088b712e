"""The model's choice: fit surrogates, build the acquisition, maximize it."""

from contextlib import AbstractContextManager

import numpy as np
from threadpoolctl import ThreadpoolController

from bayesopt_cli.config.settings import Config
from bayesopt_cli.search.acquisition import build_acquisition
from bayesopt_cli.search.arrays import Array
from bayesopt_cli.search.history import History
from bayesopt_cli.search.maximize import best_points
from bayesopt_cli.search.region import Region
from bayesopt_cli.search.surrogate import Modeller

_POOLS = ThreadpoolController().select(user_api="blas")


def one_thread() -> AbstractContextManager[object]:
    """Threads only slow matrices of this size, and the cores belong to the trials, which a variable would reach too."""
    limiter: AbstractContextManager[object] = _POOLS.limit(limits=1)
    return limiter


class GuidedSearch:
    def __init__(self, config: Config, region: Region) -> None:
        self._config = config
        self._region = region
        self._modeller = Modeller(config, region.encoding)

    def best_points(self, history: History, rng: np.random.Generator) -> Array:
        with one_thread():
            score, leaders = build_acquisition(self._config, self._region.encoding, self._modeller, history)
            return best_points(score, leaders, self._region, history.tried, self._config.acquisition, rng)
