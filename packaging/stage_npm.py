"""Lays out two folders for `npm pack`: `launcher`, which every system shares, and `binary`, for this one.

Usage: stage_npm.py BINARY VERSION SYSTEM FOLDER
"""

import json
import shutil
import sys
from pathlib import Path

from executable import processor

HERE = Path(__file__).parent
# Node's names for them.
SYSTEMS = {"linux": "linux", "macos": "darwin", "windows": "win32"}
PROCESSORS = {"x86_64": "x64", "aarch64": "arm64"}


def write_package(folder: Path, program: Path, manifest: dict[str, object]) -> None:
    folder.mkdir(parents=True)
    shutil.copy(program, folder)
    shutil.copy(HERE.parent / "LICENSE", folder)
    (folder / "package.json").write_bytes(json.dumps({**manifest, "license": "MIT"}, indent=2).encode() + b"\n")


def stage(binary: Path, version: str, system: str, folder: Path) -> None:
    names = [f"elenchos-cli-{os}-{cpu}" for os in SYSTEMS.values() for cpu in PROCESSORS.values()]
    write_package(
        folder / "launcher",
        HERE / "npm" / "elenchos.mjs",
        {
            "name": "elenchos-cli",
            "version": version,
            "description": "Decides whether a coding agent's work is really done",
            "bin": {"elenchos": "elenchos.mjs"},
            "engines": {"node": ">=18"},
            # npm never fetches an optional peer. Under `optionalDependencies` it would look for these names in the
            # registry, where anyone could take them, and `npm ci` would fail on those that it did not find.
            "peerDependencies": dict.fromkeys(names, version),
            "peerDependenciesMeta": dict.fromkeys(names, {"optional": True}),
        },
    )
    os, cpu = SYSTEMS[system], PROCESSORS[processor(binary.read_bytes())]
    write_package(
        folder / "binary",
        binary,
        {
            "name": f"elenchos-cli-{os}-{cpu}",
            "version": version,
            "description": f"The binary that elenchos-cli starts on {os}-{cpu}",
            "os": [os],
            "cpu": [cpu],
            # Yarn would otherwise keep it in a zip file, from which it cannot run.
            "preferUnplugged": True,
        },
    )


if __name__ == "__main__":
    stage(Path(sys.argv[1]), sys.argv[2], sys.argv[3], Path(sys.argv[4]))
