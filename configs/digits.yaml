# Tunes an ordinary training script. It needs scikit-learn, for the data.
command: python3 digits.py {trial.args}
minimize: val_loss
trials: 40
parameters:
  layers: {type: int, min: 1, max: 4, default: 2}
  units: {type: int, min: 16, max: 256, log: true, default: 64}
  lr: {min: 1e-3, max: 1.0, log: true, default: 0.01}
  input-dropout: {min: 0.0, max: 0.5, default: 0.0}
  hidden-dropout: {min: 0.0, max: 0.7, default: 0.0}
  weight-decay: {min: 1e-6, max: 1e-1, log: true, default: 1e-4}
metrics: [val_accuracy]
