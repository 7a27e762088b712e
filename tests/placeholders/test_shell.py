"""Any value arrives as exactly its text and never runs, whatever surrounds its placeholder."""

import json
import random
import subprocess
from pathlib import Path

import pytest

from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.space import Choice, Space
from bayesopt_cli.placeholders.fill import Filling, command_line, fill_arguments

PIECES = [
    *" \t\n\r'\"`$\\!#&|;<>(){}[]*?~=,%-.:/01aZé語😀\x1b\x7f",
    *["$(touch ran)", "`touch ran`", "; touch ran;", "\ntouch ran\n", "${HOME}", "{v}", "EOF", "a[$(touch ran)]"],
]

# `show` prints its arguments. Each script must print what stands beside it, with the value in place of V.
QUOTABLE = {
    "show {v}": ["V"],
    "show a{v}b {v}{v}": ["aVb", "VV"],
    "show '{v}' 'a \"{v}\" $b'": ["V", 'a "V" $b'],
    'show "{v}" "it\'s {v} #" {v}': ["V", "it's V #", "V"],
    "show \\' {v} \\\" {v}": ["'", "V", '"', "V"],
    'show "\\"{v}\\""': ['"V"'],
    'show "$(printf %s. {v})"': ["V."],
    'show "$(printf %s%s. "{v}" \'{v}\')" {v}': ["VV.", "V"],
    'show "$(printf %s "$(printf %s. {v})") {v}"': ["V. V"],
    'show "$( (printf %s {v}); printf %s. {v}){v}"': ["VV.V"],
    'show "$(case a in a) printf %s {v};; (b) :;; esac; printf %s. {v}) {v}"': ["VV. V"],
    'show "$(printf %s. case) {v}"': ["case. V"],
    "show \\{v} \"\\{v}\" '\\{v}' \\\\{v}": ["V", "\\V", "\\V", "\\V"],
    'x=1; show $x{v} "$x{v}" ${x}{v} \\$x{v}': ["1V", "1V", "1V", "$xV"],
    'show "$"{v} $#{v} "${#HOME}"{v}': ["$V", "0V", "1V"],
    'x={v}; show "$x"': ["V"],
    "show {v}>&1": ["V"],
    "show {v}#{v} a#{v}": ["V#V", "a#V"],
    "show {a:{v}} {a.b:{v}} x[{v}]": ["{a:V}", "{a.b:V}", "x[V]"],
    "# it's {v}\nshow {v} # \"{v}\nshow {v}": ["V", "V"],
    "show a \\\n{v}": ["a", "V"],
    'show $((1 << 2)) {v} "$(( (1 + 2) * 2 )) {v}"': ["4", "V", "6 V"],
    'show "${unset:-it is}" {v} ${unset:-"}"} {v} "${unset:-"a"}{v}"': ["it is", "V", "}", "V", "aV"],
    'show `echo a` {v} "`echo "b"` {v}"': ["a", "V", "b V"],
    ": <<EOF <<-'END'; show {v}\nit's\nEOF\n\t\"\n\tEND\nshow {v}": ["V", "V"],
    'for x in {v}; do if :; then show "$x" {v}; fi; done': ["V", "V"],
    "show {v:flag} {v:pair} '{v:pair}'": ["--v=V", "v=V", "v=V"],
    "show {trial.args} {trial.pairs}": ["--v=V", "v=V"],
}
PLAIN_ONLY = {
    "show `printf %s {v}`": ["V"],
    'x=1; show "`printf %s $x{v}`"': ["1V"],
    'x=1; show "$(cat <<EOF\n{v} $x{v} \\{v}\nEOF\n)"': ["V 1V \\V"],
    "show \"$(cat <<'EOF'\n{v}\n$x{v}\nEOF\n)\"": ["V\n$xV"],
    'show ${unset:-{v}} "${unset:-"{v}"}"': ["V", "V"],
}


def filling(value):
    space = Space({"v": Choice(name="v", options={value: value})})
    return Filling(space, {"v": value}, 1, Path("/out"), 2, 0)


def random_values(seed, count):
    rng = random.Random(seed)
    return ["".join(rng.choices(PIECES, k=rng.randrange(6))) for _ in range(count)]


def check(shell, folder, cases):
    """Run (script, value, expected) cases in one shell."""
    lines = [command_line(script, filling(value)) for script, value, _ in cases]
    program = "show() { printf '%s\\0' \"$@\"; }\n" + "".join(f"{line}\nprintf '\\1'\n" for line in lines)
    done = subprocess.run(shell, input=program.encode(), capture_output=True, cwd=folder, env={"HOME": "/"})
    assert done.stderr == b""
    outputs = done.stdout.decode().split("\1")[:-1]
    for line, (_, value, expected), output in zip(lines, cases, outputs, strict=True):
        assert output.split("\0")[:-1] == [word.replace("V", value) for word in expected], line
    assert list(folder.iterdir()) == []


@pytest.fixture(params=[["sh"], ["dash"], ["bash"]], ids=lambda words: words[0])
def shell(request, program):
    return [program(request.param[0]), *request.param[1:]]


def test_any_value_arrives_as_its_text(shell, tmp_path):
    values = ["", "2", "a=b", "1,2", "if", *PIECES, *random_values(0, 30)]
    check(shell, tmp_path, [(script, value, expected) for script, expected in QUOTABLE.items() for value in values])


def test_where_quoting_is_impossible_a_value_arrives_or_is_refused(shell, tmp_path):
    cases = []
    for script, expected in PLAIN_ONLY.items():
        for value in ["0.5", "relu", "-1e-05", "a/b=c", "EOF", "", *PIECES, *random_values(1, 30)]:
            try:
                command_line(script, filling(value))
                cases.append((script, value, expected))
            except InputError as error:
                assert "cannot be quoted" in str(error)
    assert sum(value in ("0.5", "relu", "-1e-05", "a/b=c") for _, value, _ in cases) == 4 * len(PLAIN_ONLY)
    check(shell, tmp_path, cases)


def test_arithmetic_takes_only_numbers(shell, tmp_path):
    check(shell, tmp_path, [('show $(({v} * 2)) "$((1 - ({v})))"', "-3", ["-6", "4"])])
    for value in ("HOME", "a[$(touch ran)]"):
        with pytest.raises(InputError, match="not a number"):
            command_line("echo $(({v} + 1))", filling(value))


@pytest.mark.parametrize(
    "script",
    ["(( {v} ))", "echo $[{v}]", "[[ 1 -eq '{v}' ]]", '[[ "{v}" -lt 1 ]]', "x[{v}]=1", "x=([{v}]=1)", "let x={v}",
     "declare -i x={v}", "for ((i = {v}; i < 0; i++)); do :; done", "echo >&{v}"],
)  # fmt: skip
def test_where_bash_would_evaluate_a_quoted_value_it_is_refused(script):
    assert "1" in command_line(script, filling("1"))
    with pytest.raises(InputError, match=r"not a number|cannot be quoted"):
        command_line(script, filling("a[$(touch ran)]"))


def test_a_list_runs_directly_and_its_line_can_be_pasted():
    for value in random_values(2, 20):
        command = ("printf", "%s\\0", "{v}", "-x={v}", "{trial.json}")
        direct = subprocess.check_output(fill_arguments(command, filling(value)))
        assert direct == subprocess.check_output(["sh", "-c", command_line(command, filling(value))])
        alone, joined, data, _ = direct.decode().split("\0")
        assert (alone, joined, json.loads(data)) == (value, f"-x={value}", {"v": value})


def random_script(rng):
    pieces = [*PIECES[:32], "{v}", "{v:split}", "{{v}}", "$(", "$((", "${", "$'", "<<", "<<-E\n", "case ", "esac", "$x"]
    return "".join(rng.choices(pieces, k=rng.randrange(30)))


def test_any_script_is_filled_or_refused():
    rng = random.Random(3)
    filled = 0
    for _ in range(3000):
        try:
            filled += "\0" not in command_line(random_script(rng), filling("7"))
        except InputError as error:
            assert "ends a here-document" in str(error) or "cannot be quoted" in str(error)
    assert filled > 2500
