"""Format checks and linters for C++, Python and shell. Every warning is an error."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from tools.tidy import tidy
from tools.workspace import ROOT, DevError, tool


def _files(paths: Sequence[Path]) -> list[Path]:
    """The files at or below `paths` that Git does not ignore; with no paths, all of them."""
    for path in paths:
        if not path.exists():
            raise DevError(f"{path} does not exist")
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"]
    listing = subprocess.check_output([*command, *(path.resolve() for path in paths)], cwd=ROOT)
    files = (ROOT / os.fsdecode(name) for name in listing.split(b"\0"))
    return [file for file in files if file.is_file()]


def _with_suffix(files: Sequence[Path], *suffixes: str) -> list[Path]:
    return [file for file in files if file.suffix in suffixes]


def _is_shell(file: Path) -> bool:
    with file.open("rb") as content:
        first_line = content.readline(100).rstrip()
    return first_line.startswith(b"#!") and first_line.endswith(b"sh")


def _run(command: str, files: Sequence[Path]) -> bool:
    name, *options = command.split()
    return not files or subprocess.run([tool(name), *options, *files], cwd=ROOT).returncode == 0


def reformat(paths: Sequence[Path]) -> None:
    files = _files(paths)
    python = _with_suffix(files, ".py")
    succeeded = [
        _run("clang-format -i", _with_suffix(files, ".cc", ".h")),
        _run("ruff check --quiet --select=I --fix", python),
        _run("ruff format --quiet", python),
    ]
    if not all(succeeded):
        raise DevError("some files could not be formatted")


def lint(paths: Sequence[Path]) -> None:
    files = _files(paths)
    cpp = _with_suffix(files, ".cc", ".h")
    python = _with_suffix(files, ".py")
    passed = {
        "clang-format": _run("clang-format --dry-run --Werror", cpp),
        "ruff format": _run("ruff format --quiet --check", python),
        "ruff": _run("ruff check --quiet", python),
        "mypy": _run("mypy", [file for file in python if not file.name.startswith("test_")]),
        "shellcheck": _run("shellcheck", [file for file in files if _is_shell(file)]),
        "clang-tidy": not cpp or tidy(cpp),
    }
    if failed := [name for name, result in passed.items() if not result]:
        raise DevError(f"findings from {', '.join(failed)}; ./dev format mends formatting")
