"""What Elenchos costs in an agent's inner loop."""

from bench.report import Figure
from bench.rig import ROOT, Rig, version
from bench.speed import builds, gates, large_repository, table, todomvc, warm_call, watch


def run(rig: Rig) -> list[Figure]:
    parts = {
        "todomvc": todomvc.run,
        "table": table.run,
        "builds": builds.run,
        "try": warm_call.run,
        "watch": watch.run,
        "run": large_repository.run,
        "gates": gates.run,
    }
    return [figure for name, part in parts.items() if rig.only in name for figure in part(rig)]


def describe_peers(rig: Rig) -> str:
    playwright = version(str(ROOT / "node_modules/.bin/playwright"))
    return f"{rig.describe_browser_peers()}, Playwright Test {playwright}, {version('git')}"
