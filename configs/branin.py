"""The Branin function, a standard test of optimizers. Its three minima are all 0.397887."""

import math
import sys


def branin(x, y):
    valley = y - 5.1 / (4 * math.pi**2) * x**2 + 5 / math.pi * x - 6
    return valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x) + 10


if __name__ == "__main__":
    print("value:", branin(*map(float, sys.argv[1:])))
