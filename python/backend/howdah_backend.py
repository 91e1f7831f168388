"""Lets pip build the wheel from a clone (PEP 517). ./dev gets the compiler and the libraries."""

import subprocess
from pathlib import Path


class UnsupportedOperation(Exception):
    """Tells a front end to build the wheel straight from the sources."""


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    subprocess.run(["./dev", "package", "--only=wheel", f"--into={wheel_directory}"], check=True)
    wheels = Path(wheel_directory).glob("howdah-*.whl")
    return max(wheels, key=lambda wheel: wheel.stat().st_mtime).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("howdah has no source distribution; install it from a clone")
