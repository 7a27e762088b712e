# A first search, over in seconds. The lowest possible value is 0.397887.
command: python3 branin.py {x} {y}
minimize: value
trials: 30
parameters:
  x: {min: -5.0, max: 10.0, default: 0.0}
  y: {min: 0.0, max: 15.0, default: 0.0}
