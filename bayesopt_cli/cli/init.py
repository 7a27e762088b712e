"""`bayesopt init`: write a config to start from."""

import json
import os
from importlib.resources import files
from pathlib import Path

import click

from bayesopt_cli.cli.options import format_choice, notify
from bayesopt_cli.config.writing import yaml_text
from bayesopt_cli.core.errors import InputError
from bayesopt_cli.exchange.wandb.sweep import convert_sweep
from bayesopt_cli.placeholders.quoting import quote


@click.command()
@click.argument("file", default="search.yaml", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--from",
    "sweep",
    metavar="SWEEP",
    type=click.Path(path_type=Path, readable=False),
    help="Convert this Weights & Biases sweep, and list what could not be carried over.",
)
@click.option("--dir", "folder", metavar="DIR", help="The output folder to write into the config.")
@format_choice("table", "json")
def command(file: Path, sweep: Path | None, folder: str | None, output_format: str) -> None:
    """Write a commented config that runs as it is, to FILE (search.yaml by default). Never overwrites.

    \b
    Example:
      bayesopt init
      bayesopt init tuning.yaml --from sweep.yaml
    """
    if os.path.lexists(file):
        raise InputError(f"{file} exists, and init never overwrites. Give another name: bayesopt init other.yaml")
    if sweep:
        text, notes = convert_sweep(sweep, file.absolute())
    else:
        text, notes = files("bayesopt_cli.config").joinpath("starter.yaml").read_text(encoding="utf-8"), []
    if folder:
        text += f"\ndir: {yaml_text(folder if os.path.isabs(folder) else os.path.relpath(folder, file.parent))}\n"
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("x", encoding="utf-8") as output:
        output.write(text)

    if output_format == "json":
        click.echo(json.dumps({"config": str(file), "not_carried_over": notes}))
        return
    if notes:
        notify("\n  ".join(["Not carried over as it was:", *notes]))
    if sweep:
        notify("The command must print the metric: what goes only to wandb.log is not seen.")
    notify(f"Wrote {file}. Next: bayesopt {'check' if sweep else 'run'} {quote(str(file))}{' --run' if sweep else ''}")
