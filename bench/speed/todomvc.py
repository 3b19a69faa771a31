"""One flow on TodoMVC, whole process: open, add three, tick one, filter, clear, with three checks."""

import json
import platform
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.report import ELENCHOS, Figure
from bench.rig import PEERS, ROOT, BenchError, Rig

HERE = Path(__file__).parent
PLAYWRIGHT = "Playwright Test"
AGENT_BROWSER = "agent-browser"
ITEMS = ("Tea", "Milk", "Bread")


def run(rig: Rig) -> list[Figure]:
    one = Figure("One TodoMVC test", "ms")
    twenty = {jobs: Figure(f"Twenty tests, `--jobs {jobs}`", "ms") for jobs in (1, 2, 4)}
    with todomvc(rig) as url:
        # Apart, so that no program's one test always follows the heavy load of twenty.
        for number in range(1, rig.rounds + 1):
            print(f"One test, round {number} of {rig.rounds}", file=sys.stderr)
            one.add(ELENCHOS, elenchos(rig, url, tests=1, jobs=1))
            one.add(PLAYWRIGHT, playwright(rig, url, tests=1))
            one.add(AGENT_BROWSER, agent_browser(rig, url))
        for number in range(1, rig.rounds + 1):
            print(f"Twenty tests, round {number} of {rig.rounds}", file=sys.stderr)
            twenty[2].add(PLAYWRIGHT, playwright(rig, url, tests=20))
            for jobs, figure in twenty.items():
                figure.add(ELENCHOS, elenchos(rig, url, tests=20, jobs=jobs))
    one.budget = min(one.median_of(PLAYWRIGHT) / 4, one.median_of(AGENT_BROWSER))
    twenty[2].budget = twenty[2].median_of(PLAYWRIGHT) / 1.6
    return [one, *twenty.values()]


@contextmanager
def todomvc(rig: Rig) -> Iterator[str]:
    """One server for all, which is running already. Yields the page's address."""
    command = [rig.elenchos, "serve", str(ROOT / "node_modules/todomvc"), "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            lines = iter(server.stdout or ())
            address = next(line for line in lines if "http://" in line).split('"')[3]
            yield f"{address.rstrip('/')}/examples/vanillajs/"
        finally:
            server.terminate()


def elenchos(rig: Rig, url: str, tests: int, jobs: int) -> float:
    place = rig.new_place()
    place.environment["ELENCHOS_BROWSER"] = rig.browser
    for number in range(tests):
        place.write(f"todo{number}_test.md", (HERE / "todo.md").read_text())
    return place.time(rig.elenchos, "test", "--url", url, "--jobs", str(jobs))


def playwright(rig: Rig, url: str, tests: int) -> float:
    place = rig.new_place()
    place.environment.update(BENCH_URL=url, BENCH_TESTS=str(tests), BENCH_BROWSER=rig.browser)
    # Its cache of compiled tests stays warm, as it would for a user.
    place.environment["PWTEST_CACHE_DIR"] = str(rig.scratch / "playwright-cache")
    program = str(ROOT / "node_modules/.bin/playwright")
    return place.time(program, "test", "--config", str(HERE), "--output", str(place.folder / "results"))


def agent_browser(rig: Rig, url: str) -> float:
    place = rig.new_place()
    place.environment.update(AGENT_BROWSER_EXECUTABLE_PATH=rig.browser)
    adding = [command for item in ITEMS for command in (["fill", "#new-todo", item], ["press", "Enter"])]
    commands = [
        ["open", url],
        *adding,
        ["wait", "--text", "3 items left"],
        ["check", "#todo-list li:nth-child(2) .toggle"],
        ["click", 'a[href="#/active"]'],
        ["wait", "--fn", "document.querySelectorAll('#todo-list li').length === 2"],
        ["click", "#clear-completed"],
        ["wait", "--fn", "!document.querySelector('#clear-completed').checkVisibility()"],
        ["close"],
    ]
    return place.time(agent_browser_program(), "batch", "--bail", "--json", stdin=json.dumps(commands))


def agent_browser_program() -> str:
    """The native program itself, without the Node.js script that would start it."""
    program = next((PEERS.parent / "agent-browser/bin").glob(native_name()), None)
    if program is None:
        raise BenchError("agent-browser has no program for this machine")
    return str(program)


def native_name() -> str:
    processor = "arm64" if platform.machine() in ("arm64", "aarch64") else "x64"
    return f"agent-browser-{sys.platform}-{processor}"
