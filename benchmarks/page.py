"""Rewrites a section's block in docs/benchmarks.md."""

import os
import platform
import re
import subprocess
from importlib.metadata import version
from pathlib import Path

from benchmarks.options import ROOT
from benchmarks.table import Table

PAGE = ROOT / "docs" / "benchmarks.md"


def with_block(page: str, name: str, table: Table, footnote: str) -> str:
    start, end = f"<!-- {name} -->\n", f"<!-- /{name} -->"
    return f"{page[: page.index(start)]}{start}{table.markdown()}\n\n<sub>{footnote}</sub>\n{page[page.index(end) :]}"


def write_block(name: str, table: Table) -> None:
    software = f"Python {platform.python_version()}, bayesopt {version('bayesopt-cli')}, Optuna {version('optuna')}"
    footnote = (
        f"`python -m benchmarks {name}` on {_processor()}, {os.cpu_count()} cores, {platform.system()}; {software}."
    )
    PAGE.write_text(with_block(PAGE.read_text(encoding="utf-8"), name, table, footnote), encoding="utf-8")


def _processor() -> str:
    if platform.system() == "Darwin":
        return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    return model[1] if model else platform.machine()
