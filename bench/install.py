"""Installs peers below the dev home, each in a folder of its own, without root."""

import shutil
from collections.abc import Callable
from pathlib import Path

from tools.install import conda_create, install_once, make_venv, run_installer
from tools.workspace import HOME, DevError

_PEERS = HOME / "bench" / "peers"


def _once(name: str, install: Callable[[Path], None]) -> Path:
    try:
        return install_once(_PEERS / name, install)
    except DevError as error:
        raise DevError(f"{error}. --without leaves a peer out") from error


def from_conda(package: str, version: str) -> str:
    """The path of the program that is named after its conda-forge package."""
    prefix = _once(f"{package}-{version}", lambda at: conda_create(at, f"{package}={version}"))
    return str(prefix / "bin" / package)


def from_pypi(package: str, version: str, *others: str) -> str:
    """The path of a Python that has the package, and the `others`, which are as NAME==VERSION."""
    wanted = [f"{package}=={version}", *others]
    name = "-".join(wanted).replace("==", "-")
    return str(_once(name, lambda prefix: make_venv(prefix, *wanted)) / "bin" / "python")


def from_go(package: str, version: str) -> str:
    """The path of a Go package's program, built with conda-forge's compiler."""
    program = package.rpartition("/")[2]

    def install(prefix: Path) -> None:
        work = prefix / "work"
        conda_create(work / "compiler", "go-nocgo")
        variables = {
            "GOBIN": str(prefix),
            "GOPATH": str(work),
            "GOMODCACHE": str(work / "modules"),
            "GOCACHE": str(work / "cache"),
            "GOFLAGS": "-modcacherw",
            "CGO_ENABLED": "0",
        }
        run_installer(
            [work / "compiler" / "bin" / "go", "install", f"{package}@{version}"], variables
        )
        shutil.rmtree(work)

    return str(_once(f"go-{program}-{version}", install) / program)
