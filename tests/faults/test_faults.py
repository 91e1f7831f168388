"""Every workload against every fault that suits it. `--seed N` replays or explores one seed."""

import pytest

from faults import runner
from faults.catalogue import FAULTS
from faults.workloads import WORKLOADS
from harness.proxy import ProxiedCluster

SEEDS = [1, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(2, 11))]
CASES = [
    pytest.param(workload, fault, id=f"{workload.__name__.lower()}-{fault}")
    for fault in FAULTS
    for workload in WORKLOADS
    if fault.suits(workload)
]


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", metafunc.config.getoption("seed") or SEEDS, ids="seed{}".format)


@pytest.fixture
def cluster(clusters, fault):
    return clusters[fault.profile]


@pytest.mark.parametrize(("workload", "fault"), CASES)
def test_fault(workload, fault, seed, howdah, cluster, hdfs, preset, tmp_path):
    with ProxiedCluster(cluster, tmp_path / "conf", preset) as proxied:
        runner.run(workload, fault, seed, howdah, hdfs, proxied)
