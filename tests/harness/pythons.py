"""Python programs that use the package as its users do: each in a process of its own."""

import subprocess
import textwrap
from collections.abc import Mapping
from pathlib import Path

from harness.command import TIMEOUT
from tools.install import install_once, make_venv
from tools.workspace import HOME

#: Their own wheels from PyPI, which bring their own Arrow and use the system's libstdc++.
DATA_LIBRARIES = (
    "duckdb==2.0.0",
    "fsspec==2026.9.0",
    "pandas==3.1.1",
    "polars==2.1.0",
    "pyarrow==26.0.1",
)


def python_with_data_libraries() -> Path:
    prefix = HOME / "python" / "-".join(DATA_LIBRARIES).replace("==", "-")
    return install_once(prefix, lambda at: make_venv(at, *DATA_LIBRARIES)) / "bin/python"


def run_python(
    python: str | Path, program: str, *arguments: str | Path, environment: Mapping[str, str]
) -> str:
    """What it prints. It must succeed, and say nothing on standard error."""
    command = [python, "-P", "-c", textwrap.dedent(program), *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=TIMEOUT)
    assert (done.returncode, done.stderr) == (0, ""), f"status {done.returncode}: {done.stderr}"
    return done.stdout
