"""Train a small neural network on scikit-learn's handwritten digits."""

import argparse
from itertools import pairwise

import numpy as np
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

BATCH_SIZE = 64
MOMENTUM = 0.9
VALIDATION_SIZE = 600


def load_data():
    images, labels = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(labels))
    images = (images / 16).astype(np.float32)
    validation, training = order[:VALIDATION_SIZE], order[VALIDATION_SIZE:]
    return (images[training], labels[training]), (images[validation], labels[validation])


def forward(network, x, dropouts, rng):
    """The log probability of each digit, and each layer's input after dropout."""
    inputs = []
    for (weights, bias), dropout in zip(network, dropouts, strict=True):
        if inputs:
            x = np.maximum(x, 0)
        if dropout:
            x = x * (rng.random(x.shape, dtype=np.float32) >= dropout) / (1 - dropout)
        inputs.append(x)
        x = x @ weights + bias
    x = x - x.max(axis=1, keepdims=True)
    return x - np.log(np.exp(x).sum(axis=1, keepdims=True)), inputs


def gradients(network, x, labels, dropouts, weight_decay, rng):
    """Of the mean cross-entropy plus the weight penalty, shaped like the network."""
    log_probabilities, inputs = forward(network, x, dropouts, rng)
    error = np.exp(log_probabilities)
    error[np.arange(len(labels)), labels] -= 1
    error /= len(labels)
    backwards = []
    for (weights, _), layer_input, dropout in reversed(list(zip(network, inputs, dropouts, strict=True))):
        backwards.append((layer_input.T @ error + weight_decay * weights, error.sum(axis=0)))
        error = (error @ weights.T) * (layer_input > 0) / (1 - dropout)
    return backwards[::-1]


def train(layers=2, units=64, lr=0.01, input_dropout=0.0, hidden_dropout=0.0, weight_decay=1e-4, epochs=40, seed=0):
    """Gradient descent with momentum. Yields the validation loss and accuracy after each epoch."""
    (x, labels), (val_x, val_labels) = load_data()
    rng = np.random.default_rng(seed)
    network = [
        (rng.normal(0, (2 / fan_in) ** 0.5, (fan_in, fan_out)).astype(np.float32), np.zeros(fan_out, np.float32))
        for fan_in, fan_out in pairwise([x.shape[1], *[units] * layers, 10])
    ]
    arrays = [array for layer in network for array in layer]
    velocities = [np.zeros_like(array) for array in arrays]
    dropouts = [input_dropout, *[hidden_dropout] * layers]
    for epoch in range(epochs):
        step = lr * (1 - epoch / epochs)
        for batch in np.array_split(rng.permutation(len(labels)), len(labels) // BATCH_SIZE):
            by_layer = gradients(network, x[batch], labels[batch], dropouts, weight_decay, rng)
            slopes = [slope for layer in by_layer for slope in layer]
            for array, velocity, slope in zip(arrays, velocities, slopes, strict=True):
                velocity *= MOMENTUM
                velocity -= step * slope
                array += velocity
        log_probabilities, _ = forward(network, val_x, [0] * len(network), rng)
        loss = -log_probabilities[np.arange(len(val_labels)), val_labels].mean()
        yield float(loss), float((log_probabilities.argmax(axis=1) == val_labels).mean())


def main():
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    for name in ("--layers", "--units", "--epochs", "--seed"):
        parser.add_argument(name, type=int)
    for name in ("--lr", "--input-dropout", "--hidden-dropout", "--weight-decay"):
        parser.add_argument(name, type=float)
    settings = vars(parser.parse_args())
    with threadpool_limits(1):  # threads only slow down matrices this small
        for epoch, (loss, accuracy) in enumerate(train(**settings), start=1):
            print(f"epoch {epoch}  val_loss: {loss:.5f}  val_accuracy: {accuracy:.4f}")


if __name__ == "__main__":
    main()
