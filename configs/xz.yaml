# Tunes xz, through its own flags, to pack a program as small as it can. The defaults are those of plain `xz`.
command: >-
  xz {x86:flag} --lzma2=lc={lc},lp={lp},pb={pb},nice={nice},mf={mf}
  < "$(command -v bash)" > {trial.dir}/bash.xz && wc -c < {trial.dir}/bash.xz
teardown: rm -f {trial.dir}/bash.xz
minimize: bytes
trials: 30
parameters:
  x86: {type: bool, default: false}
  lc: {type: int, min: 0, max: 4, default: 3}
  lp: {type: int, min: 0, max: 4, default: 0}
  pb: {type: int, min: 0, max: 4, default: 2}
  nice: {type: int, min: 8, max: 273, log: true, default: 64}
  mf: {values: [hc3, hc4, bt2, bt3, bt4], default: bt4}
constraints:
  - lc + lp <= 4
