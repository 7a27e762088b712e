import json
import os
import sys

import pytest
from execute.processes import column, configure, lines, living, statuses


def test_logs_templates_and_environment(project):
    project.write("model.template", "x = {x}\n")
    command = "cat {trial.dir}/model.toml; read -r line || echo no stdin >&2; echo loss: $RATE"
    configure(project, command, env={"RATE": "{x}"}, templates={"model.toml": "model.template"})
    project.call("run", stdin=os.pipe()[0])
    [row] = project.rows()
    assert float(row["loss"]) == float(row["x"])
    assert lines(project, "search.bayesopt/trials/1/stdout.log") == [f"x = {row['x']}", f"loss: {row['x']}"]
    assert lines(project, "search.bayesopt/trials/1/stderr.log") == ["no stdin"]


def test_the_environment_is_unchanged(project):
    script = "import json, os; json.dump(dict(os.environ), open('env', 'w')); print(1)"
    configure(project, [sys.executable, "-c", script, "{x}"], env={}, method="bayes")
    given = project.env | {"odd.name": "a b", "PWD": str(project.folder), "LC_CTYPE": "C.UTF-8"}
    project.call("run", env=given)
    seen = json.loads((project.folder / "env").read_text())
    assert {name for name, _ in seen.items() ^ given.items()} <= {"_", "SHLVL", "OLDPWD", "__CF_USER_TEXT_ENCODING"}


def test_failures_are_recorded_and_the_search_goes_on(project):
    project.write(
        "trial.sh",
        """
        case $1 in
            1) echo loss: 0.1; echo out of memory >&2; exit 3;;
            2) echo loss: 0.4; echo loss: nan;;
            3) echo loss: 1,234;;
            4) echo nothing;;
            5) kill -KILL $$;;
            6) echo loss: 7;;
        esac
        """,
    )
    configure(project, ["sh", "trial.sh", "{trial.id}"], trials=6)
    stderr = project.call("run").stderr
    assert statuses(project) == ["failed"] * 5 + ["ok"]
    assert column(project, "loss")[:5] == [""] * 5
    reasons = ["exit code 3", "nan", "1,234", "not found", "signal 9"]
    assert all(reason in note for reason, note in zip(reasons, column(project, "trial.note"), strict=False))
    assert stderr.index("sh trial.sh 1") < stderr.index("out of memory") < stderr.index("trial 2")


def test_a_file_counts_only_if_this_attempt_wrote_it(project):
    project.write("metrics.json", '{"loss": 0}\n')
    project.write(
        "trial.sh",
        """
        case $1 in
            2|3) echo '{"loss": 2}' > metrics.json;;
            4) echo '{"other": 4}' >> metrics.json;;
            5) echo '{"loss": 5}' >> metrics.json;;
        esac
        """,
    )
    configure(project, "sh trial.sh {trial.id}", trials=5, metrics={"loss": {"file": "metrics.json", "take": "min"}})
    project.call("run")
    assert [row["metrics"].get("loss") for row in project.json("trials")] == [None, 2, 2, None, 5]
    assert "not written" in project.rows()[0]["trial.note"]


def test_repeats_share_a_setup_and_have_their_own_seeds(project):
    configure(
        project,
        "kill -0 $(cat server) && echo {trial.seed} >> seeds && echo loss: $(wc -l < seeds)",
        setup="sleep 600 & echo $! >> server; echo 12kB > size; sleep 1",
        teardown="kill -0 $(cat server) && echo alive >> teardowns",
        metrics={"size": {"file": "size"}},
        repeats=3,
    )
    project.call("run")
    [row] = project.rows()
    assert (float(row["loss"]), float(row["size"])) == (2, 12000)
    assert float(row["loss.sem"]) == pytest.approx(3**-0.5)
    assert lines(project, "seeds")[0] == row["trial.seed"]
    assert len(set(lines(project, "seeds"))) == 3
    assert lines(project, "teardowns") == ["alive"]
    assert not living(lines(project, "server"))


def test_seconds_are_those_of_one_run_of_the_command(project):
    configure(project, "sleep 0.2", minimize="trial.seconds", repeats=2)
    [best] = project.json("run")
    assert best["metrics"]["trial.seconds"] >= 0.2
    assert project.rows()[0]["trial.seconds.sem"]


def test_teardown_follows_every_ending_and_cannot_spoil_a_result(project):
    configure(
        project,
        "case {trial.id} in 2) exit 1;; 3) sleep 600;; esac; echo loss: 1",
        setup="test {trial.id} != 1",
        teardown="echo {trial.id} >> teardowns; test {trial.id} != 4",
        trials=4,
        trial_timeout=2,
    )
    assert "teardown of trial 4 failed" in project.call("run").stderr
    assert statuses(project) == ["failed", "failed", "timeout", "ok"]
    assert project.rows()[0]["trial.note"] == "setup: exit code 1"
    assert lines(project, "teardowns") == ["1", "2", "3", "4"]


def test_retries_keep_the_earlier_logs(project):
    configure(project, "echo >> tries; echo loss: $(wc -l < tries); test $(wc -l < tries) -eq 3", retries=2, trials=2)
    project.call("run")
    assert statuses(project) == ["ok", "failed"]
    assert len(lines(project, "tries")) == 6
    assert lines(project, "search.bayesopt/trials/1/stdout.1.log") == ["loss: 1"]


def test_a_timeout_ends_a_trial_that_ignores_sigterm_and_changes_its_group(project):
    child = "import os, time; os.setpgid(0, 0); print(os.getpid(), file=open('pids', 'a'), flush=True); time.sleep(600)"
    configure(project, f"trap '' TERM; echo $$ >> pids; echo loss: 1; python -c \"{child}\"; true", trial_timeout=1)
    project.call("run", code=1)
    assert statuses(project) == ["timeout"]
    assert not living(lines(project, "pids")[: None if sys.platform == "linux" else 1])


def test_a_child_that_holds_the_output_is_ended_not_awaited(project):
    configure(project, "sleep 600 & echo $! > pids; echo loss: 1")
    project.call("run")
    assert statuses(project) == ["ok"]
    assert not living(lines(project, "pids"))


def test_a_script_may_delete_its_folder(project):
    configure(project, "rm -r {trial.dir}; echo loss: 1", repeats=2, teardown="true")
    project.call("run")
    assert statuses(project) == ["ok"]


def test_memory_does_not_grow_with_output(project):
    def peak_memory(megabytes):
        configure(project, f"echo loss: 1; head -c {megabytes}000000 /dev/zero", dir=f"out{megabytes}")
        _, status, usage = os.wait4(project.start("run").pid, 0)
        assert status == 0
        (project.folder / f"out{megabytes}/trials/1/stdout.log").unlink()
        return usage.ru_maxrss

    assert peak_memory(100) < 1.3 * peak_memory(1)


def test_verbose_shows_the_output(project):
    configure(project, "echo loss: 1; printf 'no newline' >&2", setup="echo preparing")
    stderr = project.call("run", "--verbose").stderr
    assert all(text in stderr for text in ("preparing", "loss: 1", "no newline"))


def test_a_folder_that_cannot_be_made_stops_the_run_and_fails_no_trial(project):
    configure(project, "echo loss: 1", trials=3)
    project.write("search.bayesopt/trials/2", "a file in the way")
    assert "Trial 2 cannot run" in project.call("run", code=1).stderr
    assert statuses(project) == ["ok", "interrupted"]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere only the process group is in reach")
def test_what_moved_to_a_process_group_of_its_own_is_ended_too(project, program):
    server = f"{program('timeout')} 600 sh -c 'echo $$ > pids; exec sleep 600' &"
    configure(project, "echo loss: 1", setup=f"{server} until test -s pids; do sleep 0.02; done")
    project.call("run")
    assert not living(lines(project, "pids"))


def test_each_quick_trial_finds_the_last_result_and_its_own_row_on_disk(project):
    configure(project, "cut -d, -f2 search.bayesopt/ledger.csv | xargs >> seen; echo loss: 1", trials=20)
    assert "while it ran" not in project.call("run").stderr
    assert lines(project, "seen") == [f"trial.status {'ok ' * done}running" for done in range(20)]
