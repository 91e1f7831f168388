"""The benchmark's arithmetic, its checks of results, and one run on tiny inputs."""

import csv
import io
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from bench import report, sample_csv
from bench.__main__ import parse_options
from bench.contestant import Failure, Run
from bench.contestants import CONTESTANTS
from bench.files import expect_same_content
from bench.publish import publish
from bench.results import CANNOT, Entry, Result, Role, Sample
from bench.runner import time_limit, wants_another_run
from bench.targets import (
    EVEN_INTERFACES,
    MB,
    NOT_BEHIND,
    Faster,
    LessCpu,
    Memory,
    NoLarger,
    NoMoreCalls,
    Scales,
    Status,
)
from bench.terms import NULL
from bench.trees import Chain, Sparse, Tree
from bench.workloads import ROWS
from tools.workspace import ROOT, DevError, built_program


def entry(name, *walls, cpu=1.0, memory=0, server=0.0, stored=0):
    """Its role, and whether it is warm, are those of the contestant with this name."""
    samples = [Sample(wall, cpu, memory, server, stored) for wall in walls]
    return Entry(name, CONTESTANTS[name].role, CONTESTANTS[name].warm, samples)


def result(*entries):
    return Result([*entries], processors=2)


def test_times_are_medians_and_memory_is_the_highest():
    samples = [Sample(9, 1, 10), Sample(1, 7, 30), Sample(2, 3, 20)]
    measured = Entry("go", Role.PEER, samples=samples)
    assert (measured.wall, measured.cpu, measured.peak_memory) == (2, 3, 30)


@pytest.mark.parametrize(
    ("wall", "status"),
    [(1, Status.MET), (2, Status.MET), (2.1, Status.NOT_MET), (4.1, Status.BEHIND)],
)
def test_speed_is_judged_against_the_fastest_peer(wall, status):
    verdict = Faster(2).judge(result(entry("howdah", wall), entry("rclone", 9), entry("go", 4)))
    assert (verdict.status, verdict.measured) == (status, f"{4 / wall:.2f}x go")


def test_a_target_may_name_its_peer():
    measured = result(entry("howdah", 1), entry("go", 2), entry("hdfs-dfs", 150))
    assert Faster(100, "hdfs-dfs").judge(measured).status == Status.MET


def test_the_library_meets_warm_peers_and_the_command_meets_the_rest():
    ours = entry("howdah", 2), entry("howdah-api", 1)
    assert result(*ours, entry("java-api", 3), entry("go", 8)).closest_match().speedup == 3
    assert result(*ours, entry("java-api", 3), entry("go", 5)).closest_match().speedup == 2.5
    assert result(ours[0], entry("duckdb", 3)).closest_match().speedup == 1.5
    assert result(ours[1], entry("go", 3)).closest_match() is None


@pytest.mark.parametrize(
    ("wall", "cpu", "status"),
    [(1.05, 0.5, Status.AT_FLOOR), (1.15, 0.5, Status.NOT_MET), (1.05, 0.6, Status.NOT_MET)],
)
def test_a_row_that_the_server_limits_needs_the_floor_and_half_the_cpu(wall, cpu, status):
    measured = result(entry("howdah", wall, cpu=cpu, server=2), entry("go", 1.5, server=3))
    assert Faster(2).judge(measured).status == status


def test_wasting_the_servers_time_does_not_raise_the_floor():
    assert result(entry("howdah", 5, server=10), entry("go", 6, server=2)).floor() == 1


def test_the_quickest_plain_copy_is_a_floor_and_no_peer():
    measured = result(entry("howdah", 4), entry("cp", 2), entry("dd-fsync", 3))
    assert measured.floor() == 2
    assert measured.closest_match() is None


@pytest.mark.parametrize(("wall", "status"), [(2.1, Status.AT_FLOOR), (2.3, Status.NOT_MET)])
def test_a_probe_sets_the_floor_on_equal_terms(wall, status):
    probe = Entry("probe", Role.FLOOR, warm=True, samples=[Sample(2, 0, 0)], is_probe=True)
    ours = entry("howdah", 3, cpu=0.4), entry("howdah-api", wall)
    measured = result(*ours, entry("go", 3.3), entry("cp", 1), probe)
    verdict = Faster(2).judge(measured)
    assert (measured.floor(), verdict.status) == (2, status)
    assert f"{wall / 2:.2f} of the probe's time" in verdict.measured


@pytest.mark.parametrize(("start_up", "status"), [(1, Status.MET), (0.5, Status.NOT_MET)])
def test_interfaces_are_compared_without_their_start_up(start_up, status):
    command = entry("howdah", 3.25)
    command.start_up = start_up
    measured = result(command, entry("howdah-api", 2), entry("howdah-python", 2.1), entry("go", 1))
    assert EVEN_INTERFACES.judge(measured).status == status
    assert NOT_BEHIND.judge(measured).status == Status.BEHIND


def test_cpu_size_and_memory_limits():
    ours = entry("howdah", 1, cpu=2, memory=51 * MB, stored=111)
    measured = result(ours, entry("duckdb", 9, cpu=5, stored=100))
    met = [LessCpu(1 / 2), NoLarger(1.2), Memory(51)]
    missed = [LessCpu(1 / 3), NoLarger(1.1), Memory(50)]
    assert {target.judge(measured).status for target in met} == {Status.MET}
    assert {target.judge(measured).status for target in missed} == {Status.NOT_MET}


@pytest.mark.parametrize("target", [Faster(2), LessCpu(1), NoLarger(1), Memory(50), Scales(11)])
def test_nothing_is_met_without_a_measurement(target):
    assert target.judge(result(entry("howdah"), entry("go", 1))).status == Status.NOT_MEASURED


def test_only_peers_that_are_slow_and_well_behind_get_fewer_runs():
    entries = entry("howdah", 30), entry("go", 3), entry("rclone", 4), entry("hdfs-dfs", 5)
    assert [wants_another_run(each, result(*entries)) for each in entries] == [1, 1, 1, 0]


def test_a_command_is_stopped_once_it_is_well_behind_the_fastest():
    assert [*map(time_limit, (0.1, 10, 20, float("inf")))] == [6, 15, 25, 25]


@pytest.mark.parametrize(("wall", "status"), [(22, Status.MET), (23, Status.NOT_MET)])
def test_ten_times_the_input_may_take_eleven_times_as_long(wall, status):
    tenth = Entry("howdah, a tenth", Role.TENTH, samples=[Sample(2, 1, 0)])
    assert Scales(11).judge(result(tenth, entry("howdah", wall))).status == status


def test_reports_name_every_contestant_that_has_no_figures():
    unable = Entry("duckdb", Role.PEER, note=CANNOT)
    broken = Entry("rclone", Role.PEER, note="FAILED: status 1", failed=True)
    measured = result(entry("howdah", 0.5), entry("go", 2), unable, broken)
    outcome = report.Outcome("2", "walk", measured, [Faster(4).judge(measured)])
    markdown = report.as_markdown({}, [outcome])
    assert (
        "| 2 | walk | 500 ms | 2.00 s | 0.0 ms | 4x the fastest peer | 4.00x go | met |" in markdown
    )
    for text in (markdown, report.outcome_text(outcome)):
        assert "Cannot do this job: duckdb." in text
        assert any("rclone" in line and "FAILED" in line for line in text.splitlines())


def test_calls_are_compared_with_javas_on_equal_terms():
    def judged(**calls):
        entries = [entry(name.replace("_", "-"), 1) for name in calls]
        for each, counts in zip(entries, calls.values(), strict=True):
            each.calls = counts
        return NoMoreCalls().judge(result(*entries)).status

    few, many = {"Create": 1}, {"Create": 1, "Rename2": 1}
    assert judged(howdah=many, hdfs_dfs=many, howdah_api=few, java_api=few, go=few) == Status.MET
    assert judged(howdah=few, hdfs_dfs=many, howdah_api=many, java_api=few) == Status.NOT_MET
    assert judged(howdah={"Concat": 9}, hdfs_dfs=few) == Status.NOT_MEASURED


def published(folder, walls, **facts):
    """Publishes a run with howdah's time in each row, and gives the page."""
    outcomes = []
    for row, wall in walls.items():
        measured = result(entry("howdah", wall), entry("go", 8))
        outcomes.append(report.Outcome(row, f"a|<{row}", measured, [Faster(4).judge(measured)]))
    usual = {"date": "today", "commit": "abc", "machine": "m", "options": "none", "go": "2.4"}
    (folder / "results.json").write_text(report.as_json(usual | facts, outcomes))
    if not (page := folder / "page.md").exists():
        page.write_text((ROOT / "docs" / "performance.md").read_text())
    publish(folder / "results.json", page)
    return page.read_text()


def test_a_partial_run_replaces_only_its_own_rows(tmp_path):
    assert "several runs" not in published(tmp_path, dict.fromkeys(ROWS, 1), took="1")
    page = published(tmp_path, {"2": 4, "3": 4}, date="later")  # Interrupted in row 3.
    assert "| 2 | a\\|<2 | 4x the fastest peer | 2.00x go | not met |" in page
    assert "| 3 | a\\|<3 | 4x the fastest peer | 8.00x go | met |" in page
    assert page.count("x go |") == len(ROWS)
    assert all(
        part in page for part in ("several runs", "| 2 | later |", "| 1, 3, 4,", "## Method")
    )
    words = [*ElementTree.parse(tmp_path / "page.svg").getroot().itertext()]
    assert (words.count("2.00x"), words.count("8.00x")) == (1, len(ROWS) - 1)
    assert "a|<2" in words


def test_a_quick_run_is_not_published(tmp_path):
    with pytest.raises(DevError, match="--quick"):
        published(tmp_path, {"2": 1}, took="1", inputs="tiny")


def test_the_odd_trees_have_their_stated_shapes():
    assert [*Chain(500).paths("")][-1].count("/d") == 500
    assert len({path for path in Sparse(100).paths("") if path.endswith("/")}) == 100_000


def test_a_listing_must_name_each_file_once(tmp_path):
    tree = Tree(50)
    paths = [*tree.paths("/t")]

    def check(lines):
        (tmp_path / "output").write_text("\n".join(lines))
        tree.check(Run(Sample(1, 1, 1), output=tmp_path / "output"))

    check(paths)
    for wrong in (paths[1:], paths + paths[:1], []):
        with pytest.raises(Failure):
            check(wrong)
    with pytest.raises(Failure):
        tree.check(Run(Sample(1, 1, 1), count=49))


def test_the_walked_tree_has_its_stated_shape():
    tree = Tree(100_000)
    leaves = {path.rpartition("/")[0] for path in tree.paths("")}
    assert len(leaves | {leaf.rpartition("/")[0] for leaf in leaves}) == 5050
    assert tree.description == "100,000 files in 5,050 directories"


def test_content_is_compared_whatever_its_pieces(tmp_path):
    files = tmp_path / "1", tmp_path / "2"
    files[0].write_bytes(b"ab")
    files[1].write_bytes(b"c")
    expect_same_content([b"a", b"bc"], *files)
    for wrong in (b"ab", b"acb"):
        with pytest.raises(Failure):
            expect_same_content([wrong], *files)


def test_the_sample_csv_is_repeatable_and_awkward():
    data = b"".join(sample_csv.batches(300_000))
    assert data == b"".join(sample_csv.batches(300_000))
    rows = [*csv.reader(io.StringIO(data.decode(), newline=""), strict=True)]
    assert {len(row) for row in rows} == {sample_csv.COLUMN_COUNT}
    values = [value for row in rows for value in row]
    assert data.count(NULL.encode()) == values.count(NULL) > 0
    assert all(any(mark in value for value in values) for mark in ',"\n')


def test_rows_and_contestants_are_chosen_by_name(capsys):
    options = parse_options(["memory", "--only", "go,howdah,cp", "2,1", "--without", "cp"])
    assert (options.rows, options.contestants) == (["1", "2", "memory"], ["howdah", "go"])
    assert parse_options(["13"]).rows == ["13-secure", "13-striped"]
    assert parse_options(["13-striped"]).rows == ["13-striped"]
    with pytest.raises(SystemExit):
        parse_options(["--only", "spork"])
    assert "'spork' is not one of howdah" in capsys.readouterr().err


@pytest.mark.full
def test_a_commands_peak_memory_is_its_own(tmp_path):
    def peak(*command):
        subprocess.run([built_program("bench_measure"), tmp_path / "r", "60", *command], check=True)
        return int((tmp_path / "r").read_text().split()[2])

    ballast = b"x" * (100 * MB)
    assert peak("true") < len(ballast) / 10
    assert peak(sys.executable, "-c", f"b'x' * {len(ballast)}") > len(ballast)


@pytest.mark.full
def test_a_quick_run_measures_every_row_and_contestant(tmp_path):
    subprocess.run([ROOT / "dev", "bench", "--quick", "--output", tmp_path], check=True)
    workloads = json.loads((tmp_path / "results.json").read_text())["workloads"]
    assert {workload["row"] for workload in workloads} == {*ROWS}
    entries = [each for workload in workloads for each in workload["result"]["entries"]]
    measured = {each["name"] for each in entries if each["samples"]}
    assert measured == {*CONTESTANTS, "howdah, a tenth"}
    statuses = {each["status"] for workload in workloads for each in workload["verdicts"]}
    assert Status.NOT_MEASURED not in statuses
    assert (tmp_path / "results.md").read_text().startswith("| # | Workload |")
