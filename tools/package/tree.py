"""The relocatable tree, which the tarball and the wheel both carry."""

import os
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.build import processors
from tools.package.libraries import OLDEST_GLIBC, needed_by, newest_glibc
from tools.package.licences import write_licences
from tools.package.machine_paths import DEBIAN, RED_HAT, for_machine
from tools.workspace import PREFIX, ROOT, DevError, build_directory, tool

#: The modules, and the libraries of others. Those with paths in them have Red Hat's.
PRIVATE = Path("lib/howdah")
#: Copies with Debian's paths. The loader picks them: this is its $LIB on Debian and Ubuntu.
FOR_DEBIAN = PRIVATE / "lib/x86_64-linux-gnu"
LICENCES = Path("share/doc/howdah/licences")


def install(component: str, destination: Path) -> None:
    """One of those in cmake/install.cmake, from the release build."""
    command = [tool("cmake"), "--install", str(build_directory("release"))]
    command += ["--component", component, "--prefix", str(destination)]
    subprocess.run(command, env={}, stdout=subprocess.DEVNULL, check=True)


def _copy_library(name: str, source: Path, destination: Path) -> list[Path]:
    original = source.read_bytes()
    copies = {destination / PRIVATE / name: (usual := for_machine(name, original, RED_HAT))}
    if (other := for_machine(name, original, DEBIAN)) != usual:
        copies[destination / FOR_DEBIAN / name] = other
    for path, content in copies.items():
        path.write_bytes(content)
        path.chmod(0o755)
    return list(copies)


def _relocate(binary: Path, destination: Path, strip: str) -> None:
    """Has it find its libraries in the tree, and refuses it if it cannot leave this machine."""
    subprocess.run([tool("x86_64-conda-linux-gnu-strip"), strip, binary], check=True)
    private = f"$ORIGIN/{os.path.relpath(destination / PRIVATE, binary.parent)}"
    # Unlike RUNPATH, RPATH comes before LD_LIBRARY_PATH, which is often set on a Hadoop node.
    search = f"{private}/$LIB:{private}"
    if binary.parent == destination / FOR_DEBIAN and binary.name.startswith("libodbc."):
        search += f":{DEBIAN.odbc_drivers}"  # Debian's odbcinst.ini names drivers without it.
    subprocess.run([tool("patchelf"), "--force-rpath", "--set-rpath", search, binary], check=True)
    if (version := newest_glibc(binary)) > OLDEST_GLIBC:
        raise DevError(f"{binary.name} needs glibc {'.'.join(map(str, version))}, which is too new")
    content = binary.read_bytes()
    for folder in (PREFIX, ROOT):
        if os.fsencode(f"{folder}/") in content:
            raise DevError(f"{binary.name} holds the path {folder}")


def assemble(
    destination: Path, guests: Sequence[Path] = (), compiled_in: Sequence[str] = ()
) -> None:
    """Puts the release build's command in `destination`, with all that it needs and no links.

    `guests` are further binaries, already below `destination`, which are to use the same libraries.
    `compiled_in` names the conda packages whose code is inside those, for their licences.
    """
    destination = destination.absolute()
    install("runtime", destination)
    own = [destination / "bin/howdah", *(destination / PRIVATE).glob("howdah-*.so"), *guests]
    libraries = needed_by(own)
    write_licences(destination / LICENCES, libraries.values(), compiled_in)
    (destination / FOR_DEBIAN).mkdir(parents=True)

    def add(name: str) -> None:
        for copy in _copy_library(name, libraries[name], destination):
            _relocate(copy, destination, "--strip-unneeded")

    with ThreadPoolExecutor(processors()) as pool:
        list(pool.map(add, libraries))
        # Ours keep the names of their functions, for stack traces.
        list(pool.map(lambda binary: _relocate(binary, destination, "--strip-debug"), own))
