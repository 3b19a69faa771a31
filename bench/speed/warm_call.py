"""One command in a session that is open already, whole process: a click on a button that counts."""

import sys

from bench.report import ELENCHOS, Figure
from bench.rig import BenchError, Rig
from bench.speed.todomvc import AGENT_BROWSER, agent_browser_program

PAGE = """<!doctype html><title>Counter</title><p id="count">Clicked 0</p>
<button onclick="count.textContent = 'Clicked ' + ++clicks">Add</button><script>clicks = 0</script>"""


def run(rig: Rig) -> list[Figure]:
    print("try", file=sys.stderr)
    figure, peer = Figure("A click, in an open session", "ms", 100), agent_browser_program()
    place = rig.new_project()
    place.environment["AGENT_BROWSER_EXECUTABLE_PATH"] = rig.browser
    place.write("index.html", PAGE)
    try:
        url = place.run(rig.elenchos, "try", "--look").split()[1]
        place.run(peer, "open", url)
        for _ in range(rig.rounds):
            figure.add(ELENCHOS, place.time(rig.elenchos, "try", 'Click "Add"'))
            figure.add(AGENT_BROWSER, place.time(peer, "click", "button"))
        views = [place.run(rig.elenchos, "try", "--look"), place.run(peer, "get", "text", "#count")]
        if not all(f"Clicked {rig.rounds}" in view for view in views):
            raise BenchError(f"not every click arrived: {views}")
    finally:
        place.run(rig.elenchos, "try", "--end")
        place.run(peer, "close")
    return [figure]
