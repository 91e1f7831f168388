"""Which libraries of the environment a binary needs, and what it asks of glibc."""

import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from tools.workspace import PREFIX, ROOT, DevError, tool

OLDEST_GLIBC = (2, 28)
#: These, and no others, come from the machine.
GLIBC = re.compile(r"(ld-linux-x86-64|lib(c|dl|m|pthread|resolv|rt|util))\.so\.\d")
_LOADED = re.compile(r'\bSharedLibrary \w+\{"([^"]+)"\}')


def _read_elf(binary: Path, option: str) -> str:
    command = [tool("x86_64-conda-linux-gnu-readelf"), "--wide", option, str(binary)]
    return subprocess.check_output(command, text=True, env={"LC_ALL": "C"})


def linked_by(binary: Path) -> list[str]:
    return re.findall(r"\(NEEDED\).*\[(.+)\]", _read_elf(binary, "--dynamic"))


def newest_glibc(binary: Path) -> tuple[int, ...]:
    """The newest version among the symbols that it takes from glibc."""
    names = re.findall(r"Name: GLIBC_(\S+)", _read_elf(binary, "--version-info"))
    # A version that is no number, as GLIBC_ABI_DT_RELR is, came long after the oldest.
    versions = (name.split(".") if name[0].isdigit() else ["99"] for name in names)
    return max((tuple(map(int, version)) for version in versions), default=())


def loaded_at_first_use() -> set[str]:
    """The names that the sources give to SharedLibrary. No binary lists them."""
    sources = (file for kind in ("*.cc", "*.h") for file in (ROOT / "src").rglob(kind))
    return {name for file in sources for name in _LOADED.findall(file.read_text())}


def needed_by(binaries: Iterable[Path]) -> dict[str, Path]:
    """All that they link or load, directly or not: each soname with its file."""
    wanted = loaded_at_first_use().union(*map(linked_by, binaries))
    found: dict[str, Path] = {}
    while wanted:
        name = wanted.pop()
        if name in found or GLIBC.fullmatch(name):
            continue
        file = PREFIX / "lib" / name
        if not file.exists():
            raise DevError(f"{name} is not in {file.parent}; add its package to environment.yml")
        found[name] = file.resolve()
        wanted.update(linked_by(file))
    return found
