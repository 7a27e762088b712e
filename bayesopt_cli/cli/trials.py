import click

from bayesopt_cli.cli.options import format_option, notify, with_results
from bayesopt_cli.config.config import Config
from bayesopt_cli.show.formats import print_trials
from bayesopt_cli.show.selection import in_order, with_status
from bayesopt_cli.study import open_study


@click.command()
@with_results
@click.option("--status", multiple=True, metavar="STATUS", help="Only trials with this status, or one of A,B.")
@click.option("--sort", metavar="COLUMN", help="Rising, but an objective from the best. -COLUMN reverses the order.")
@format_option
def command(config: Config, status: tuple[str, ...], sort: str | None, output_format: str) -> None:
    """List the trials.

    \b
    Example:
      bayesopt trials search.yaml --sort val_loss
      bayesopt trials search.yaml --status failed,timeout --format '{trial.id} {trial.note}'
    """
    trials = with_status(open_study(config, notify).rows(), status)
    if sort is not None:
        trials = in_order(config, trials, sort)
    if not trials and output_format == "table":
        notify("No trial has that status." if status else "There are no trials yet.")
    print_trials(config, trials, output_format)
