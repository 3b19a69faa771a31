"""`elenchos check`: how fast it explores, what it catches in real applications, and its false alarms."""

import json
import string
import subprocess
import sys
from typing import Any

from bench.check.applications import APPLICATIONS, Edit, commit
from bench.report import ELENCHOS, Figure
from bench.rig import BenchError, Place, Rig, version

PAGES = 20
SPEED = f"Exploring {PAGES} pages, with and without a change"


def run(rig: Rig) -> list[Figure]:
    figures = [speed(rig)] if rig.only.lower() in SPEED.lower() else []
    missed, alarms = Figure("Regressions that it missed", "", 2), Figure("Harmless changes with a finding", "", 0)
    wrong: dict[bool, list[bool]] = {True: [], False: []}
    for make, all_edits in APPLICATIONS:
        edits = [edit for edit in all_edits if rig.only.lower() in edit.name.lower()]
        if edits:
            place = make(rig)
            for edit in edits:
                wrong[edit.is_harmless].append(not is_judged_right(rig, place, edit))
    for figure, results in ((missed, wrong[False]), (alarms, wrong[True])):
        if results:
            figure.name += f", of {len(results)}"
            figure.add(ELENCHOS, sum(results))
            figures.append(figure)
    return figures


def describe_peer(rig: Rig) -> str:
    return f"{version(rig.browser)}; there is no peer that needs no test"


def check(rig: Rig, place: Place) -> Any:
    command = [rig.elenchos, "check", "--json"]
    done = subprocess.run(command, cwd=place.folder, env=place.environment, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise BenchError(f"`elenchos check` exited with {done.returncode}: {done.stdout[-800:]}")
    return json.loads(done.stdout)


def is_judged_right(rig: Rig, place: Place, edit: Edit) -> bool:
    """A regression has to be `broke`, and a harmless change has to give no finding at all."""
    edit.apply(place)
    result = check(rig, place)
    place.run("git", "checkout", "--quiet", ".")
    findings = result["findings"]
    is_right = not findings if edit.is_harmless else any(it["severity"] == "broke" for it in findings)
    print(f"{'right' if is_right else 'WRONG'}  {edit.name} ({result['coverage']['durationMs']} ms)", file=sys.stderr)
    for finding in findings[:3]:
        print(f"       {finding['severity']} {finding['url']}: {finding['message'].splitlines()[0]}", file=sys.stderr)
    return is_right


def speed(rig: Rig) -> Figure:
    figure, place = Figure(SPEED, "ms", 15_000), rig.new_project()
    names = ["index", *(letter * 4 for letter in string.ascii_lowercase[: PAGES - 1])]
    links = " ".join(f'<a href="/{name}.html">{name}</a>' for name in names[1:])
    body = "<p>Some text</p>" * 20 + "<button onclick=\"this.after('More')\">More</button>"
    for name in names:
        place.write(f"{name}.html", f"<!doctype html><nav>{links}</nav><main><h1>{name}</h1>{body}</main>")
    commit(place)
    place.write("notes.txt", "A change that no page shows")
    for _ in range(rig.rounds):
        coverage = check(rig, place)["coverage"]
        if coverage["pages"] != PAGES or coverage["left"]:
            raise BenchError(f"not every page was explored: {coverage}")
        figure.add(ELENCHOS, coverage["durationMs"])
    return figure
