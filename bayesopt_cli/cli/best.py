import click

from bayesopt_cli.cli.options import format_option, notify, with_config
from bayesopt_cli.config.settings import Config
from bayesopt_cli.show.best import print_best
from bayesopt_cli.study import Study


@click.command()
@with_config
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="The best N trials, best first.")
@format_option
def command(config: Config, top: int | None, output_format: str) -> None:
    """Print the best feasible trial, or the Pareto set if there are several objectives. Exits with 1 if there is none.

    \b
    Example:
      bayesopt best search.yaml
      bayesopt best search.yaml --top 5
      bayesopt best search.yaml --format '{trial.args}'
    """
    print_best(config, Study(config, notify).trials(), output_format, top)
