from bayesopt_cli import Search

UNIT = {"min": 0.0, "max": 1.0}


def prepare(project, formula, top=27, **keys):
    epochs = {"type": "int", "min": 1, "max": top, "fidelity": True}
    project.write("train.awk", f'BEGIN {{ print "y:", {formula} }}')
    command = keys.pop("before", "") + "awk -v a={a} -v b={b} -v e={epochs} -f train.awk"
    project.config(parameters={"a": UNIT, "b": UNIT, "epochs": epochs}, command=command, minimize="y", **keys)


def epochs_of(trials):
    return [trial["parameters"]["epochs"] for trial in trials]


def explained(project):
    return " ".join(project.call("explain").stdout.split())


def test_raising_the_top_keeps_the_screens_and_promotes_the_former_best(project):
    formula = "(a - 0.8 + 0.5 / e) ^ 2 + (b - 0.3) ^ 2 + 1 / e"
    prepare(project, formula, trials=6)
    project.call("run")
    best, count = project.json("best")[0], len(project.json("trials"))
    prepare(project, formula, top=54, trials=6)
    project.call("run")
    later = project.json("trials")[count:]
    assert set(epochs_of(later)) <= {3, 54}
    assert "initial" not in {row["trial.origin"] for row in project.rows()[count:]}
    assert later[epochs_of(later).index(54)]["parameters"] == best["parameters"] | {"epochs": 54}


def test_a_promotion_that_gets_much_worse_ends_the_screening(project):
    prepare(project, "(a - 0.2) ^ 2 + (b - 0.5) ^ 2 + (e > 3) * 5 * (1 - a)", trials=20)
    project.call("run")
    epochs = epochs_of(project.json("trials"))
    assert set(epochs[epochs.index(27) :]) == {27}
    assert "got much worse in full" in explained(project)


def test_an_objective_that_grows_with_the_level_is_still_screened():
    parameters = dict.fromkeys("abcde", UNIT) | {"size": {"values": [1, 9], "fidelity": True}}
    search = Search({"minimize": "y", "trials": 12, "parameters": parameters})
    search.optimize(lambda size, **x: size * (1 + sum((value - 0.8) ** 2 for value in x.values())))
    sizes = [row["size"] for row in search.trials()]
    assert 1 in sizes[sizes.index(9) :]


def test_short_screens_are_soon_priced_by_a_whole_trial():
    parameters = dict.fromkeys("abcd", UNIT) | {"size": {"values": [1, 9], "fidelity": True}}
    search = Search({"minimize": "y", "trials": 12, "parameters": parameters})
    for trial in search:
        search.tell(trial, {"y": trial.parameters["a"], "trial.seconds": 20 + trial.parameters["size"]})
    assert [row["size"] for row in search.trials()] == [1] * 9 + [9] * 5


def test_time_that_ends_in_the_first_screen_still_gives_a_whole_result(project):
    prepare(project, "a + b", before="test {epochs} = 27 || sleep 2; ", trials=1000, max_time=2)
    project.call("run")
    assert epochs_of(project.json("trials")) == [3, 27]


def test_one_pair_is_no_evidence(project):
    prepare(project, "a + b", trials=10)
    rows = [f"{a},0.5,{epochs},{a + 1 / epochs}" for a in (0.1, 0.6) for epochs in (3, 27)]
    project.write("results.csv", "\n".join(["a,b,epochs,y", *rows, ""]))
    project.call("add", "--file", project.folder / "results.csv")
    assert "Too few settings" in (text := explained(project)) and "relies on" not in text
