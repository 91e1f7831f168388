"""Installs what environment.yml cannot hold, in a folder of its own and without root."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from tools.workspace import HOME, DevError, locked


def run_installer(
    command: Sequence[str | Path], variables: Mapping[str, str] | None = None
) -> None:
    subprocess.run(command, env={**os.environ, **(variables or {})}, stdout=2, check=True)


def install_once(prefix: Path, install: Callable[[Path], None]) -> Path:
    """Has `install` make `prefix`, unless an earlier call got to its end."""
    with locked(prefix.parent.name):
        if not (prefix / ".installed").exists():
            print(f"Installing {prefix.name} into {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            prefix.parent.mkdir(parents=True, exist_ok=True)
            try:
                install(prefix)
            except (subprocess.CalledProcessError, OSError) as error:
                raise DevError(f"cannot install {prefix.name}: {error}") from error
            (prefix / ".installed").touch()
    return prefix


def conda_create(prefix: Path, *arguments: str) -> None:
    found = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    # With none of those, ./dev has fetched a micromamba of its own.
    manager = found or HOME / "micromamba"
    variables = {} if found else {"MAMBA_ROOT_PREFIX": str(HOME / "mamba")}
    options = ["--quiet", "--yes", "--override-channels", "--channel=conda-forge"]
    run_installer([manager, "create", *options, f"--prefix={prefix}", *arguments], variables)


def make_venv(prefix: Path, *requirements: str | Path, python: str | Path = sys.executable) -> None:
    """A virtual environment that holds only `requirements` and what they need."""
    run_installer([python, "-m", "venv", "--without-pip", prefix])
    pip = [sys.executable, "-m", "pip", f"--python={prefix}", "install", "--quiet"]
    run_installer([*pip, "--root-user-action=ignore", *requirements])
