"""The tarball: the tree, with the C++ library, the manual and the names of Hadoop's commands."""

import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from tools.package.tree import PRIVATE, assemble, install
from tools.workspace import ROOT

#: What must be built first.
TARGETS = ("howdah", "howdah_shared")
#: Apart from bin/, so that they stand in for Hadoop's only where someone asks for it.
HADOOP_NAMES = Path("libexec/howdah")
COMPLETIONS = {
    "bash": "share/bash-completion/completions/howdah",
    "zsh": "share/zsh/site-functions/_howdah",
    "fish": "share/fish/vendor_completions.d/howdah.fish",
}


def _link(link: Path, target: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(os.path.relpath(target, link.parent))


def _printed(tree: Path, *arguments: str | Path) -> str:
    return subprocess.check_output([tree / "bin/howdah", *arguments], env={}, text=True)


def _add_programs(tree: Path) -> None:
    install("library", tree)
    assemble(tree, guests=[(tree / "lib/libhowdah.so").resolve()])
    for name in ("libstdc++.so.6", "libgcc_s.so.1"):  # See cmake/howdahConfig.cmake.in.
        _link(tree / PRIVATE / "cxx" / name, tree / PRIVATE / name)
    for name in ("hdfs", "hadoop"):
        _link(tree / HADOOP_NAMES / name, tree / "bin/howdah")


def _add_documents(tree: Path) -> None:
    _printed(tree, "help", "--man-dir", tree / "share/man/man1")
    for shell, name in COMPLETIONS.items():
        (tree / name).parent.mkdir(parents=True)
        (tree / name).write_text(_printed(tree, "completion", shell))
    manual = tree / "share/doc/howdah"
    for name in ("docs", "examples"):
        shutil.copytree(ROOT / name, manual / name, ignore=shutil.ignore_patterns("CMakeLists.txt"))
    for name in ("README.md", "CHANGELOG.md"):
        shutil.copyfile(ROOT / name, manual / name)


def _for_anyone(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """Without the owner and the umask of whoever packs it."""
    mode = 0o755 if member.mode & 0o100 else 0o644
    return member.replace(uid=0, gid=0, uname="root", gname="root", mode=mode, deep=False)


def write_tarball(folder: Path) -> Path:
    """Packs the release build into `folder`. The file appears whole or not at all."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        tree, partial = Path(scratch, "tree"), Path(scratch, "partial")
        _add_programs(tree)
        _add_documents(tree)
        name = f"howdah-{_printed(tree, '--version').split()[1]}-linux-x86_64"
        with tarfile.open(partial, "w:gz", compresslevel=6) as archive:
            archive.add(tree, name, filter=_for_anyone)
        return partial.replace(folder / f"{name}.tar.gz")
