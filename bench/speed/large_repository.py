"""What `run` adds to the agent, the application and the browser, in a repository of 20,000 files."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from bench.report import ELENCHOS, Figure
from bench.rig import BenchError, Place, Rig

FILES = 20_000
GIT = "`git worktree add`"
TEST = '## Open (AC-1)\nVerify "Open today" is visible.\n'
TASK = {
    "id": "open",
    "title": "Open the shop",
    "acceptanceCriteria": [{"id": "AC-1", "description": "It is open"}],
    "verification": {"testFile": "shop_test.md"},
}


def run(rig: Rig) -> list[Figure]:
    first = Figure(f"What `run` adds on {FILES:,} files, the first time", "ms")
    later = Figure(f"What `run` adds on {FILES:,} files, later", "ms")
    memory = Figure(f"Memory in a run on {FILES:,} files", "MB", 40)
    small_memory = Figure("Memory in a run on a few files", "MB", 40)
    large, small, done = repository(rig, FILES), repository(rig, 0), repository(rig, 0)
    done.write("index.html", "<h1>Open today</h1>")
    task = (rig.elenchos, "run", "task.json")
    for number in range(1, rig.rounds + 1):
        print(f"run, round {number} of {rig.rounds}", file=sys.stderr)
        own_work = done.time(rig.elenchos, "test")
        large.run(rig.elenchos, "clean", "--all")
        first.add(ELENCHOS, time_on_a_quiet_disk(large, *task) - own_work)
        later.add(ELENCHOS, time_on_a_quiet_disk(large, *task) - own_work)
        checkout = time_on_a_quiet_disk(large, "git", "worktree", "add", "--detach", "../plain")
        shutil.rmtree(large.folder.parent / "plain")
        large.run("git", "worktree", "prune")
        first.add(GIT, checkout)
        later.add(GIT, checkout)
        if sys.platform == "linux":
            memory.add(ELENCHOS, peak_megabytes(large, *task))
            small_memory.add(ELENCHOS, peak_megabytes(small, *task))
    first.budget = later.budget = 2 * first.median_of(GIT)
    return [figure for figure in (first, later, small_memory, memory) if figure.samples]


def repository(rig: Rig, files: int) -> Place:
    """Its files have about 2 KB of text each, twenty to a folder."""
    place, chance = rig.new_project(), random.Random(1)
    for number in range(files):
        lines = (f"export const value{line} = compute({chance.getrandbits(48)});\n" for line in range(45))
        place.write(f"src/part{number // 400}/unit{number // 20}/file{number}.js", "".join(lines))
    place.write("index.html", "<h1>Closed</h1>")
    place.write("shop_test.md", TEST)
    place.write("task.json", json.dumps(TASK))
    git = ("git", "-c", "user.name=Bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0")
    for words in (["init"], ["add", "."], ["commit", "--message", "Start"], ["gc"]):
        place.run(*git, *words)
    # Git hashes a file again for as long as its index is no younger than the file.
    time.sleep(1)
    place.run("git", "status")
    return place


def time_on_a_quiet_disk(place: Place, *command: str) -> float:
    os.sync()
    return place.time(*command)


def peak_megabytes(place: Place, *command: str) -> float:
    """Of the process itself. The figure that `wait` gives would count the browser and git too."""
    quiet = subprocess.DEVNULL
    kilobytes = 0
    with subprocess.Popen(command, cwd=place.folder, env=place.environment, stdout=quiet, stderr=quiet) as process:
        while process.poll() is None:
            peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            kilobytes = int(peak[1]) if peak else kilobytes
            time.sleep(0.002)
    if process.returncode != 0:
        raise BenchError(f"`elenchos run` exited with {process.returncode}")
    return kilobytes * 1024 / 10**6
