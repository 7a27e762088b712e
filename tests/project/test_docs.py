import re
import subprocess
from importlib import import_module
from pathlib import Path

import click
import pytest

from bayesopt_cli.cli.main import COMMANDS

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")
REFERENCE = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
PAGES = sorted(ROOT.glob("docs/*.md"))
SECTIONS = dict(re.findall(r"^### `(\w+)[^\n]*\n(.*?)(?=^##|\Z)", REFERENCE, re.MULTILINE | re.DOTALL))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def run_examples(project, page):
    """Runs the page's `bayesopt` lines in order, on the README's config and a stand-in for its script."""
    project.config(blocks(README, "yaml")[0])
    project.write("train.py", "import sys; print('val_loss:', abs(float(sys.argv[2]) - 0.01) + int(sys.argv[4]))")
    lines = [line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("bayesopt ")]
    script = "\n".join(lines)
    done = subprocess.run(["sh", "-exc", script], cwd=project.folder, env=project.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_readme_example_runs(project):
    run_examples(project, README)
    assert [row["trial.status"] for row in project.rows()] == ["ok"] * 40


def test_the_examples_of_the_commands_run(project):
    run_examples(project, REFERENCE)
    assert {row["trial.status"] for row in project.rows()} == {"ok", "removed"}


def test_the_reference_has_every_command():
    assert list(SECTIONS) == list(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_has_exactly_the_options_of_a_command(name):
    command = import_module(f"bayesopt_cli.cli.{name}").command
    options = {flag for option in command.params if isinstance(option, click.Option) for flag in option.opts}
    first_cells = re.findall(r"^\| (`-.*?) \|", SECTIONS[name], re.MULTILINE)
    documented = set(re.findall(r"`(--?[a-z-]+)", " ".join(first_cells)))
    assert documented == options - {"--dir", "--format"}
    assert ("--format" in options) == ("Formats:" in SECTIONS[name])
    assert re.search(rf"Example:\n +bayesopt {name}\b", command.help)


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in README] == []


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def prose(path):
        return re.sub(r"^```.*?^```", "", path.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)

    def anchors(path):
        headings = re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
