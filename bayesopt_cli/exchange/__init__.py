"""Other people's formats: typed words, added files, Optuna's exports and Weights & Biases sweeps."""
