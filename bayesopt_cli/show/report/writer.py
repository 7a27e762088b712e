"""Writing the report, once or whenever the ledger changes."""

import time
import webbrowser
from pathlib import Path

from bayesopt_cli.config.config import Config
from bayesopt_cli.core.errors import BayesoptError, InputError
from bayesopt_cli.core.trial import Trial
from bayesopt_cli.insight.analysis import Analysis
from bayesopt_cli.insight.explanation import explain
from bayesopt_cli.insight.landscape import landscapes
from bayesopt_cli.ledger.files import replacing
from bayesopt_cli.show.report.page import Page, page, render
from bayesopt_cli.show.terminal import notify
from bayesopt_cli.study import Study

POLL_SECONDS = 1.0
REST = 4  # times as long as the last report took: the cores belong to the trials


class ReportWriter:
    def __init__(self, config: Config, study: Study, path: Path | None) -> None:
        self._config = config
        self._study = study
        self.path = (path or config.dir / "report.html").absolute()
        if self.path.exists() and self.path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{self.path} exists and is not an HTML file. Give a name that ends in .html.")
        self._shown: tuple[list[Trial], str] | None = None
        self._page: Page = {}

    def refresh(self, live: bool) -> None:
        """Write the report if the trials have changed. A `live` page reloads itself."""
        config, trials = self._config, self._study.rows()
        caveat = self._study.caveat()
        if (trials, caveat) != self._shown:
            model = Analysis(config, trials)
            explanation = explain(model)
            self._page = page(config, trials, explanation, landscapes(model, explanation)) | {"caveat": caveat}
            self._write(live)
            self._shown = trials, caveat

    def watch(self) -> None:
        """Until Ctrl-C, which leaves a page that stands still."""
        pause, last_fault = POLL_SECONDS, ""
        try:
            while True:
                time.sleep(pause)
                began, fault = time.process_time(), ""
                try:
                    self.refresh(live=True)
                except (BayesoptError, OSError) as error:  # someone may be halfway through editing the ledger
                    fault = f"The report stays as it is for now: {error}"
                if fault and fault != last_fault:
                    notify(fault)
                pause, last_fault = max(POLL_SECONDS, REST * (time.process_time() - began)), fault
        finally:
            self._write(live=False)

    def open(self) -> None:
        if not webbrowser.open(self.path.as_uri()):
            notify("Found no browser to open it in. Copy the file to a machine that has one.")

    def _write(self, live: bool) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path, render(self._page, live).encode(errors="backslashreplace"), durable=False):
            pass
