"""Train gradient-boosted trees on digits.csv, whose last column is the label."""

import argparse

import numpy as np
import xgboost

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=540)
parser.add_argument("--max-depth", type=int, default=6)
for name in ("--eta", "--min-child-weight", "--subsample", "--colsample-bynode"):
    parser.add_argument(name, type=float)
settings = vars(parser.parse_args())
rounds = settings.pop("rounds")

rows = np.random.default_rng(0).permutation(np.loadtxt("digits.csv", delimiter=","))
validation, training = (xgboost.DMatrix(part[:, :-1], part[:, -1], nthread=1) for part in np.split(rows, [600]))
settings |= {"objective": "multi:softprob", "num_class": 10, "nthread": 1}
xgboost.train(settings, training, rounds, evals=[(validation, "val")])
