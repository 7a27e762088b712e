import click

from bayesopt_cli.cli.options import format_option, notify, with_config
from bayesopt_cli.config.config import Config
from bayesopt_cli.core.figures import name_trials
from bayesopt_cli.show.formats import print_trials
from bayesopt_cli.study import open_study


@click.command()
@with_config
@click.argument("ids", metavar="ID...", type=int, nargs=-1, required=True)
@format_option
def command(config: Config, ids: tuple[int, ...], output_format: str) -> None:
    """Mark trials as removed: they stay in the ledger, and count for nothing.

    `bayesopt tell --replace` brings one back. With --format json, csv or a template, the trials are printed.

    \b
    Example:
      bayesopt remove search.yaml 3 7
    """
    removed = open_study(config, notify).remove(ids)
    notify(f"Removed {name_trials([trial.id for trial in removed])}.")
    if output_format != "table":
        print_trials(config, removed, output_format)
