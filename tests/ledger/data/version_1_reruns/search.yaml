minimize: loss
method: random
trials: 3
parameters:
  x: {min: 0.0, max: 1.0}
command: 'case {trial.id} in 1) echo loss: {x};; 2) exit 1;; *) exit 127;; esac'
