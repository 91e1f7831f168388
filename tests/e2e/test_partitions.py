"""Hive's partition directories, written by load and read by extract."""

import random

import duckdb
import pytest

SALES = "id,year,city\n1,2026,Oslo\n2,2027,Oslo\n3,2026,Rome\n4,2026,Oslo\n"


def load(howdah, place, text, *options, **how):
    return howdah("load", place.url("t"), "--header", *options, stdin=text, **({"status": 0} | how))


def by_directory(place):
    found = {}
    for name, content in sorted(place.files("t").items()):
        if name != "_SUCCESS":
            directory = name.rpartition("/")[0]
            found[directory] = found.get(directory, "") + content.decode()
    return found


def test_rows_go_to_their_directories_and_come_back_with_last_columns(howdah, place):
    [result] = load(howdah, place, SALES, "--partition-by", "year,city", "--stored-header").lines
    assert by_directory(place) == {
        "year=2026/city=Oslo": "id\n1\n4\n",
        "year=2026/city=Rome": "id\n3\n",
        "year=2027/city=Oslo": "id\n2\n",
    }
    assert sorted([*result["files"], "_SUCCESS"]) == sorted(place.files("t"))
    read = ("extract", place.url("t"), "--recursive", "--stored-header", "--header")
    rows = "id,year,city\n1,2026,Oslo\n4,2026,Oslo\n3,2026,Rome\n2,2027,Oslo\n"
    assert howdah.ok(*read).text == rows
    assert howdah.ok(*read, "--columns", "n").text == rows.replace("id", "n")
    assert howdah.ok(*read, "--columns", "n,year,city").text == rows.replace("id", "n")
    assert howdah.ok(*read, "--no-partition-columns").text == "id\n1\n4\n3\n2\n"


def test_append_adds_to_partitions_and_overwrite_replaces_them_all(howdah, place):
    load(howdah, place, SALES, "--partition-by", "year")
    more = "id,year,city\n5,2027,Bern\n6,2028,Bern\n"
    load(howdah, place, more, "--partition-by", "year", "--append")
    assert by_directory(place)["year=2027"] == "2,Oslo\n5,Bern\n"
    assert len(by_directory(place)) == 3
    load(howdah, place, more, "--partition-by", "year", "--overwrite")
    assert by_directory(place) == {"year=2027": "5,Bern\n", "year=2028": "6,Bern\n"}


@pytest.mark.parametrize("options", [(), ("--partition-by", "city")])
def test_an_append_with_other_keys_is_refused(howdah, local, options):
    load(howdah, local, SALES, "--partition-by", "year")
    before = local.files("t")
    failed = load(howdah, local, SALES, *options, "--append", status=1)
    assert "is partitioned by year" in failed.stderr
    assert local.files("t") == before


VALUES = [None, "a/b", "..", "50%", "%2F", "x=y", "12:30", "line\nend", "東京 駅", "'\"#*?\\{[]^"]
VALUES += ["__HIVE_DEFAULT_PARTITION__", "_hidden"]


@pytest.mark.needs("any-names")
def test_any_value_and_key_survive(howdah, place):
    rows = [{"n": str(n), "_k/ey": value} for n, value in enumerate(VALUES)]
    howdah.ok("load", place.url("t"), "--format", "jsonl", "--partition-by", "_k/ey", stdin=rows)
    back = howdah.ok("extract", place.url("t"), "--recursive", "--format=jsonl", "--columns=n")
    assert sorted(back.lines, key=lambda row: int(row["n"])) == rows


def test_duckdb_reads_our_partitions_and_we_read_its(howdah, local):
    values = [value for value in VALUES if value and not value.startswith("_")]
    rows = [{"n": str(n), "k": value} for n, value in enumerate(values)]
    options = ("--format=jsonl", "--stored-header")
    howdah.ok("load", local.url("t"), *options, "--partition-by=k", stdin=rows)
    database = duckdb.connect()
    ours = f"read_csv('{local.path('t')}/*/*.csv', hive_partitioning = true, all_varchar = true)"
    assert database.sql(f"select k from {ours} order by n").fetchall() == [(v,) for v in values]
    database.sql(f"copy (from {ours}) to '{local.path('theirs')}' (format csv, partition_by (k))")
    back = howdah.ok("extract", local.url("theirs"), "--recursive", *options).lines
    assert sorted(back, key=lambda row: row["n"]) == rows


@pytest.mark.parametrize(
    ("text", "key", "status", "words"),
    [
        ('a,k\n1,x\n2,""\n', "k", 1, "line 3: k is an empty string"),
        (f"a,k\n1,{'x' * 300}\n", "k", 1, "line 2: k is too long"),
        ("a,k\n1,x\n", "z", 2, "one such column among a, k"),
        ("k\nx\n", "k", 2, "leaves no column"),
        ("a,k\n" + "".join(f"1,{n}\n" for n in range(20_001)), "k", 1, "more than 20000"),
    ],
    ids=["empty", "long", "unknown", "only", "many"],
)
def test_what_cannot_be_partitioned_loads_nothing(howdah, local, text, key, status, words):
    assert words in load(howdah, local, text, "--partition-by", key, status=status).stderr
    assert local.tree() == []


def test_files_under_different_keys_are_not_read_as_one_table(howdah, local):
    local.populate({"t/a=1/x": "1\n", "t/b=1/x": "2\n"})
    failed = howdah("extract", local.url("t"), "--recursive", status=1)
    assert "--no-partition-columns" in failed.stderr
    assert failed.stdout == b""


def test_a_key_that_the_files_hold_too_comes_once(howdah, local):
    local.populate({"t/K=1/x": "k,v\n1,a\n"})
    assert howdah.ok("extract", local.url("t"), "--recursive", "--stored-header").text == "1,a\n"


def test_more_mixed_rows_than_memory_holds_make_one_file_for_each_partition(howdah, hdfs):
    keys = random.Random(1).choices(range(40), k=70_000)
    rows = [f"{n}{'x' * 1000},{key}\n" for n, key in enumerate(keys)]
    [result] = load(howdah, hdfs, "v,k\n" + "".join(rows), "--partition-by", "k").lines
    assert len(result["files"]) == 40
    expected = sorted(rows, key=lambda row: row.rpartition(",")[2].rstrip())
    assert howdah.ok("extract", hdfs.url("t"), "--recursive").text == "".join(expected)
