"""Runs clang-tidy, passing over each source that has already passed with the same content."""

import functools
import hashlib
import json
import os
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tools.build import build, processors
from tools.workspace import HOME, PREFIX, ROOT, build_directory, tool

_BUILD = build_directory("release")
_PASSED = HOME / "tidy"
# The compile commands are GCC's.
_CLANG_FLAGS = (
    f"--gcc-toolchain={PREFIX}",
    f"--sysroot={PREFIX}/x86_64-conda-linux-gnu/sysroot",
    "-Wno-unknown-warning-option",
    "-Wno-missing-designated-field-initializers",
)


@dataclass(frozen=True)
class Unit:
    source: Path
    command: str
    #: The source, and every file of the checkout that it includes.
    inputs: frozenset[Path]

    def key(self) -> str:
        """The same in every checkout that has the same content."""
        settings = (ROOT / ".clang-tidy", ROOT / "environment.yml", Path(__file__))
        parts = [f"{path} {_content_digest(path)}" for path in (*settings, *sorted(self.inputs))]
        text = "\n".join([self.command, *parts]).replace(str(ROOT), "")
        return hashlib.sha256(text.encode()).hexdigest()


@functools.cache
def _content_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def _own_file(name: str) -> Path | None:
    path = (_BUILD / name).resolve()
    return path if path.is_relative_to(ROOT) and not path.is_relative_to(PREFIX) else None


def _units() -> list[Unit]:
    """What the last build compiled, without generated code."""
    listing = subprocess.check_output([tool("ninja"), "-t", "deps"], cwd=_BUILD, text=True)
    inputs = {}
    for record in filter(str.strip, listing.split("\n\n")):
        heading, *names = record.splitlines()
        files = (_own_file(name.strip()) for name in names)
        inputs[heading.rpartition(": #deps")[0]] = frozenset(filter(None, files))
    units = []
    for entry in json.loads((_BUILD / "compile_commands.json").read_text()):
        source, output = Path(entry["file"]), os.path.relpath(entry["output"], _BUILD)
        if output in inputs and not source.is_relative_to(_BUILD):
            units.append(Unit(source, entry["command"], inputs[output]))
    return units


def _covering(units: Sequence[Unit], files: Sequence[Path]) -> list[Unit]:
    """One unit for each source in `files`, and one for each header that those do not include."""
    chosen = {unit.source: unit for unit in units if unit.source in files}
    for header in files:
        includers = [unit for unit in units if header in unit.inputs]
        if includers and not any(unit.source in chosen for unit in includers):
            chosen[includers[0].source] = includers[0]
    return list(chosen.values())


def _check(unit: Unit) -> bool:
    marker = _PASSED / unit.key()
    if marker.exists():
        return True
    flags = [f"--extra-arg={flag}" for flag in _CLANG_FLAGS]
    command = [tool("clang-tidy"), "--quiet", f"-p={_BUILD}", *flags, str(unit.source)]
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode != 0:
        print(run.stdout or run.stderr, end="", flush=True)
        return False
    marker.touch()
    return True


def tidy(files: Sequence[Path]) -> bool:
    """Whether all of these sources and headers pass."""
    build()  # For generated headers, and for the compiler's record of what includes what.
    _PASSED.mkdir(exist_ok=True)
    units = _covering(_units(), files)
    with ThreadPoolExecutor(processors()) as pool:
        return all(list(pool.map(_check, units)))
