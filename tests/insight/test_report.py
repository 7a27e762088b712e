import json
import shutil
import signal
import time
from collections import Counter
from pathlib import Path

import pytest
from insight.browser import Browser
from insight.histories import bowl, table
from searching import UNIT, box

from bayesopt_cli.core.trial import Status, Trial
from bayesopt_cli.show.report.schedule import schedule

HOSTILE = ["<b>b</b>&amp;", "</script><img src=x onerror=alert(1)>", "<a href=//x>a", "%{x}$x$<!--"]
TRAIN = """
import json, math, sys
p = json.loads(sys.argv[1])
if p["size"] == "1GB" and p["lr"] > 0.01:
    sys.exit(1)
print("<i>loss</i>:", 1 + (math.log10(p["lr"]) + 3) ** 2 + len(p["kind"]) / 20 + p.get("extra", 0))
"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(
        shutil.which("chromium") or pytest.skip("chromium is not installed"), tmp_path_factory.mktemp("profile")
    )
    yield browser
    browser.close()


def report(project, *arguments):
    return Path(project.call("report", *arguments).stdout.removesuffix("\n"))


def plots(browser):
    """How many there are of each kind. Each has drawn something, and nothing has gone wrong."""
    assert all(browser.each(".plot", "!!e.querySelector('.main-svg .point, .main-svg .js-line, .main-svg image')"))
    assert browser.problems() == []
    return Counter(browser.each(".plot", "e.classList[1]"))


def sorted_by(browser, header):
    column = browser.each("#trials th").index(header) + 1
    browser.each(f"#trials th:nth-child({column}) button", "e.click()")
    return browser.each(f"#trials td:nth-child({column})")


def test_a_real_search_with_hostile_text(project, browser):
    project.write("train.py", TRAIN)
    parameters = {
        "lr": {"min": 1e-5, "max": 0.1, "log": True, "default": 0.05},
        "kind": {"values": HOSTILE, "default": HOSTILE[0]},
        "size": {"values": ["128MB", "512MB", "1GB"], "default": "128MB"},
        "extra": UNIT | {"when": {"kind": HOSTILE[:2]}, "default": 0.5},
    }
    env = {"TOKEN": "s3cret", "RATE": "{lr}"}
    command = ["python", "-S", "train.py", "{trial.json}"]
    project.config(
        command=command, minimize="<i>loss</i>", parameters=parameters, env=env, method="random", trials=18, workers=2
    )
    [best] = project.json("run")
    project.write("search.yaml", json.dumps(json.loads((project.folder / "search.yaml").read_text()) | {"trials": 20}))
    project.call("ask", "--count", 2)
    project.call("tell", 19, "--failed", HOSTILE[1])
    path = report(project)

    browser.open(path)

    assert path == project.ledger.with_name("report.html")
    once = ("by-trial", "by-time", "surface", "accuracy", "parallel", "timeline")
    assert plots(browser) == dict.fromkeys(once, 1) | {"slice": 4}
    assert browser.each(".slice", "e._fullLayout.xaxis.type").count("log") == 1
    assert "failed" in browser.each(".by-trial .legendtext")
    [top] = browser.each(".answer")
    assert f"trial {best['id']}" in top
    assert "better than the defaults" in top
    assert "export RATE=" in top
    assert "s3cret" not in path.read_text(encoding="utf-8")

    assert browser.each("img, a, svg tspan[style*=font], .plot b") == []
    assert "<i>loss</i>" in browser.each(".by-trial .ytitle")
    assert {HOSTILE[0], HOSTILE[2], HOSTILE[3]} <= set(browser.each(".slice .xtick text"))
    assert HOSTILE[1] in browser.each("#trials td:last-child")
    browser.evaluate("Plotly.Fx.hover(document.querySelector('.by-trial'), [{curveNumber: 0, pointNumber: 0}])")
    assert "<i>loss</i>" in browser.each(".by-trial .hovertext")[0]

    rising = sorted_by(browser, "<i>loss</i>")
    results = [cell for cell in rising if cell]
    assert rising == sorted(results, key=float) + [""] * (20 - len(results))
    assert sorted_by(browser, "<i>loss</i>")[: len(results)] == results[::-1]
    assert list(dict.fromkeys(sorted_by(browser, "size"))) == ["128MB", "512MB", "1GB"]


def test_two_objectives_on_a_phone(project, load, browser):
    load(
        box(2),
        [row | {"z": row["x0"]} for row in table(bowl, 15, 2)],
        minimize="y",
        maximize="z",
        constraints=["x0 + x1 <= 1.7"],
    )
    browser.open(report(project, "--to", "out/for mail.html"), width=375)
    assert plots(browser) == {"pareto": 1, "by-trial": 2, "surface": 2, "accuracy": 2, "slice": 4, "parallel": 1}
    assert len(browser.each("#trials .best")) == len(project.json("best"))
    assert browser.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.parametrize(
    ("values", "drawn", "text"),
    [([], {}, "No trials yet"), ([2.5], {"by-trial": 1}, "Too few trials"), (["nan"] * 3, {"by-trial": 1}, "3 failed")],
    ids=["none", "one", "only failures"],
)
def test_a_search_that_has_hardly_begun(project, load, browser, values, drawn, text):
    load(box(1), [{"x0": place / 4, "y": value} for place, value in enumerate(values)])
    browser.open(report(project))
    assert plots(browser) == drawn
    assert text in browser.each(".top")[0]


def test_watch_follows_the_ledger_and_outlasts_a_broken_one(project, load):
    def wait_for(text):
        deadline = time.monotonic() + 150
        while not (path.exists() and text in path.read_text(encoding="utf-8")):
            assert time.monotonic() < deadline
            assert watcher.poll() is None
            time.sleep(0.2)

    load(box(1), [{"x0": 0.1, "y": 5.5}])
    path, watcher = project.ledger.with_name("report.html"), project.start("report", "--watch")
    wait_for("<body data-live>")
    whole = project.ledger.read_text()
    project.ledger.write_text(whole.replace("5.5", "oops"))
    assert any("stays as it is" in line for line in watcher.stderr)
    project.ledger.write_text(whole)
    project.call("add", "x0=0.7", "y=4.321")
    wait_for("<b>4.321</b>")

    watcher.send_signal(signal.SIGINT)
    assert watcher.wait(150) == 130
    assert "<body data-live>" not in path.read_text(encoding="utf-8")


def test_open_hands_the_file_to_the_browser(project):
    project.config(minimize="y", parameters=box(1))
    script = project.write("browser", '#!/bin/sh\necho "$1" > opened')
    script.chmod(0o755)
    project.call("report", "--open", env={"BROWSER": str(script)})
    assert (project.folder / "opened").read_text() == project.ledger.with_name("report.html").as_uri() + "\n"


def test_it_overwrites_nothing_but_html(project):
    config = project.config(minimize="y", parameters=box(1)).read_text()
    assert "not an HTML file" in project.call("report", "--to", "search.yaml", code=2).stderr
    assert (project.folder / "search.yaml").read_text() == config


def test_workers_are_told_apart_and_pauses_are_cut_out():
    starts = [("10:00:00", 0.4), ("10:00:00", 0.4), ("10:00:01", 10), ("10:00:03", 5), ("18:00:00", 2), ("never", 1)]
    trials = [Trial(1, Status.OK, {}, seconds=seconds, started=f"2027-01-02T{at}Z") for at, seconds in starts]
    spans = schedule(trials)
    assert [span.lane for span in spans] == [0, 0, 0, 1, 0]
    assert [span.end for span in spans] == pytest.approx([0.4, 0.8, 11, 8, 13], abs=1e-3)
