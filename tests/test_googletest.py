"""Runs the C++ tests, one GoogleTest suite at a time."""

import subprocess

import pytest

from harness.googletest import run_suite
from tools.workspace import built_program


def pytest_generate_tests(metafunc):
    program = "cluster_tests" if "profile" in metafunc.fixturenames else "unit_tests"
    binary = built_program(program, metafunc.config.getoption("preset"))
    listing = subprocess.check_output([binary, "--gtest_list_tests"], text=True)
    headings = [line.split()[0] for line in listing.splitlines() if line[:1].strip()]
    suites = [heading.removesuffix(".") for heading in headings if heading.endswith(".")]
    assert suites, f"{binary} has no tests"
    metafunc.parametrize("suite", suites)


def test_unit(preset, suite):
    run_suite(built_program("unit_tests", preset), suite, {})


@pytest.mark.parametrize("profile", ["standard", "hadoop2"])
def test_cluster(preset, clusters, profile, suite):
    run_suite(built_program("cluster_tests", preset), suite, clusters[profile].environment())
