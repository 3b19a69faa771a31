"""A first and a second attempt of one run, on Next.js and on Vite. A third, which breaks the page again, must fail."""

import json
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

from bench.report import ELENCHOS, Figure
from bench.rig import ROOT, BenchError, Place, Rig

PACKAGES = ROOT / "target/builds/node_modules"
FIRST = "The first attempt"
COMPONENT = """"use client";
import { Button, Typography } from "@mui/material";
export default function Shop() {
  return <main><Typography variant="h1">Closed</Typography><Button>Buy</Button></main>;
}
"""
TASK = {
    "id": "open",
    "title": "Open the shop",
    "acceptanceCriteria": [{"id": "AC-1", "description": "It is open"}],
    "verification": {"testFile": "shop_test.md"},
}
# Its first try is wrong.
AGENT = """grep -q Shut app/page.jsx && word=Open || word=Shut
sed -i.bak -E s/'Closed|Shut'/$word/ app/page.jsx; rm app/*.bak"""
PROJECTS = {
    "Next.js": (
        "node_modules/next/dist/bin/next dev --hostname 127.0.0.1",
        {"app/layout.jsx": "export default ({ children }) => <html lang='en'><body>{children}</body></html>;"},
    ),
    "Vite": (
        "node_modules/vite/bin/vite.js --host 127.0.0.1 --strictPort",
        {
            "index.html": "<!doctype html><div id=root></div><script type=module src=/main.jsx></script>",
            "vite.config.mjs": "export default { esbuild: { jsx: 'automatic' } };",
            "main.jsx": "import { createRoot } from 'react-dom/client'; import Shop from './app/page.jsx';\n"
            "createRoot(document.getElementById('root')).render(<Shop />);",
        },
    ),
}


def run(rig: Rig) -> list[Figure]:
    return [measure(rig, name, *project) for name, project in PROJECTS.items()]


def measure(rig: Rig, name: str, start: str, files: dict[str, str]) -> Figure:
    figure, place = Figure(f"A second attempt on {name}", "ms"), project(rig, start, files)
    for number in range(1, rig.rounds + 1):
        print(f"{name}, round {number} of {rig.rounds}", file=sys.stderr)
        place.run(rig.elenchos, "clean", "--all")
        record = json.loads(place.run(rig.elenchos, "run", "task.json", "--json"))
        first, second = attempt_times(place.folder / ".elenchos/runs" / record["id"])
        figure.add(FIRST, first)
        figure.add(ELENCHOS, second)
    # The cache is now of the page that passed, and the checkout has the broken one.
    place.run(rig.elenchos, "verify", "task.json", code=1)
    figure.budget = figure.median_of(FIRST) / 2
    return figure


def project(rig: Rig, start: str, files: dict[str, str]) -> Place:
    place = rig.new_place()
    place.environment.update(ELENCHOS_BROWSER=rig.browser, NEXT_TELEMETRY_DISABLED="1")
    settings = {
        "application": {"start": f"node {start} --port {{{{port}}}}", "url": "http://127.0.0.1:{{port}}"},
        "agent": {"command": "sh", "args": ["-c", AGENT]},
        "verification": {"explore": False},
    }
    common = {
        "app/page.jsx": COMPONENT,
        "package.json": "{}",
        ".gitignore": "node_modules\n.next\nnext-env.d.ts\n",
        "shop_test.md": '## Open (AC-1)\nVerify "Open" is visible.\n',
        "task.json": json.dumps(TASK),
        "elenchos.json": json.dumps(settings),
    }
    for path, text in (common | files).items():
        place.write(path, text)
    shutil.copytree(PACKAGES, place.folder / "node_modules", symlinks=True)
    git = ("git", "-c", "user.name=Bench", "-c", "user.email=bench@localhost")
    for words in (["init"], ["add", "."], ["commit", "--message", "Start"]):
        subprocess.run([*git, *words], cwd=place.folder, check=True, capture_output=True)
    return place


def attempt_times(run_folder: Path) -> list[float]:
    """From the start of each attempt to the end of its test."""
    entries = [json.loads(line)["entry"] for line in (run_folder / "journal.ndjson").read_text().splitlines()]

    def times_of(kind: str) -> list[datetime]:
        return [datetime.fromisoformat(it["at"]) for it in entries if kind in json.dumps(it["event"])[:60]]

    spans = list(zip(times_of("attempt_started"), times_of("test_ended"), strict=True))
    if not spans:
        raise BenchError("the journal names no attempt")
    return [(end - start).total_seconds() * 1000 for start, end in spans]
