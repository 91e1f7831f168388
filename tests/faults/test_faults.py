"""The campaign. `--seed` and `--scenario` choose a part of it; see docs/development.md."""

import pytest

from faults.runner import Runner
from faults.scenarios import ROUND, choose
from faults.sites import Servers
from faults.tally import tally

ROUNDS = 5


def seeds_to_run(config):
    first, _, last = (config.getoption("seed") or "").partition("-")
    if first:
        return range(int(first), int(last or first) + 1)
    return range(1, ROUND * (ROUNDS if config.getoption("full") else 1) + 1)


def test_campaign(howdah, preset, clusters, minio, pytestconfig, tmp_path, capsys):
    scenarios = choose(seeds_to_run(pytestconfig), pytestconfig.getoption("scenario"))
    servers = Servers(howdah.binary, preset, clusters["ha"], minio)
    verdicts = Runner(servers, tmp_path).run(scenarios)
    with capsys.disabled():
        print(tally(verdicts))
    if failures := [each.explain() for each in verdicts if each.failure]:
        pytest.fail("\n".join(failures), pytrace=False)
    missed = sum(not each.has_struck for each in verdicts)
    assert scenarios and missed <= 5 + len(scenarios) // 12  # Of 1,100, that leaves 1,004.
    if len(scenarios) >= ROUND:
        struck = {
            (each.scenario.fault.name, each.scenario.store) for each in verdicts if each.has_struck
        }
        assert struck == {(each.fault.name, each.store) for each in scenarios}
