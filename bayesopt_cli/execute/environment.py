"""A trial's environment: the one that we were started with, and what the config adds."""

import os
from contextlib import suppress
from pathlib import Path

from bayesopt_cli.execute.gpus import gpu_variables
from bayesopt_cli.execute.job import Job
from bayesopt_cli.placeholders.fill import Filling, fill_text


def _as_started() -> dict[str, str]:
    env = dict(os.environ)
    with suppress(OSError):  # Python adds LC_CTYPE where it finds no locale, as under cron
        if b"\0LC_CTYPE=" not in b"\0" + Path("/proc/self/environ").read_bytes():
            env.pop("LC_CTYPE", None)
    return env


INHERITED = _as_started()  # taken before the model is imported: threadpoolctl sets a variable of its own


def trial_environment(job: Job, filling: Filling) -> dict[str, str]:
    env = INHERITED | {"PWD": str(job.config.path.parent)}
    if job.config.early_stop:
        env["PYTHONUNBUFFERED"] = "1"  # or Python holds back what it prints until it exits
    if job.gpu is not None:
        env |= gpu_variables(job.gpu, env)
    return env | {name: fill_text(value, filling) for name, value in job.config.env.items()}
