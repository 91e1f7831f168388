"""The campaign can fail: it catches a command in which one line has been broken on purpose."""

import shlex
import subprocess
from pathlib import Path

import pytest

from faults.runner import Runner
from faults.scenarios import ROUND, choose
from faults.sites import Servers
from tools.build import toolchain_environment
from tools.workspace import ROOT, build_directory, tool

#: For each: the file, a line of it, what that becomes, and the scenarios to run.
#: None of them makes a difference until a fault strikes.
SABOTAGES = {
    "a_resent_call_gets_a_new_id": (
        "src/hadoop/rpc/channel.cc",
        "if (call.times_sent == 0) call.id =",
        "call.id =",
        ":hdfs:reply-lost$",
    ),
    "the_old_marker_stays_during_a_commit": (
        "src/ops/table/staged_commit.cc",
        "set_aside(entry.name).get();",
        "",
        "^load-.*:hdfs:(sigkill|reply-lost-for-good)",
    ),
    "a_failed_commit_is_not_undone": (
        "src/ops/table/recovery.cc",
        "if (!committed) undo(store, directory, closed);",
        "std::ignore = committed;",
        "^load-.*:hdfs:(sig|reply-lost-for-good|rival)",
    ),
    "a_new_file_is_not_staged": (
        "src/store/staged_writer.cc",
        "if (capabilities_at(store, path).creates_whole) {",
        "if (capabilities_at(store, path).creates_whole || !options.replace) {",
        "^write.*:hdfs:sigkill",
    ),
}


def build_with(source: Path, changed: Path, binary: Path) -> None:
    """Links the command with `changed`, which takes the place of `source` in its library."""
    build, environment = build_directory("release"), toolchain_environment()
    listing = [tool("ninja"), "-C", build, "-t", "commands", "bin/howdah"]
    steps = subprocess.run(listing, check=True, capture_output=True, text=True).stdout.splitlines()
    [compiling] = (shlex.split(step) for step in steps if step.endswith(f"/{source}"))
    compiling[compiling.index("-MD") :] = ["-c", str(changed), "-o", f"{changed}.o"]
    subprocess.run(compiling, cwd=build, env=environment, check=True)
    linking = [word for word in shlex.split(steps[-1].split("&&")[1]) if "link.d" not in word]
    at = linking.index("-o")
    linking[at : at + 2] = [f"{changed}.o", "-o", str(binary)]
    binary.parent.mkdir()
    (binary.parents[1] / "lib").symlink_to(build / "lib")  # For its modules.
    subprocess.run(linking, cwd=build, env=environment, check=True)


@pytest.mark.full
@pytest.mark.release_only
@pytest.mark.parametrize("sabotage", SABOTAGES)
def test_it_is_caught(sabotage, clusters, minio, tmp_path, capsys):
    source, line, broken, pattern = SABOTAGES[sabotage]
    text = (ROOT / source).read_text()
    assert text.count(line) == 1, f"{source} has changed, so this sabotage must too"
    changed, binary = tmp_path / Path(source).name, tmp_path / "bin" / "howdah"
    changed.write_text(text.replace(line, broken))
    build_with(Path(source), changed, binary)

    scenarios = choose(range(1, 40 * ROUND), pattern)[:60]
    verdicts = Runner(Servers(binary, "release", clusters["ha"], minio), tmp_path).run(scenarios)
    caught = [each for each in verdicts if each.failure]
    with capsys.disabled():
        print(f"\n{sabotage}: {len(caught)} of {len(verdicts)} scenarios fail")
    print(*(each.explain() for each in caught), sep="\n")
    assert caught
    assert all(each.scene for each in caught), "it must pass its rehearsals, which have no fault"
