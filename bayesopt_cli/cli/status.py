import sys

import click

from bayesopt_cli.cli.options import format_choice, notify, with_results
from bayesopt_cli.config.config import Config
from bayesopt_cli.show.formats import print_json
from bayesopt_cli.show.overview import status_data, status_lines
from bayesopt_cli.show.terminal import print_caveat, print_lines, width_of
from bayesopt_cli.study import open_study


@click.command()
@with_results
@format_choice("table", "json")
def command(config: Config, output_format: str) -> None:
    """Show the counts, the best so far, its curve and what is running. Works during a run.

    \b
    Example:
      bayesopt status search.yaml
      bayesopt status search.yaml --format json
    """
    study = open_study(config, notify)
    print_caveat(study.caveat(in_full=output_format == "table"), output_format)
    trials = study.rows()
    if output_format == "json":
        print_json([status_data(config, trials)])
    else:
        print_lines(status_lines(config, trials, width_of(sys.stdout)))
