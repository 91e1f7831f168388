"""The commands of ./dev that a newcomer meets first."""

import json
import os
import shlex
import shutil
import subprocess

import pytest

from harness.cluster import Cluster
from tools.build import toolchain_environment
from tools.demo import demo
from tools.workspace import HOME, ROOT, tool


@pytest.mark.parametrize("scheme", ["file", "hdfs"])
def test_the_demo_goes_through_all_six_operations(howdah, scheme, capfd):
    demo(howdah.binary, on_hdfs=scheme == "hdfs")
    steps = [step.splitlines() for step in capfd.readouterr().out.split("\n$ howdah ")[1:]]
    printed = {
        command.split()[0]: [json.loads(line) for line in lines if line.startswith("{")]
        for command, *lines in steps
    }
    assert set(printed) == {"load", "write", "list", "info", "extract", "delete"}
    assert printed["extract"][2] == {
        "id": "003",
        "customer": "Müller",
        "item": None,
        "price": "0.00",
    }
    assert [entry["name"] for entry in printed["delete"]] == ["2026-03-01.log"]
    [left] = printed["list"]
    assert left["path"].startswith(f"{scheme}:") and left["name"] == "2026-04-01.log"


@pytest.fixture
def dev(tmp_path):
    """Runs ./dev in a second checkout, whose clusters are its own."""
    for name in ("dev", "environment.yml"):
        shutil.copy(ROOT / name, tmp_path)
    for name in ("tools", "tests/harness"):
        shutil.copytree(ROOT / name, tmp_path / name)
    variables = {"PATH": os.environ["PATH"], "HOWDAH_DEV_HOME": HOME}

    def run(*arguments):
        command = [tmp_path / "dev", *arguments]
        return subprocess.run(command, env=variables, capture_output=True, text=True, timeout=300)

    yield run
    run("cluster", "down")


def test_a_cluster_stays_up_for_javas_shell_until_it_is_taken_down(dev, tmp_path):
    exports = dev("cluster", "up", "single").stdout
    assert dev("cluster", "up", "single").stdout == exports
    variables = dict(shlex.split(line)[1].split("=") for line in exports.splitlines())
    assert os.path.exists(f"{variables['HADOOP_CONF_DIR']}/core-site.xml")
    pids = [daemon.pid for daemon in Cluster.attach(tmp_path / ".dev/clusters/single").daemons]
    assert len(pids) == 2 and all(pids)

    assert dev("hdfs", "dfs", "-ls", "-C", "/").stdout == "/tmp\n/user\n"
    assert dev("hdfs", "dfs", "-test", "-e", "/missing").returncode == 1

    assert dev("cluster", "down").returncode == 0
    assert not os.path.exists(variables["HADOOP_CONF_DIR"])
    assert not any(os.path.exists(f"/proc/{pid}/fd/1") for pid in pids)
    assert "choose a cluster first" in dev("hdfs", "dfs", "-ls", "/").stderr


@pytest.mark.release_only
def test_configuring_again_changes_no_compile_command(tmp_path):
    """Packaging the wheel does that, and so does each new source file."""

    def commands():
        configure = [tool("cmake"), "--preset=release", f"-B{tmp_path}"]
        subprocess.run(configure, cwd=ROOT, env=toolchain_environment(), check=True)
        steps = json.loads((tmp_path / "compile_commands.json").read_text())
        return [step["command"] for step in steps]

    assert commands() == commands()
