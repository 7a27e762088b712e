"""Arguments and options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from bayesopt_cli.config.load import load_config
from bayesopt_cli.show.formats import FORMATS, check_format
from bayesopt_cli.show.terminal import notify

__all__ = ["format_choice", "format_option", "notify", "with_config", "with_config_overridden_by"]

Callback = Callable[..., Any]


def with_config_overridden_by(*keys: str) -> Callable[[Callback], Callback]:
    """Adds CONFIG and --dir, and passes the loaded `config`. The options named by `keys` go into the config.

    Put it right under `@click.command`, so that CONFIG is the first argument.
    """

    def decorate(callback: Callback) -> Callback:
        @click.argument("config", type=click.Path(path_type=Path, readable=False))
        @click.option(
            "--dir",
            metavar="DIR",
            type=click.Path(file_okay=False),
            help="The output folder, in place of the config's.",
        )
        @functools.wraps(callback)
        def load(config: Path, **options: Any) -> Any:
            loaded = load_config(config, {key: options.pop(key) for key in ("dir", *keys)})
            if "output_format" in options:  # a bad template is refused before anything is written
                check_format(loaded, options["output_format"])
            return callback(config=loaded, **options)

        return load

    return decorate


with_config = with_config_overridden_by()

format_option = click.option(
    "--format",
    "output_format",
    default="table",
    metavar="FORMAT",
    shell_complete=lambda context, option, typed: [name for name in FORMATS if name.startswith(typed)],
    help="table (the default), json, csv, or a template such as '{trial.id} {trial.args}'.",
)


def format_choice(*formats: str) -> Callable[[Callback], Callback]:
    """--format for a command that prints something other than trials. The first is the default."""
    return click.option(
        "--format", "output_format", type=click.Choice(formats), default=formats[0], help=f"Default: {formats[0]}."
    )
