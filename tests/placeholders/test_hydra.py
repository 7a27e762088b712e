"""Pairs reach a Hydra app and make alike."""

import json
import random

import pytest

from bayesopt_cli.placeholders.hydra import hydra_value

TEXTS = ["a,b", "x=1", "f(x)", "it's", "é", " a", "a\\", "a,\\'b\\", "[a", "[1],[2]", "-O2 -g", "a#b", "range(1,3)"]
TEXTS += ["{v}", "{{v}}", "&\t &", "{a:}", "C:\\\\x"]
APP = """
import json, hydra

@hydra.main(version_base=None, config_path=".", config_name="app")
def main(config):
    print(json.dumps(config.v), file=open("seen", "a"))
    print("loss: 1")

main()
"""


@pytest.fixture
def read():
    parser = pytest.importorskip("hydra.core.override_parser.overrides_parser").OverridesParser.create()
    return lambda text: parser.parse_overrides([f"v={hydra_value(text)}"])[0]


def test_hydra_reads_text_as_it_is(read):
    assert [read(text).value() for text in TEXTS] == TEXTS


def test_what_was_written_for_hydra_keeps_its_meaning(read):
    meanings = {"[1, [2,a]]": [1, [2, "a"]], "{a: 1,b:[2]}": {"a": 1, "b": [2]}, "'a,b'": "a,b", "a\\,b": "a,b"}
    meanings |= {"1e-3": 0.001, "null": None, "${a.b}": "${a.b}", '["a,b"]': ["a,b"], "": ""}
    assert {text: read(text).value() for text in meanings} == meanings


def test_no_value_is_a_sweep_or_an_error(read):
    rng = random.Random(0)
    for _ in range(1000):
        text = "".join(rng.choices("a1 ,:=[]{}()'\"\\$", k=rng.randrange(8)))
        assert not read(text).is_sweep_override(), text
        assert hydra_value(text) == text or read(text).value() == text


@pytest.mark.parametrize("command", ["python app.py {trial.pairs}", ["sh", "launch.sh", "{v:pair}"]])
def test_a_real_app(project, read, command):
    project.write("app.py", APP)
    project.write("app.yaml", "v: 0")
    project.write("launch.sh", 'python -m app "$@"')
    project.config(command=command, minimize="loss", method="grid", parameters={"v": ["a,b", "x=1"]})
    project.call("run")
    assert sorted(map(json.loads, (project.folder / "seen").read_text().splitlines())) == ["a,b", "x=1"]


def test_others_get_no_quotes(project, program):
    project.write("Makefile", 'all:\n\t@echo "$(v)" >> seen\n')
    project.write("plain.py", "import sys; print(sys.argv[1][2:], file=open('seen', 'a')); print('loss: 1')")
    command = f"{program('make')} {{trial.pairs}}; python plain.py {{v:pair}}"
    project.config(command=command, minimize="loss", method="grid", parameters={"v": ["-Wl,-s", "-DX=1"]})
    project.call("run")
    assert sorted((project.folder / "seen").read_text().split()) == ["-DX=1"] * 2 + ["-Wl,-s"] * 2
