# Tunes the flags of xz over inputs of five kinds, whose packed sizes lie far apart. A poor setting is dropped after a few.
setup: python3 sample.py {trial.instance} > {trial.dir}/input
command: xz -c --lzma2=lc={lc},lp={lp},pb={pb},nice={nice} {trial.dir}/input | wc -c
teardown: rm -f {trial.dir}/input
instances: [log, table, json, integers, floats]
combine: geomean
minimize: bytes
trials: 10
parameters:
  lc: {type: int, min: 0, max: 4, default: 3}
  lp: {type: int, min: 0, max: 4, default: 0}
  pb: {type: int, min: 0, max: 4, default: 2}
  nice: {type: int, min: 8, max: 273, log: true, default: 64}
constraints:
  - lc + lp <= 4
