def test_a_search_that_has_only_screened_says_what_it_lacks(project):
    epochs = {"type": "int", "min": 3, "max": 81, "fidelity": True}
    project.config(parameters={"x": {"min": 0.0, "max": 1.0}, "epochs": epochs}, minimize="y", trials=4)
    project.call("add", "x=0.5", "epochs=9", "y=1")
    assert "in the work of 4 whole trials, with screening" in project.call("check").stdout
    assert "No whole result yet." in project.call("status").stdout
    project.call("report", "--to", project.folder / "report.html")
    page = (project.folder / "report.html").read_text(encoding="utf-8")
    assert "No whole trial has" in page and '"screened"' in page
