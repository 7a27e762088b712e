from pathlib import Path

import click

from bayesopt_cli.cli.options import notify, with_results, with_rows
from bayesopt_cli.config.config import Config
from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.figures import counted
from bayesopt_cli.exchange.added_file import read_points
from bayesopt_cli.exchange.words import read_point
from bayesopt_cli.show.formats import check_format
from bayesopt_cli.show.prediction_table import number_names, print_predictions
from bayesopt_cli.study import open_study


@click.command()
@with_results
@with_rows("A CSV file with a point in each row.")
@click.option("--samples", type=click.IntRange(1, 100_000), metavar="N", help="Add N joint draws from the posterior.")
@click.option(
    "--format",
    "layout",
    default="table",
    metavar="FORMAT",
    help="table (the default), json, csv, or a template such as '{lr} {median} {ei}'.",
)
def command(
    config: Config,
    words: tuple[str, ...],
    path: Path | None,
    columns: tuple[str, ...],
    samples: int | None,
    layout: str,
) -> None:
    """Predict the result of a setting: the median, a 95% interval and the Expected Improvement.

    A parameter that you leave out is as in the best trial. Words beside --file apply to each of its rows.

    \b
    Example:
      bayesopt predict search.yaml lr=0.01
      bayesopt predict search.yaml --file points.csv --samples 100 --format json
    """
    check_format(config, layout, number_names(config, samples or 0))
    typed = read_point(config, words)
    given = [typed] if path is None else [row | typed for row in read_points(config, path, columns)]
    if not given:
        raise InputError(f"{path} has no rows. It needs a point in each row under its header.")

    from bayesopt_cli.insight.predictions import predict  # numpy is slow to import

    study = open_study(config, notify)
    if caveat := study.caveat(in_full=False):
        notify(caveat)
    predictions = predict(config, study.rows(), given, samples or 0, typed)
    if outside := sum(not config.allows(prediction.point) for prediction in predictions):
        notify(f"Outside the config's space, so that a search would never try it: {counted(outside, 'point')}.")
    print_predictions(config, predictions, samples or 0, layout)
