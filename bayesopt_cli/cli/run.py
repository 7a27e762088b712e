import sys
from contextlib import closing, suppress

import click

from bayesopt_cli.cli.options import format_option, notify, with_config_overridden_by
from bayesopt_cli.config.config import Config
from bayesopt_cli.core.errors import BayesoptError
from bayesopt_cli.run.loop import run_search
from bayesopt_cli.show.answer import print_best
from bayesopt_cli.show.picks_table import print_second_opinion
from bayesopt_cli.show.progress import Plain, Quiet
from bayesopt_cli.show.space_table import never_active_lines
from bayesopt_cli.show.standing import ending_line
from bayesopt_cli.show.terminal import can_redraw, discard


@click.command()
@with_config_overridden_by("trials", "workers", "seed", "max_time", "scheduler")
@click.option("--trials", type=int, metavar="N", help="The total number of trials, over all runs.")
@click.option("--workers", type=int, metavar="N", help="How many trials run at once.")
@click.option("--seed", type=int, metavar="N", help="The seed of the search.")
@click.option("--max-time", metavar="TIME", help="Start no new trial after this long, such as 90s or 1h30m.")
@click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler's address or scheduler file.")
@click.option("--retry-failed", is_flag=True, help="Run the failed and timed-out trials again.")
@click.option("--same", is_flag=True, help="Declare that an edit to the experiment does not affect results.")
@click.option("--quiet", "-q", is_flag=True, help="Show no progress, only warnings and the result.")
@click.option("--verbose", "-v", is_flag=True, help="Show what the trials print.")
@format_option
def command(config: Config, retry_failed: bool, same: bool, quiet: bool, verbose: bool, output_format: str) -> None:
    """Search, then print the best trial. The same command resumes a search that was stopped.

    \b
    Example:
      bayesopt run search.yaml
      bayesopt run search.yaml --trials 100 --workers 4 --max-time 8h
    """
    for line in never_active_lines(config.space):
        notify(line)
    with closing(_listener(config, quiet)) as listener:
        ending = run_search(config, listener, retry_failed=retry_failed, same=same, verbose=verbose)
    if ending.caveat:
        notify(ending.caveat)
    if ending.signal or not quiet:
        notify(ending_line(ending.reason, ending.trials))
    if ending.signal:
        if output_format == "table":  # a script must not take the best so far for the answer
            with suppress(BayesoptError, OSError):
                print_best(config, ending.trials, output_format)
        discard(sys.stdout)  # the terminal may have hung up
        sys.exit(128 + ending.signal)
    print_best(config, ending.trials, output_format)
    if output_format == "table":
        print_second_opinion(config, ending.trials)


def _listener(config: Config, quiet: bool) -> Quiet:
    if quiet:
        return Quiet(config)
    if not can_redraw(sys.stderr):
        return Plain(config)
    from bayesopt_cli.show.live import Display  # rich is slow to import

    return Display(config)
