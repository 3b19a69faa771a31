"""Runs one benchmark. To add one, write a module with a `run` function and list it in BENCHMARKS."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import check, cover, logic, mcp, scale, speed
from bench.report import Figure, table
from bench.rig import BenchError, Rig

# What measures, and what names the peers.
BENCHMARKS: dict[str, tuple[Callable[[Rig], list[Figure]], Callable[[Rig], str]]] = {
    "check": (check.run, check.describe_peer),
    "cover": (cover.run, cover.describe_peer),
    "logic": (logic.run, logic.describe_peer),
    "mcp": (mcp.run, Rig.describe_browser_peers),
    "scale": (scale.run, scale.describe_peer),
    "speed": (speed.run, speed.describe_peers),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description="Measures Elenchos beside its peers.")
    parser.add_argument("name", choices=BENCHMARKS, nargs="?", default="speed", help="(default: speed)")
    parser.add_argument("--rounds", type=int, default=7, help="how often each program is started (default: 7)")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the workloads with this in their name")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if arguments.only and arguments.name in ("cover", "mcp"):
        parser.error(f"the {arguments.name} benchmark has only one workload")

    run, describe_peers = BENCHMARKS[arguments.name]
    load_before = os.getloadavg()[0]
    try:
        with tempfile.TemporaryDirectory(prefix="bench-", ignore_cleanup_errors=True) as scratch:
            rig = Rig.find(Path(scratch), arguments.rounds, arguments.only)
            figures = run(rig)
            if not figures:
                raise BenchError("--only matches no workload; docs/performance.md lists them")
    except BenchError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(f"{table(figures)}\n\n{rig.describe()}\n{describe_peers(rig)}")
    print(f"Load average: {load_before:.1f} before, {os.getloadavg()[0]:.1f} after")
    missed = [figure.name for figure in figures if figure.misses_budget()]
    if missed:
        print(f"Over budget: {'; '.join(missed)}", file=sys.stderr)
    return 1 if missed else 0


sys.exit(main())
