"""Runs the C++ tests, one GoogleTest suite at a time."""

import os
import subprocess

import pytest

from harness.command import SANITIZER_OPTIONS
from tools.workspace import built_program

TIMEOUT = 600


def pytest_generate_tests(metafunc):
    program = "cluster_tests" if "profile" in metafunc.fixturenames else "unit_tests"
    binary = built_program(program, metafunc.config.getoption("preset"))
    listing = subprocess.check_output([binary, "--gtest_list_tests"], text=True)
    headings = [line.split()[0] for line in listing.splitlines() if line[:1].strip()]
    suites = [heading.removesuffix(".") for heading in headings if heading.endswith(".")]
    assert suites, f"{binary} has no tests"
    metafunc.parametrize("suite", suites)


def run_suite(binary, suite, variables):
    inherited = {name: value for name, value in os.environ.items() if "HADOOP" not in name}
    run = subprocess.run(
        [binary, f"--gtest_filter={suite}.*", "--gtest_brief=1"],
        env=inherited | SANITIZER_OPTIONS | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        timeout=TIMEOUT,
    )
    if run.returncode != 0 or "[  SKIPPED ]" in run.stdout:
        pytest.fail(f"status {run.returncode}\n{run.stdout}", pytrace=False)


def test_unit(preset, suite):
    run_suite(built_program("unit_tests", preset), suite, {})


@pytest.mark.parametrize("profile", ["standard", "hadoop2"])
def test_cluster(preset, clusters, profile, suite):
    run_suite(built_program("cluster_tests", preset), suite, clusters[profile].environment())
