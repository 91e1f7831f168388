"""Installs peers below the dev home, each in a folder of its own, without root."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from tools.workspace import HOME, DevError, locked

_PEERS = HOME / "bench" / "peers"


def _run(command: Sequence[str | Path], variables: Mapping[str, str] | None = None) -> None:
    subprocess.run(command, env={**os.environ, **(variables or {})}, stdout=2, check=True)


def _once(name: str, install: Callable[[Path], None]) -> Path:
    prefix = _PEERS / name
    with locked("peers"):
        if not (prefix / ".installed").exists():
            print(f"Installing {name} into {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            _PEERS.mkdir(parents=True, exist_ok=True)
            try:
                install(prefix)
            except (subprocess.CalledProcessError, OSError) as error:
                message = f"cannot install {name}: {error}. --without leaves a peer out"
                raise DevError(message) from error
            (prefix / ".installed").touch()
    return prefix


def _conda_create(prefix: Path, requirement: str) -> None:
    found = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    # With none of those, ./dev has fetched a micromamba of its own.
    manager = found or HOME / "micromamba"
    variables = {} if found else {"MAMBA_ROOT_PREFIX": str(HOME / "mamba")}
    options = ["--quiet", "--yes", "--override-channels", "--channel=conda-forge"]
    _run([manager, "create", *options, f"--prefix={prefix}", requirement], variables)


def from_conda(package: str, version: str) -> str:
    """The path of the program that is named after its conda-forge package."""
    prefix = _once(f"{package}-{version}", lambda at: _conda_create(at, f"{package}={version}"))
    return str(prefix / "bin" / package)


def from_pypi(package: str, version: str) -> str:
    """The path of a Python that has the package."""

    def install(prefix: Path) -> None:
        _run([sys.executable, "-m", "venv", "--without-pip", prefix])
        pip = [sys.executable, "-m", "pip", f"--python={prefix}", "install", "--quiet"]
        _run([*pip, "--root-user-action=ignore", f"{package}=={version}"])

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
        _run([work / "compiler" / "bin" / "go", "install", f"{package}@{version}"], variables)
        shutil.rmtree(work)

    return str(_once(f"go-{program}-{version}", install) / program)
