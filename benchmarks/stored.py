"""Seeded results that are slow to compute are kept in benchmarks/results/. Timings never are."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any


def stored(path: Path, compute: Callable[[], Any]) -> Any:
    if not path.exists():
        text = json.dumps(compute())
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f"{path.name}.{os.getpid()}")
        partial.write_text(text)
        partial.replace(path)
    return json.loads(path.read_text())
