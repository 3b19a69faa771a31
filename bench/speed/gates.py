"""What the gates add to `verify` on a project with twenty tests, beside running those and its checks by hand."""

import json
import sys

from bench.report import ELENCHOS, Figure
from bench.rig import ROOT, Place, Rig
from bench.speed.todomvc import HERE

BY_HAND = "By hand"
TESTS = 20
UNIT_FILES = 20
PAGE = "examples/vanillajs"
CHECKS = [["node", "--test"], [str(ROOT / "node_modules/.bin/eslint"), "src"]]
TASK = {
    "id": "heading",
    "title": "Show a heading",
    "acceptanceCriteria": [{"id": "AC-1", "description": "It has a heading"}],
    "verification": {"testFile": "heading_test.md"},
}


def run(rig: Rig) -> list[Figure]:
    figure = Figure(f"The gates, with {TESTS} tests and two checks", "ms")
    place = project(rig)
    verify = (rig.elenchos, "verify", "task.json", "--config")
    for number in range(1, rig.rounds + 1):
        print(f"gates, round {number} of {rig.rounds}", file=sys.stderr)
        figure.add(ELENCHOS, place.time(*verify, "with.json") - place.time(*verify, "without.json"))
        tests = place.time(rig.elenchos, "test", "suite", "--config", "with.json")
        figure.add(BY_HAND, tests + sum(place.time(*check) for check in CHECKS))
    figure.budget = figure.median_of(BY_HAND)
    return [figure]


def project(rig: Rig) -> Place:
    place = rig.new_project()
    for number in range(TESTS):
        place.write(f"suite/todo{number}_test.md", (HERE / "todo.md").read_text())
    for number in range(UNIT_FILES):
        place.write(f"src/unit{number}.test.js", f"require('node:test')('adds', () => {number} + 1);\n")
    place.write("eslint.config.js", "module.exports = [{ rules: { 'no-unused-vars': 'error' } }];\n")
    place.write("heading_test.md", '## Heading (AC-1)\nVerify "todos" is visible.\n')
    place.write("task.json", json.dumps(TASK))
    start = [rig.elenchos, "serve", str(ROOT / "node_modules/todomvc"), "--port", "{{port}}"]
    application = {"start": start, "url": f"http://127.0.0.1:{{{{port}}}}/{PAGE}/"}
    for name, gates in (("with", {"checks": CHECKS}), ("without", {"checks": [], "otherTests": []})):
        place.write(f"{name}.json", json.dumps({"repository": ".", "application": application, "verification": gates}))
    git = ("git", "-c", "user.name=Bench", "-c", "user.email=bench@localhost")
    for words in (["init"], ["add", "."], ["commit", "--message", "Start"]):
        place.run(*git, *words)
    return place
