"""Runs the C++ tests, one GoogleTest suite at a time."""

import subprocess

import pytest

from harness.googletest import run_suite
from harness.security import HADOOP2_WIRES, WIRES, by_token, conf_with_nameservice
from harness.site_files import write_settings
from tools.workspace import built_program

#: It needs two clusters at once, so it has a test of its own.
SECURED_SUITE = "Secured"


def pytest_generate_tests(metafunc):
    if "suite" not in metafunc.fixturenames:
        return
    program = "cluster_tests" if "clusters" in metafunc.fixturenames else "unit_tests"
    binary = built_program(program, metafunc.config.getoption("preset"))
    listing = subprocess.check_output([binary, "--gtest_list_tests"], text=True)
    headings = [line.split()[0] for line in listing.splitlines() if line[:1].strip()]
    suites = [heading.removesuffix(".") for heading in headings if heading.endswith(".")]
    assert suites, f"{binary} has no tests"
    metafunc.parametrize("suite", [suite for suite in suites if suite != SECURED_SUITE])


def test_unit(preset, suite):
    run_suite(built_program("unit_tests", preset), suite, {})


@pytest.mark.parametrize("profile", ["standard", "hadoop2"])
def test_cluster(preset, clusters, profile, suite):
    run_suite(built_program("cluster_tests", preset), suite, clusters[profile].environment())


def secured_case(wire, login):
    marks = [] if (wire, login) == ("privacy-aes", "ticket") else [pytest.mark.full]
    return pytest.param((WIRES | HADOOP2_WIRES)[wire], login, id=f"{wire}-{login}", marks=marks)


@pytest.mark.parametrize(
    ("wire", "login"),
    [secured_case(wire, login) for wire in WIRES | HADOOP2_WIRES for login in ("ticket", "token")],
)
def test_secured_cluster(preset, clusters, tmp_path, wire, login, suite):
    cluster = clusters[wire.profile]
    write_settings(tmp_path, {**cluster.settings, **wire.settings})
    variables = cluster.environment() | {"HADOOP_CONF_DIR": str(tmp_path)}
    if login == "token":
        variables |= by_token(cluster.oracle.fetch_token(tmp_path / "tokens"))
    run_suite(built_program("cluster_tests", preset), suite, variables)


def test_two_secured_clusters(preset, clusters, tmp_path):
    first, second = clusters["secure"], clusters["secure-ha"]
    variables = {"KRB5_CONFIG": f"{first.kdc.config}:{second.kdc.config}"}
    for name, cluster in (("FIRST", first), ("SECOND", second)):
        variables[f"{name}_CONF"] = str(conf_with_nameservice(cluster, "twin", tmp_path / name))
        variables[f"{name}_KDC"] = str(cluster.kdc.directory)
    with first.block_token_lifetime(2), second.block_token_lifetime(2):
        run_suite(built_program("cluster_tests", preset), SECURED_SUITE, variables)
