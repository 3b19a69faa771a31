"""Writes a wheel whose only script is the binary itself, so that no Python starts with it.

Usage: build_wheel.py BINARY VERSION SYSTEM FOLDER
"""

import base64
import hashlib
import re
import stat
import sys
import zipfile
from pathlib import Path

from executable import is_static, processor

LICENSE = Path(__file__).parent.parent / "LICENSE"


def python_version(version: str) -> str:
    """Cargo's 1.0.0-rc.1 is Python's 1.0.0rc1."""
    match = re.fullmatch(r"(\d+\.\d+\.\d+)(?:-(alpha|beta|rc)\.(\d+))?", version)
    if match is None:
        print(f"error: a wheel cannot have the version {version}. Use X.Y.Z or X.Y.Z-rc.N.", file=sys.stderr)
        sys.exit(2)
    release, stage, number = match.groups()
    return release + {"alpha": "a", "beta": "b", "rc": "rc"}[stage] + number if stage else release


def platform_tags(system: str, program: bytes) -> list[str]:
    machine = processor(program)
    if system == "windows":
        return ["win_amd64" if machine == "x86_64" else "win_arm64"]
    if system == "macos":
        # scripts/package builds for this version of macOS.
        return ["macosx_11_0_" + machine.replace("aarch64", "arm64")]
    if is_static(program):
        return [f"manylinux2014_{machine}", f"musllinux_1_1_{machine}"]
    return [f"linux_{machine}"]


def record_line(path: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{path},sha256={digest},{len(content)}\n"


def build(binary: Path, version: str, system: str, folder: Path) -> None:
    program = binary.read_bytes()
    tags = platform_tags(system, program)
    name = f"elenchos_cli-{version}"
    script = f"{name}.data/scripts/{binary.name}"
    info = f"{name}.dist-info"
    files = {
        script: program,
        f"{info}/LICENSE": LICENSE.read_bytes(),
        f"{info}/METADATA": (
            f"Metadata-Version: 2.1\nName: elenchos-cli\nVersion: {version}\n"
            "Summary: Decides whether a coding agent's work is really done\nLicense: MIT\n"
        ).encode(),
        f"{info}/WHEEL": (
            "Wheel-Version: 1.0\nGenerator: elenchos\nRoot-Is-Purelib: false\n"
            + "".join(f"Tag: py3-none-{tag}\n" for tag in tags)
        ).encode(),
    }
    record = "".join(record_line(path, content) for path, content in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    with zipfile.ZipFile(folder / f"{name}-py3-none-{'.'.join(tags)}.whl", "w") as wheel:
        for path, content in files.items():
            entry = zipfile.ZipInfo(path)
            # pip takes a file's mode from here.
            entry.external_attr = (stat.S_IFREG | (0o755 if path == script else 0o644)) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    build(Path(sys.argv[1]), python_version(sys.argv[2]), sys.argv[3], Path(sys.argv[4]))
