"""The Python package in the test's own process, and in others."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from harness.cluster import Cluster
from harness.command import Howdah
from harness.profiles import USER
from harness.pythons import run_python
from tools.workspace import PYTHON_PACKAGE


@pytest.fixture
def client_options(cluster: Cluster) -> dict[str, Any]:
    return {"conf": str(cluster.conf_dir), "user": USER}


@pytest.fixture
def python(howdah: Howdah) -> Callable[..., str]:
    """`run_python` with the built package, in the environment of the test's `howdah`."""

    def run(program: str, *arguments: str | Path, python: str | Path = sys.executable) -> str:
        environment = howdah.environment | {"PYTHONPATH": str(PYTHON_PACKAGE)}
        return run_python(python, program, *arguments, environment=environment)

    return run
