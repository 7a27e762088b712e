"""Convert a Weights & Biases sweep into the text of a config."""
