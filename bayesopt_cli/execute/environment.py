"""A trial's environment: the one that we were started with, and what the config adds."""

import os
from contextlib import suppress
from pathlib import Path

from bayesopt_cli.config.config import Config
from bayesopt_cli.core.errors import InputError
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
    env = dict(INHERITED)
    if job.config.early_stop:
        env["PYTHONUNBUFFERED"] = "1"  # or Python holds back what it prints until it exits
    if job.gpu is not None:
        env["CUDA_VISIBLE_DEVICES"] = job.gpu
    return env | {name: fill_text(value, filling) for name, value in job.config.env.items()}


def visible_gpus(config: Config) -> tuple[str, ...]:
    """Under a CUDA_VISIBLE_DEVICES that is already set, `gpus` counts within it, as CUDA does."""
    setting = INHERITED.get("CUDA_VISIBLE_DEVICES")
    if setting is None or not config.gpus:
        return config.gpus
    visible = [name for part in setting.split(",") if (name := part.strip()) not in ("", "-1")]
    if all(gpu.isdecimal() and int(gpu) < len(visible) for gpu in config.gpus):
        return tuple(visible[int(gpu)] for gpu in config.gpus)
    if set(config.gpus) <= set(visible):
        return config.gpus
    raise InputError(
        f"{config.name}: gpus lists {', '.join(config.gpus)}, but CUDA_VISIBLE_DEVICES='{setting}' offers "
        f"{len(visible)}. Number them from 0 within that list, or unset the variable."
    )
