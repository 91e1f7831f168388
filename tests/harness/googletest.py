"""Running one suite of a C++ test program."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

import pytest

from harness.command import SANITIZER_OPTIONS
from harness.isolation import isolated

TIMEOUT = 600


def run_suite(binary: Path, suite: str, variables: Mapping[str, str]) -> None:
    inherited = {
        name: value for name, value in isolated(os.environ).items() if "HADOOP" not in name
    }
    run = subprocess.run(
        [binary, f"--gtest_filter={suite}.*", "--gtest_brief=1"],
        env=inherited | SANITIZER_OPTIONS | dict(variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        timeout=TIMEOUT,
    )
    if run.returncode != 0 or "[  SKIPPED ]" in run.stdout:
        pytest.fail(f"status {run.returncode}\n{run.stdout}", pytrace=False)
