import sys

import click

from bayesopt_cli.cli.options import format_choice, notify, with_config_overridden_by
from bayesopt_cli.config.config import Config
from bayesopt_cli.core.errors import BayesoptError
from bayesopt_cli.core.setting import Settings
from bayesopt_cli.run.loop import run_search
from bayesopt_cli.search.confirmation import Confirmation
from bayesopt_cli.show.answer import observed_best
from bayesopt_cli.show.confirmation import Rounds, finding_data, finding_lines
from bayesopt_cli.show.formats import print_json
from bayesopt_cli.show.gain import Gains
from bayesopt_cli.show.progress import Quiet
from bayesopt_cli.show.terminal import print_lines, width_of
from bayesopt_cli.study import open_study

MOST_RUNS = 10_000


@click.command()
@with_config_overridden_by("workers", "scheduler", only_reads=True)
@click.option("--top", type=click.IntRange(min=1), default=3, metavar="N", help="How many leaders. Default: 3.")
@click.option(
    "--runs", type=click.IntRange(1, MOST_RUNS), default=20, metavar="N", help="The most runs, in all. Default: 20."
)
@click.option("--workers", type=int, metavar="N", help="How many trials run at once.")
@click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler's address or scheduler file.")
@click.option("--quiet", "-q", is_flag=True, help="Show no progress, only warnings and the result.")
@format_choice("table", "json")
def command(config: Config, top: int, runs: int, quiet: bool, output_format: str) -> None:
    """Run the leaders and the defaults again, outside the budget, and say whether the winner holds.

    \b
    Example:
      bayesopt confirm search.yaml
      bayesopt confirm search.yaml --top 2 --runs 60
    """
    study = open_study(config, notify)
    if caveat := study.caveat(in_full=False):
        raise BayesoptError(caveat)
    observed_best(config, study.trials())
    confirmation = Confirmation(config, study.rows(), top, runs)
    ending = run_search(config, (Quiet if quiet else Rounds)(config), planner=confirmation)
    if ending.signal:
        notify("Interrupted. The runs so far are in the ledger.")
        sys.exit(128 + ending.signal)
    finding, settings = confirmation.finding(study.rows()), Settings(config, study.trials())
    setting = settings.at(finding.order[0].point) if finding.order else None
    if not (setting and setting.summary):
        if removed := study.remove(finding.failures):  # more likely the script's fault than every setting's
            raise BayesoptError(
                f"no leader is left, and trial {removed[0].id} failed: {removed[0].note}. "
                "Fix that and confirm again; these failures count for nothing."
            )
        raise BayesoptError("every leader broke a constraint when it ran again. Run more trials, or loosen it.")
    if output_format == "json":
        print_json([finding_data(config, finding, setting.summary)])
    else:
        print_lines(finding_lines(config, finding, Gains(settings).defaults, width_of(sys.stdout)))
