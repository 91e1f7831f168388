"""Installs peers below the dev home, each in a folder of its own, without root."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from tools.install import install_once, run_installer
from tools.workspace import HOME, DevError

_PEERS = HOME / "bench" / "peers"


def _once(name: str, install: Callable[[Path], None]) -> Path:
    try:
        return install_once(_PEERS / name, install)
    except DevError as error:
        raise DevError(f"{error}. --without leaves a peer out") from error


def _conda_create(prefix: Path, requirement: str) -> None:
    found = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    # With none of those, ./dev has fetched a micromamba of its own.
    manager = found or HOME / "micromamba"
    variables = {} if found else {"MAMBA_ROOT_PREFIX": str(HOME / "mamba")}
    options = ["--quiet", "--yes", "--override-channels", "--channel=conda-forge"]
    run_installer([manager, "create", *options, f"--prefix={prefix}", requirement], variables)


def from_conda(package: str, version: str) -> str:
    """The path of the program that is named after its conda-forge package."""
    prefix = _once(f"{package}-{version}", lambda at: _conda_create(at, f"{package}={version}"))
    return str(prefix / "bin" / package)


def from_pypi(package: str, version: str) -> str:
    """The path of a Python that has the package."""

    def install(prefix: Path) -> None:
        run_installer([sys.executable, "-m", "venv", "--without-pip", prefix])
        pip = [sys.executable, "-m", "pip", f"--python={prefix}", "install", "--quiet"]
        run_installer([*pip, "--root-user-action=ignore", f"{package}=={version}"])

    return str(_once(f"{package}-{version}", install) / "bin" / "python")


def from_go(package: str, version: str) -> str:
    """The path of a Go package's program, built with conda-forge's compiler."""
    program = package.rpartition("/")[2]

    def install(prefix: Path) -> None:
        work = prefix / "work"
        _conda_create(work / "compiler", "go-nocgo")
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
