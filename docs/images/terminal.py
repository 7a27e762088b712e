"""Draws terminal.svg: the screen after a real search of the neural network example. Needs tmux."""

import io
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

HERE = Path(__file__).parent
COMMAND = "bayesopt run digits.yaml"
COLUMNS, LINES = 104, 40

with tempfile.TemporaryDirectory() as folder:
    for name in ("digits.py", "digits.yaml"):
        shutil.copy(HERE.parents[1] / "configs" / name, folder)
    tmux = ["tmux", "-u", "-f", "/dev/null", "-S", f"{folder}/socket"]
    script = f"{COMMAND}; tmux wait-for -S done; sleep 60"
    subprocess.run([*tmux, "new", "-d", "-x", str(COLUMNS), "-y", str(LINES), script], cwd=folder, check=True)
    subprocess.run([*tmux, "wait-for", "done"], check=True)
    screen = subprocess.check_output([*tmux, "capture-pane", "-p", "-e", "-J", ";", "kill-server"], encoding="utf-8")

console = Console(record=True, width=COLUMNS, file=io.StringIO())
display = re.search(r"^.*digits\.yaml(?s:.*)", screen, re.MULTILINE)[0]  # less any message above it
console.print(Text.from_ansi(display.rstrip()))
svg = console.export_svg(title=COMMAND, theme=MONOKAI, unique_id="terminal")
svg = re.sub(r"@font-face \{.*?\}\s*", "", svg, flags=re.DOTALL)  # it would fetch a font
(HERE / "terminal.svg").write_text(svg.replace("Fira Code,", "Menlo, DejaVu Sans Mono,"), encoding="utf-8")
