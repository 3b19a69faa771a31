"""Reads from a program's header what it runs on."""

import platform
import struct
import sys
from pathlib import Path

ELF = b"\x7fELF"
MACH_O = b"\xcf\xfa\xed\xfe"
PE = b"MZ"
PT_INTERP = 3


def processor(program: bytes) -> str:
    """`x86_64` or `aarch64`. The machine's own answer is not enough: Git's shell is emulated on Windows on Arm."""
    if program.startswith(ELF):
        name = {0x3E: "x86_64", 0xB7: "aarch64"}.get(struct.unpack_from("<H", program, 18)[0])
    elif program.startswith(MACH_O):
        name = {0x01000007: "x86_64", 0x0100000C: "aarch64"}.get(struct.unpack_from("<I", program, 4)[0])
    elif program.startswith(PE):
        (header,) = struct.unpack_from("<I", program, 0x3C)
        name = {0x8664: "x86_64", 0xAA64: "aarch64"}.get(struct.unpack_from("<H", program, header + 4)[0])
    else:
        name = {"x86_64": "x86_64", "aarch64": "aarch64", "arm64": "aarch64"}.get(platform.machine())
    if name is None:
        print("error: there are packages only for x86-64 and 64-bit Arm. Use `cargo install` here.", file=sys.stderr)
        sys.exit(2)
    return name


def is_static(program: bytes) -> bool:
    """Whether it is a 64-bit Linux binary that names no interpreter, and so needs no C library."""
    if not program.startswith(ELF):
        return False
    (table,) = struct.unpack_from("<Q", program, 32)
    size, count = struct.unpack_from("<HH", program, 54)
    return all(struct.unpack_from("<I", program, table + index * size)[0] != PT_INTERP for index in range(count))


if __name__ == "__main__":
    content = Path(sys.argv[1]).read_bytes()
    # No line ending, since on Windows the shell would keep half of it.
    print(processor(content), "static" if is_static(content) else "dynamic", end="")
