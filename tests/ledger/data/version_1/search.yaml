minimize: loss
method: random
metrics: {size: {}}
parameters:
  lr: {min: 1e-5, max: 0.1, log: true, default: 0.001}
  flags: {values: [-O2, -O3 -g], default: -O2}
  version: {values: [3.10, 3.11], default: 3.10}
  tag: {values: ["", "a,b"], default: ""}
  momentum: {min: 0.0, max: 1.0, default: 0.9, when: {flags: [-O2]}}
