"""At no moment may a power cut tear a visible file, or take back what howdah has said."""

import json
import shlex
from contextlib import closing
from pathlib import Path

import pytest

from faults.power_cut import STRACE_OPTIONS, moments
from harness.command import Howdah
from harness.places import LocalPlace
from tools.workspace import tool

ROWS = "k,v\n" + "".join(f"{n % 3},{n}\n" for n in range(300))


@pytest.fixture
def traced(howdah, tmp_path_factory):
    """Runs the command, which must succeed, and gives the trace of its system calls."""
    home = tmp_path_factory.mktemp("traced")
    script, trace = home / "howdah", home / "trace"
    command = [tool("strace"), *STRACE_OPTIONS, "-o", trace, howdah.binary]
    script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    script.chmod(0o755)

    def run(*arguments, **options):
        runner.ok(*arguments, **options)
        return trace.read_text()

    with closing(Howdah(script, home, howdah.cwd)) as runner:
        runner.environment |= howdah.environment
        runner.environment["ASAN_OPTIONS"] += ":detect_leaks=0"  # That check is a tracer too.
        yield run


@pytest.fixture
def target(tmp_path):
    return tmp_path / "new" / "target"


def url(path):
    return f"file://{path}"


def files_in(root):
    paths = [path for path in [root, *root.rglob("*")] if path.is_file()]
    assert paths
    return paths


def printed_paths(disk):
    lines = map(json.loads, disk.printed.split("\n")[:-1])
    return [Path((line.get("target") or line["path"]).removeprefix("file://")) for line in lines]


def is_kept(disk, path):
    return disk.kept(path) == path.stat().st_size


def check(trace, target, old=()):
    """What holds for every operation that makes new files at or below `target`."""
    new = [path for path in files_in(target) if path not in old]
    for disk in moments(trace):
        assert not disk.torn(target)
        for named in printed_paths(disk):
            assert all(is_kept(disk, path) for path in new if path.is_relative_to(named))
    assert new
    assert all(is_kept(disk, path) for path in new)


def tree(root, count, size=100):
    LocalPlace(root).populate({f"d{n % 2}/f{n}": b"x" * (size + n) for n in range(count)})
    return root


def test_the_model_finds_a_missing_or_early_sync():
    made = 'openat(AT_FDCWD</>, "/d/.f", O_WRONLY|O_CREAT, 0666) = 3</d/.f>'
    write, sync = 'write(3</d/.f>, "ab", 2) = 2', "fdatasync(3</d/.f>) = 0"
    rename, sync_name = 'rename("/d/.f", "/d/f") = 0', "fsync(4</d>) = 0"

    def outcome(*calls):
        *_, disk = moments("\n".join(call if call[0] == "2" else f"1 {call}" for call in calls))
        return disk.kept(Path("/d/f")), bool(disk.torn(Path("/d")))

    assert outcome(made, write, sync, rename, sync_name) == (2, False)
    assert outcome(made, write, rename, sync_name) == (0, True)
    assert outcome(made, write, sync, sync_name, rename) == (None, False)
    early = ("2 syncfs(4</d> <unfinished ...>", write, "2 <... syncfs resumed>) = 0")
    assert outcome(made, *early, rename, sync_name) == (0, True)


@pytest.mark.parametrize("mode", ["create", "overwrite"])
def test_write(traced, target, mode):
    check(traced("write", url(target), "--mode", mode, stdin=ROWS), target)


def test_each_appended_message_is_kept_before_its_line(traced, target):
    messages = [{"body": "0123456789"}] * 3000
    trace = traced("write", url(target), "--mode", "append", "--stdin", stdin=messages)
    for disk in moments(trace):
        assert (disk.kept(target) or 0) >= 10 * disk.printed.count("\n")
    assert disk.printed.count("\n") == len(messages)


@pytest.mark.parametrize(("count", "size"), [(2, 100), (150, 100), (3, 3 << 20)])
def test_copy(traced, tmp_path, target, count, size):
    check(traced("copy", url(tree(tmp_path / "source", count, size)), url(target)), target)


def test_download(traced, howdah, hdfs, target):
    hdfs.populate({f"f{n}": b"x" * (n + 1) for n in range(20)})
    check(traced("copy", hdfs.url(), url(target), env=howdah.environment), target)


@pytest.mark.parametrize("command", [("copy", "--move"), ("dfs", "-moveFromLocal")])
def test_a_source_goes_only_once_its_copy_is_kept(traced, tmp_path, command):
    source, target = tree(tmp_path / "source", 20), tmp_path / "target"
    sources = files_in(source)
    for disk in moments(traced(*command, url(source), url(target))):
        for path in disk.removed.intersection(sources):
            assert is_kept(disk, target / path.relative_to(source))
    assert not any(path.exists() for path in sources)


@pytest.mark.parametrize("verb", ["-put", "-cp", "-get"])
def test_dfs(traced, tmp_path, verb):
    target = tmp_path / "target"
    check(traced("dfs", verb, url(tree(tmp_path / "source", 20)), url(target)), target)


@pytest.mark.parametrize("layout", [(), ("--partition-by", "k"), ("--file-format", "parquet")])
@pytest.mark.parametrize("mode", [None, "--append", "--overwrite"])
def test_load(traced, howdah, target, mode, layout):
    loading = ("load", url(target), "--header", *layout)
    old = []
    if mode:
        howdah.ok(*loading, stdin="k,v\n0,old\n")
        old = files_in(target)
    check(traced(*loading, *filter(None, [mode]), stdin=ROWS), target, old)


def test_rejected_rows_are_kept_before_the_load_commits(traced, tmp_path, target):
    rejects = tmp_path / "rejects"
    trace = traced("load", url(target), "--header", "--rejects", rejects, stdin=ROWS + "1,2,3\n")
    for disk in moments(trace):
        assert not disk.has(target / "_SUCCESS") or is_kept(disk, rejects)
    assert disk.has(target / "_SUCCESS")
    assert rejects.stat().st_size > 0


def test_the_state_moves_on_only_once_the_output_is_kept(traced, tmp_path, target):
    source, state = LocalPlace(tmp_path / "source"), tmp_path / "state"
    source.populate({"a.csv": ROWS})
    trace = traced("extract", source.url(), "--output", target, "--state", state)
    for disk in moments(trace):
        assert not disk.has(state) or is_kept(disk, target)
    assert is_kept(disk, state)
    check(trace, target)
