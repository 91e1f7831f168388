"""Programs that conda-forge lacks, from Debian's packages. Nothing is installed."""

import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from tools.workspace import HOME, locked

#: Below the root of unpacked packages.
LIBRARIES = "usr/lib/x86_64-linux-gnu"


def unpacked(name: str, packages: list[str], is_needed: Callable[[str], bool]) -> Path:
    """The root of `packages`, and of those of their dependencies that `is_needed` picks."""
    root = HOME / name
    with locked(name), tempfile.TemporaryDirectory(dir=HOME) as work:
        if not root.exists():
            query = ["apt-cache", "depends", "--recurse", "--important", *packages]
            listed = subprocess.check_output(query, text=True).splitlines()
            libraries = [each for each in listed if each.startswith("lib") and is_needed(each)]
            fetch = ["apt-get", "-qq", "download", *packages, *libraries]
            subprocess.run(fetch, cwd=work, check=True)
            for package in Path(work).glob("*.deb"):
                subprocess.run(["dpkg-deb", "--extract", package, f"{work}/root"], check=True)
            Path(work, "root").rename(root)
    return root
