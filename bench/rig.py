"""What every benchmark is handed: the programs, the browser, and places to run them in."""

import json
import os
import platform
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "target/peers/node_modules/.bin"
BROWSERS = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


class BenchError(Exception):
    """A program did not do the work, so its time would mean nothing."""


@dataclass(frozen=True)
class Place:
    """A new working folder, and an environment with an empty home and nothing of the user's but the PATH."""

    folder: Path
    environment: dict[str, str]

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def run(self, *command: str, stdin: str = "", code: int = 0) -> str:
        """Returns what it printed. It has to exit with `code`."""
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, input=stdin, capture_output=True, text=True, check=False
        )
        if done.returncode != code:
            said = (done.stdout + done.stderr)[-800:]
            raise BenchError(
                f"`{Path(command[0]).name} {' '.join(command[1:3])}` exited with {done.returncode}: {said}"
            )
        return done.stdout

    def time(self, *command: str, stdin: str = "", code: int = 0) -> float:
        """Milliseconds from the spawn to the exit."""
        began = perf_counter()
        self.run(*command, stdin=stdin, code=code)
        return (perf_counter() - began) * 1000


@dataclass(frozen=True)
class Rig:
    elenchos: str
    scratch: Path
    rounds: int
    only: str

    @staticmethod
    def find(scratch: Path, rounds: int, only: str) -> "Rig":
        elenchos = shutil.which(os.environ.get("ELENCHOS_BINARY", ""))
        if elenchos is None:
            raise BenchError("ELENCHOS_BINARY names no program; unset it, and run scripts/bench")
        return Rig(elenchos, scratch, rounds, only)

    @property
    def browser(self) -> str:
        chosen = os.environ.get("ELENCHOS_BROWSER")
        browser = next(filter(None, map(shutil.which, [chosen] if chosen else BROWSERS)), None)
        if browser is None:
            raise BenchError("no browser was found; set ELENCHOS_BROWSER to one")
        return browser

    def new_place(self) -> Place:
        base = Path(tempfile.mkdtemp(dir=self.scratch))
        for name in ("project", "home", "tmp"):
            (base / name).mkdir()
        environment = {"PATH": os.environ["PATH"], "HOME": str(base / "home"), "TMPDIR": str(base / "tmp")}
        return Place(base / "project", environment)

    def new_project(self) -> Place:
        """A place whose settings have Elenchos serve its files, and use the browser."""
        place = self.new_place()
        start = [self.elenchos, "serve", ".", "--port", "{{port}}"]
        agent = {"command": "sh", "args": ["-c", "echo '<h1>Open today</h1>' > index.html"]}
        settings = {"application": {"start": start, "url": "http://127.0.0.1:{{port}}"}, "agent": agent}
        place.write("elenchos.json", json.dumps(settings))
        place.environment["ELENCHOS_BROWSER"] = self.browser
        return place

    def describe(self) -> str:
        machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
        return f"{self.rounds} rounds on {machine}; {version(self.elenchos)}"

    def describe_browser_peers(self) -> str:
        browser = f"{version(self.browser)} ({Path(self.browser).name})"
        return ", ".join([browser, f"Node.js {version('node')}", *(ROOT / "bench/peers.txt").read_text().split()])


def version(program: str) -> str:
    return subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout.strip()
