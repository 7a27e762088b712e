# Tunes compiler flags for speed. Only `command` is timed, and each trial is the mean of three runs.
setup: cc {level} {vectorize} {unroll} {math} -DBLOCK={block} matmul.c -o {trial.dir}/matmul
command: "{trial.dir}/matmul"
teardown: rm -f {trial.dir}/matmul
minimize: trial.seconds
repeats: 3
trials: 25
parameters:
  level: {values: [-O1, -O2, -O3], ordered: true, default: -O2}
  vectorize: {values: [-fno-tree-vectorize, -ftree-vectorize], default: -ftree-vectorize}
  unroll: {values: [-fno-unroll-loops, -funroll-loops], default: -fno-unroll-loops}
  math: {values: [-fno-fast-math, -ffast-math], default: -fno-fast-math}
  block: {values: [4, 8, 16, 32, 64, 128, 256], default: 64}
