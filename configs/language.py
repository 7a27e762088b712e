"""Train a small neural network to predict the next character of Python's reference manual."""

import argparse
import pickle
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
from threadpoolctl import threadpool_limits

CONTEXT = 6
SYMBOLS = 96
BATCH_SIZE = 128
EPOCH_SIZE = 80 * BATCH_SIZE  # rows, drawn anew for each epoch
VALIDATION_SIZE = 2000


def load_data(size):
    """Rows of a few characters and the one that follows them."""
    text = " ".join("".join(topics.values()).split()).encode("ascii", "ignore")
    windows = np.lib.stride_tricks.sliding_window_view(np.frombuffer(text, np.uint8) - 32, CONTEXT + 1)
    rows = windows[np.random.default_rng(0).choice(len(windows), size + VALIDATION_SIZE, replace=False)]
    return rows[:size], rows[size:]


def forward(weights, rows, mask=1):
    """The probability of each next character, and the layers' inputs."""
    embedding, first, second, bias = weights
    embedded = embedding[rows[:, :-1]].reshape(len(rows), -1)
    hidden = np.maximum(embedded @ first, 0) * mask
    scores = hidden @ second + bias
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True), embedded, hidden


def gradients(weights, rows, dropout, rng):
    _, first, second, _ = weights
    mask = (rng.random((len(rows), len(second)), np.float32) >= dropout) / np.float32(1 - dropout)
    error, embedded, hidden = forward(weights, rows, mask)
    one_hot = np.eye(SYMBOLS, dtype=np.float32)
    error = (error - one_hot[rows[:, -1]]) / len(rows)
    inner = error @ second.T * mask * (hidden > 0)
    by_symbol = one_hot[rows[:, :-1].ravel()].T @ (inner @ first.T).reshape(len(rows) * CONTEXT, -1)
    return by_symbol, embedded.T @ inner, hidden.T @ error, error.sum(axis=0)


def train(options):
    training, validation = load_data(options.training_size)
    saved = options.checkpoint and options.checkpoint / "state.pickle"
    if saved and saved.exists():
        done, weights, velocities, rng = pickle.loads(saved.read_bytes())
    else:
        done, rng = 0, np.random.default_rng(0)
        shapes = [(SYMBOLS, 16), (16 * CONTEXT, options.units), (options.units, SYMBOLS), SYMBOLS]
        weights = [options.init_scale * rng.standard_normal(shape, np.float32) for shape in shapes]
        velocities = [np.zeros_like(array) for array in weights]
    for epoch in range(done + 1, options.epochs + 1):
        for rows in training[rng.permutation(len(training))[:EPOCH_SIZE]].reshape(-1, BATCH_SIZE, CONTEXT + 1):
            slopes = gradients(weights, rows, options.dropout, rng)
            for array, velocity, slope in zip(weights, velocities, slopes, strict=True):
                velocity *= 0.9
                velocity -= options.lr * (slope + options.weight_decay * array)
                array += velocity
        done = epoch
        print(f"epoch {epoch}  val_loss: {cross_entropy(weights, validation):.5f}")
    if saved:
        saved.write_bytes(pickle.dumps((done, weights, velocities, rng)))


def cross_entropy(weights, rows):
    return -np.log(forward(weights, rows)[0][np.arange(len(rows)), rows[:, -1]] + 1e-30).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=27)
    parser.add_argument("--training-size", type=int, default=200_000, help=f"rows, at least {EPOCH_SIZE}")
    parser.add_argument("--units", type=int, default=256)
    parser.add_argument("--lr", type=float, default=0.03)
    parser.add_argument("--init-scale", type=float, default=0.1)
    parser.add_argument("--dropout", type=float, default=0.0)
    parser.add_argument("--weight-decay", type=float, default=1e-4)
    parser.add_argument("--checkpoint", type=Path, help="a folder to save to, and to resume from")
    with threadpool_limits(1):  # threads only slow down matrices this small
        train(parser.parse_args())


if __name__ == "__main__":
    main()
