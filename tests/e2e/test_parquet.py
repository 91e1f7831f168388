"""Parquet's files and tables, with DuckDB as the other reader and writer."""

import pytest

from harness.duck import PARQUET, as_csv, as_text
from harness.parquet_by_hand import one_column


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--schema", "a:money"], "'money' is not a type"),
        (["--schema", "a:int,int"], "with every type, or with none"),
        (["--schema", "a:int,a:int"], "'a' comes twice"),
        (["--schema", "int"], "has 1 types, but the rows have 2 columns"),
        (["--schema", "z:int", "--header"], "there is no column 'z'"),
        (["--compress", "bzip2"], "--compress bzip2 is not one of Parquet's"),
        (["--dialect", "hive"], "do not apply to Parquet"),
    ],
)
def test_wrong_options_are_refused(howdah, local, options, message):
    assert (
        message
        in howdah("load", local.url("t"), *PARQUET, *options, stdin="a,b\n", status=2).stderr
    )
    assert local.tree() == []


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("none", "UNCOMPRESSED"),
        ("GZIP", "GZIP"),
        ("org.apache.hadoop.io.compress.ZStandardCodec", "ZSTD"),
        ("lz4", "LZ4_RAW"),
    ],
)
def test_codecs(howdah, local, duck, ours, name, codec):
    text = "".join(f"{i},{i % 3}\n" for i in range(5000))
    howdah.ok("load", local.url("t"), *PARQUET, "--compress", name, stdin=text)
    table = ours(local)
    assert duck.sql(f"select distinct compression from parquet_metadata({table})").fetchall() == [
        (codec,)
    ]
    assert as_csv(as_text(duck, table)) == howdah.ok("extract", local.url("t")).text == text


def test_many_row_groups_with_changing_dictionaries(howdah, place, duck, theirs, ours, tmp_path):
    duck.execute("""create table many as select i, (i // 300000)::int as runs, i % 3 = 0 as flag,
        if(i between 200000 and 260000, 'u' || i, 'common value ' || i % 50) as mixed,
        if(i < 500000 or i % 3 = 0, null, (i % 999 - 500)::decimal(20, 1)) as late,
        date '1900-01-01' + (i // 9)::int as day from range(1100000) t(i)""")
    duck.execute(f"copy many to '{tmp_path}/many.csv'")
    text = (tmp_path / "many.csv").read_text()
    schema = "bigint,int,boolean,string,decimal(20,1),date"
    howdah.ok(
        "load",
        place.url("t"),
        *PARQUET,
        "--header",
        "--schema",
        schema,
        "--input",
        tmp_path / "many.csv",
    )
    table = ours(place)
    digest = "select count(*), sum(hash(t)) from {} t"
    assert duck.sql(digest.format(table)).fetchall() == duck.sql(digest.format("many")).fetchall()
    groups = duck.sql(f"""select row_group_num_rows,
        list((stats_min_value, stats_max_value, stats_null_count) order by column_id)
        from parquet_metadata({table}) group by row_group_id, 1 order by row_group_id""").fetchall()
    assert len(groups) == 2
    start = 0
    for count, statistics in groups:
        for name, found in zip(duck.table("many").columns, statistics, strict=True):
            wanted = duck.sql(f"""select min({name})::varchar, max({name})::varchar,
                count(*) - count({name}) from many where i >= {start} and i < {start + count}""")
            assert found == wanted.fetchone()
        start += count
    place.write("u/x", theirs("from many", "parquet_version v2"))
    for name in "tu":
        is_same = howdah.ok("extract", place.url(name), "--header").text == text
        assert is_same


def test_a_wide_table(howdah, local, duck, ours):
    text = "".join(
        ",".join(str(row * column % 977) for column in range(500)) + "\n" for row in range(2500)
    )
    howdah.ok("load", local.url("t"), *PARQUET, "--schema", ",".join(["int"] * 500), stdin=text)
    is_same = (
        as_csv(as_text(duck, ours(local))) == howdah.ok("extract", local.url("t")).text == text
    )
    assert is_same


def test_a_table_without_rows_keeps_its_columns(howdah, local, duck, ours):
    howdah.ok("load", local.url("t"), *PARQUET, "--header", "--schema", "b:date", stdin="a,b\n")
    assert duck.sql(f"from {ours(local)}").types == ["VARCHAR", "DATE"]
    assert howdah.ok("extract", local.url("t"), "--header").text == "a,b\n"
    howdah.ok("load", local.url("u"), *PARQUET)
    assert local.tree("u") == ["_SUCCESS"]


def test_partition_directories(howdah, local, duck):
    text = "n,k\n1,a\n2,b\n3,a\n"
    howdah.ok(
        "load",
        local.url("t"),
        *PARQUET,
        "--header",
        "--schema",
        "n:int",
        "--partition-by",
        "k",
        stdin=text,
    )
    rows = duck.sql(f"from '{local.path('t')}/*/*.parquet' order by n").fetchall()
    assert rows == [(1, "a"), (2, "b"), (3, "a")]
    assert howdah.ok("extract", local.url("t"), "--recursive").text == "1,a\n3,a\n2,b\n"


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("2 b, 1 a", "its columns are 'b,a'"),
        ("1 a", "it has 1 columns"),
        ("1 a, 'x' b", "its column 'b' is string"),
    ],
)
def test_files_whose_columns_differ_are_refused(howdah, local, theirs, second, message):
    local.populate({"t/1": theirs("select 1 a, 2 b"), "t/2": theirs(f"select {second}")})
    assert f"t/2: {message}" in howdah("extract", local.url("t"), status=1).stderr


def test_append_keeps_to_the_types_that_are_there(howdah, local):
    load = ("load", local.url("t"), *PARQUET, "--append")
    for _ in range(2):
        howdah.ok(*load, "--schema", "int", stdin="1\n")
    assert "is int, but in the new rows it is string" in howdah(*load, stdin="1\n", status=1).stderr
    assert howdah.ok("extract", local.url("t")).text == "1\n1\n"


def test_a_string_that_is_not_utf8_is_neither_json_nor_parquet(howdah, local):
    path = local.write("x", one_column([b"\1\0\0\0a", b"\1\0\0\0\xff"], physical=6, more={6: 0}))
    assert howdah.ok("extract", path).stdout == b"a\n\xff\n"
    assert (
        "x, row 2: column 'c' is not UTF-8"
        in howdah("extract", path, "--format", "jsonl", status=1).stderr
    )
    failed = howdah("load", local.url("t"), *PARQUET, "--input", local.path("x"), status=1)
    assert "x, row 2: column 'c': '\\xff' is not UTF-8" in failed.stderr


def test_a_damaged_file_is_an_error_that_names_it(howdah, local):
    text = "".join(f"{i},{i % 3}\n" for i in range(2000))
    [result] = howdah.ok("load", local.url("t"), *PARQUET, "--compress", "none", stdin=text).lines
    whole = local.read(f"t/{result['files'][0]}")
    flipped = whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]
    cut = [whole[:size] for size in (2, 4, 5, 5000, len(whole) - 1)]
    for data in [*cut, flipped, whole[:5000] + whole[6000:], whole[:-8] + b"\xff\xff\xff\x7fPAR1"]:
        failed = howdah("extract", local.write("x.parquet", data), status=1)
        assert "x.parquet" in failed.stderr
        assert failed.text == ""
