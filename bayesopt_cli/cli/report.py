from pathlib import Path

import click

from bayesopt_cli.cli.options import notify, with_config
from bayesopt_cli.config.config import Config
from bayesopt_cli.core.errors import InputError
from bayesopt_cli.study import Study


@click.command()
@with_config
@click.option(
    "--to",
    "path",
    type=click.Path(path_type=Path, dir_okay=False, readable=False),
    metavar="FILE",
    help="Where to write it. Default: report.html in the output folder.",
)
@click.option("--watch", is_flag=True, help="Keep it current until Ctrl-C; an open page follows.")
@click.option("--open", "browse", is_flag=True, help="Open it in a browser.")
def command(config: Config, path: Path | None, watch: bool, browse: bool) -> None:
    """Write one HTML file, which opens offline and can be mailed, and print its path.

    \b
    Example:
      bayesopt report search.yaml --open
      bayesopt report search.yaml --watch --to ~/public_html/search.html
    """
    path = (path or config.dir / "report.html").absolute()
    if path.exists() and path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--to: {path} exists and is not an HTML file. Give a name that ends in .html.")

    from bayesopt_cli.show.report.writer import ReportWriter  # numpy and jinja2 are slow to import

    writer = ReportWriter(Study(config, notify), path)
    writer.refresh(live=watch)
    click.echo(path)
    if browse:
        writer.open()
    if watch:
        notify("Keeping it current. Ctrl-C stops.")
        writer.watch()
