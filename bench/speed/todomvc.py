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
    one, twenty = Figure("One TodoMVC test", "ms"), Figure("Twenty tests", "ms")
    failing = Figure("The same test when it fails", "ms")
    flow = (HERE / "todo.md").read_text()
    with todomvc(rig) as url:
        # Apart, so that no program's one test always follows the heavy load of twenty.
        for number in range(1, rig.rounds + 1):
            print(f"One test, round {number} of {rig.rounds}", file=sys.stderr)
            one.add(ELENCHOS, elenchos(rig, url, flow))
            one.add(PLAYWRIGHT, playwright(rig, url, "todo"))
            one.add(AGENT_BROWSER, agent_browser(rig, url))
            failing.add(ELENCHOS, elenchos(rig, url, flow.replace("3 items", "4 items"), code=1))
            failing.add(PLAYWRIGHT, playwright(rig, url, "todo", items_left=4))
        for number in range(1, rig.rounds + 1):
            print(f"Twenty tests, round {number} of {rig.rounds}", file=sys.stderr)
            twenty.add(ELENCHOS, elenchos(rig, url, flow, tests=20))
            twenty.add(PLAYWRIGHT, playwright(rig, url, "todo", tests=20))
    one.budget = one.median_of(PLAYWRIGHT) / 4
    twenty.budget = twenty.median_of(PLAYWRIGHT) / 1.6
    failing.budget = failing.median_of(PLAYWRIGHT) / 5
    return [one, twenty, failing]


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


def elenchos(rig: Rig, url: str, flow: str, tests: int = 1, code: int = 0) -> float:
    place = rig.new_place()
    place.environment["ELENCHOS_BROWSER"] = rig.browser
    for number in range(tests):
        place.write(f"flow{number}_test.md", flow)
    return place.time(rig.elenchos, "test", "--url", url, code=code)


def playwright(rig: Rig, url: str, spec: str, tests: int = 1, items_left: int = len(ITEMS)) -> float:
    place = rig.new_place()
    place.environment.update(
        BENCH_URL=url, BENCH_TESTS=str(tests), BENCH_BROWSER=rig.browser, BENCH_ITEMS_LEFT=str(items_left)
    )
    # Its cache of compiled tests stays warm, as it would for a user.
    place.environment["PWTEST_CACHE_DIR"] = str(rig.scratch / "playwright-cache")
    program = str(ROOT / "node_modules/.bin/playwright")
    flags = ["--config", str(HERE), "--output", str(place.folder / "results")]
    return place.time(program, "test", f"{spec}.spec", *flags, code=int(items_left != len(ITEMS)))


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
