"""No secret is shown, and what is printed to paste still runs."""

import json
import os
import re
import subprocess

import pytest
from execute.processes import configure

from bayesopt_cli.config.secrets import masked

SECRET = "s3cr3tvalue"


@pytest.mark.parametrize(
    "text",
    [
        "train --token S --lr 1",
        "train --api-key=S",
        "train --hf_token 'S and more'",
        'train --db-password \\\n  "S"',
        "java -Djavax.net.ssl.keyStorePassword=S",
        "train +wandb.apiKey=S",
        "PGPASSWORD=S psql",
        "export AWS_SECRET_ACCESS_KEY=S",
        "OPENAI_KEY=S HF_TOKEN_PROD=S run",
        "docker run -e DB_PASS=S image",
        "psql postgres://me:S@db/name",
        "redis://:p@S@db",
        "git clone https://SS@example.org/x",
        "curl 'https://example.org/?a=1&access_token=S&b=2'",
        "curl -H 'Authorization: Bearer S' -H \"X-Api-Key: S\"",
        "curl -H 'authorization: Basic S'",
        "curl -u me:S example.org",
        "mysql -u me -pS",
        "sshpass -p S ssh",
        "wandb login S",
        '{"user": "me", "password": "S"}',
        "['train.py', '--token', 'S']",
        "Namespace(lr=0.1, token='S')",
        "password = S",
        "train --password 'it'\\''s S'",
        "login hf_SS",
    ],
)
def test_what_is_a_secret(text):
    assert SECRET not in masked(re.sub(r"(?:\b|(?<=-p)|(?<=_))S{1,2}\b", lambda s: SECRET * len(s[0]), text))


@pytest.mark.parametrize(
    "text",
    [
        "train --max-tokens 512 --tokenizer bert --max_new_tokens=9 --eos-token end --token-dropout 0.1",
        "train --key-dim 64 --sort-key loss --token-file ~/.token --use_auth_token True --author me --keyint 30",
        "ffmpeg -pass 2 -passlogfile x; mkdir -p out",
        'train --token "$HF_TOKEN" --password=$(cat file) --no-auth data',
        "TOKENIZERS_PARALLELISM=x PWD=/home http://localhost:8080/a@b ssh://git@example.org",
        "ms/token: 12.5, KeyError: 'lr', Unexpected token: x",
    ],
)
def test_what_is_none(text):
    assert masked(text) == text


def test_a_number_can_be_a_secret():
    assert masked("API_TOKEN: 123456 --password 4711") == "API_TOKEN: *** --password ***"


def test_a_hidden_variable_that_no_shell_can_export(project):
    configure(project, "printenv db.url; echo --token 't0 ken'", env={"db.url": "somewhere", "X": "{x}"})
    [checked] = project.json("check")
    assert not re.search("somewhere|t0|ken'", checked["command"].replace("--token", ""))
    env = os.environ | {"DB_URL": "a b", "TOKEN": "c"}
    assert subprocess.check_output(["bash", "-c", checked["command"]], env=env, text=True) == "a b\n--token c\n"


def test_a_secret_is_not_offered_as_a_metric(project):
    configure(project, "echo id: $PIN_SECRET; echo error: 0.25", env={"PIN_SECRET": "4711", "X": "{x}"})
    shown = project.call("check", "--run", code=1).stdout
    assert "# 0.25" in shown
    assert "4711" not in shown


def test_where_no_variable_can_stand(project):
    configure(project, f"cat <<TOKEN={SECRET}\nTOKEN={SECRET}")
    assert SECRET not in project.call("check").stdout


def test_no_command_shows_a_secret(project):
    project.write("trial.sh", 'echo "$@" $API_TOKEN $OTHER $INHERITED_KEY; echo "loss: 1 with $API_TOKEN"; exit $3')
    env = {"API_TOKEN": "abc123", "OTHER": "hunter2x", "PIN_SECRET": "4711", "THREADS": "4", "X": "{x}"}
    command = "true\nsh trial.sh --password pw0rd $(({trial.id} == 2)) https://me:urlpw9@host --max-tokens 512"
    configure(project, command, env=env, trials=3, metrics={"loss": {"pattern": r"loss: (\S+)"}})
    project.env["INHERITED_KEY"] = "inherited9"
    calls = [("check", "--run"), ("check", "--run", "--format", "json"), ("run", "-q", "-v"), ("best",), ("report",)]
    shown = "".join(done.stdout + done.stderr for done in (project.call(*call) for call in calls))
    [report] = project.folder.rglob("report.html")
    page = re.sub(r"(?s)<script.*?</script>", "", report.read_text())
    for text in (shown, page, project.ledger.read_text()):
        assert not re.findall(r"abc123|hunter2x|pw0rd|urlpw9|inherited9|=4711", text)
    assert all(text in shown for text in ("THREADS=4", "--max-tokens 512", "first failure", "on line 2"))


@pytest.mark.parametrize(
    "command",
    [
        """printf '%s\\n' --token t0ken --password='a b' "-H Authorization: Bearer b3arer" 'x://u:pw9@h' "$DATA" {x}""",
        ["printf", "%s\\n", "--token", "t0ken", "--password=a b", "-H Authorization: Bearer b3arer", "x://u:pw9@h"],
    ],
)
def test_the_lines_to_paste_run_once_their_variables_are_set(project, command):
    configure(project, command, env={"DATA": "/data", "X": "{x}"})
    [checked] = project.json("check")
    assert checked["command"].startswith("# First export DATA, TOKEN, PASSWORD, TOKEN_2, PASSWORD_2,")
    values = {"DATA": "/data", "TOKEN": "t0ken", "PASSWORD": "a b", "TOKEN_2": "b3arer", "PASSWORD_2": "pw9"}
    assert not any(value in json.dumps(checked) for value in values.values())
    output = subprocess.check_output(["bash", "-c", checked["command"]], env=os.environ | values, text=True)
    assert output.startswith("--token\nt0ken\n--password=a b\n-H Authorization: Bearer b3arer\nx://u:pw9@h\n")


@pytest.mark.parametrize(
    "text",
    [
        "env:\n  API_TOKEN: @S",
        "env:\n  ANY: *S",
        "env:\n  ANY: !S",
        "env:\n  ANY: 'S",
        "env:\n  A: 1\n   ANY: S",
        "env: {ANY: S, B: [}",
        "env: API_TOKEN=S",
        "env:\n  API_TOKEN=S: 1",
        "command: curl -H Authorization: Bearer S",
        "command: [train, --token, S, {x}y",
        "trials: train --token S",
    ],
)
def test_a_mistake_in_the_config_quotes_no_secret(project, text):
    project.config("minimize: loss\nparameters: {x: [1, 2]}\n" + re.sub(r"\bS\b", SECRET, text))
    message = project.call("check", code=2).stderr
    assert "line" in message
    assert SECRET not in message
