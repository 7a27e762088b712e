# Screens many settings at 3 epochs, and resumes the promising ones up to 27.
command: python3 language.py {trial.args} --checkpoint {trial.checkpoint}
minimize: val_loss
trials: 10 # whole trials' worth of work
parameters:
  epochs: {type: int, min: 1, max: 27, fidelity: true}
  lr: {min: 1e-3, max: 1.0, log: true}
  init-scale: {min: 0.01, max: 1.0, log: true}
  dropout: {min: 0.0, max: 0.7}
  weight-decay: {min: 1e-6, max: 1e-1, log: true}
