"""Parquet's types and values, with DuckDB as the other reader and writer."""

import json
import random
import struct
from decimal import Decimal

import pytest

from harness.duck import PARQUET, as_csv, as_text
from harness.parquet_by_hand import one_column

# For each type: DuckDB's name for it, and values as howdah prints them.
TYPES = {
    "string": ("VARCHAR", ["007", "", 'a,"b"\nc', "NULL", "é𝄞", " x ", "y" * 3000]),
    "boolean": ("BOOLEAN", ["true", "false"]),
    "tinyint": ("TINYINT", ["-128", "0", "127"]),
    "smallint": ("SMALLINT", ["-32768", "32767"]),
    "int": ("INTEGER", ["-2147483648", "2147483647", "10"]),
    "bigint": ("BIGINT", ["-9223372036854775808", "9223372036854775807"]),
    "float": ("FLOAT", ["0.1", "3.4028235e+38", "1e-45", "NaN", "-Infinity"]),
    "double": ("DOUBLE", ["0.1", "-0", "1.7976931348623157e+308", "5e-324", "NaN", "Infinity"]),
    "decimal(9,2)": ("DECIMAL(9,2)", ["-9999999.99", "0.00", "0.05", "1.10"]),
    "decimal(18,18)": ("DECIMAL(18,18)", ["0.999999999999999999", "-0.000000000000000001"]),
    "decimal(19,0)": ("DECIMAL(19,0)", ["9999999999999999999", "-9999999999999999999", "-1"]),
    "decimal(38,10)": ("DECIMAL(38,10)", [f"-{'9' * 28}.{'9' * 10}", "0.0000000001"]),
    "date": ("DATE", ["0001-01-01", "1582-10-10", "2000-02-29", "12345-06-07", "-infinity"]),
    "time": ("TIME", ["00:00:00", "23:59:59.999999", "07:11:00.5", "24:00:00"]),
    "timestamp": ("TIMESTAMP", ["1969-12-31 23:59:59.999999", "0001-01-01 00:00:00", "infinity"]),
    "timestamptz": ("TIMESTAMP WITH TIME ZONE", ["2027-01-02 07:11:00.12+00", "-infinity"]),
    "binary": ("BLOB", ["\\x", "\\x00ff", "\\x0a"]),
}
NAMES = [f"c{i}" for i in range(len(TYPES))]
SCHEMA = ",".join(f"{name}:{kind}" for name, kind in zip(NAMES, TYPES, strict=True))
ROWS = [[values[i] if i < len(values) else None for _, values in TYPES.values()] for i in range(8)]


def create_every_type(duck):
    kinds = [kind for kind, _ in TYPES.values()]
    duck.execute(f"create table every ({','.join(map(' '.join, zip(NAMES, kinds, strict=True)))})")
    rows = [[*row[:-1], row[-1] and bytes.fromhex(row[-1][2:])] for row in ROWS]
    duck.executemany(f"insert into every values ({','.join('?' * len(kinds))})", rows)


def test_duckdb_reads_every_type_that_we_write(howdah, place, duck, ours):
    howdah.ok("load", place.url("t"), *PARQUET, "--schema", SCHEMA, stdin=as_csv(ROWS))
    table = ours(place)
    create_every_type(duck)
    assert duck.sql(f"describe from {table}").fetchall() == duck.sql("describe every").fetchall()
    assert as_text(duck, table) == as_text(duck, "every")
    assert howdah.ok("extract", place.url("t"), "--header").text == as_csv([NAMES, *ROWS])


@pytest.mark.parametrize("options", ["codec zstd", "codec brotli, parquet_version v2"])
def test_we_read_every_type_that_duckdb_writes(howdah, place, duck, theirs, options):
    create_every_type(duck)
    place.write("t/no-extension", theirs("from every", options))
    assert howdah.ok("extract", place.url("t")).text == as_csv(ROWS)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("255::utinyint", "255"),
        ("4294967295::uinteger", "4294967295"),
        ("18446744073709551615::ubigint", "18446744073709551615"),
        ("'00112233-4455-6677-8899-aabbccddeeff'::uuid", "00112233-4455-6677-8899-aabbccddeeff"),
        ("'[1]'::json", "[1]"),
        ("'b'::enum('a', 'b')", "b"),
        ("'1969-12-31 23:59:59.123'::timestamp_ms", "1969-12-31 23:59:59.123"),
        ("'1969-12-31 23:59:59.123456789'::timestamp_ns", "1969-12-31 23:59:59.123456789"),
        ("'0044-03-15 (BC)'::date", "0044-03-15 BC"),
        ("'0001-12-31 (BC) 12:00:00'::timestamptz", "0001-12-31 12:00:00+00 BC"),
        ("interval '14 months 3 days 0.5 seconds'", "P14M3DT0.500S"),
    ],
)
def test_types_that_only_others_write(howdah, local, theirs, value, text):
    assert howdah.ok("extract", local.write("x", theirs(f"select {value}"))).text == text + "\n"


def test_nested_columns_are_json(howdah, local, duck, theirs):
    query = """
        select if(i % 7 = 0, null, [if(j = 2, null, j) for j in range(i % 5)]) as list,
               if(i % 3 = 0, null, {'n': nullif(i % 4, 0), 'in"ner': {'s': 'a\n' || i}}) as struct,
               map([i, -i - 1], [[{'b': i % 2 = 0}, null], []]) as map,
               [[], null, [[i], []]] as deep, i
        from range(30000) t(i)"""
    path = local.write("x", theirs(query, "row_group_size 10000"))
    got = [
        {key: json.loads(value) if isinstance(value, str) else value for key, value in row.items()}
        for row in howdah.ok("extract", path, "--format", "jsonl").lines
    ]
    assert got == [
        json.loads(row) for [row] in duck.sql(f"select to_json(t) from ({query}) t").fetchall()
    ]


def int96(nanoseconds, julian_day):
    return struct.pack("<qi", nanoseconds, julian_day)


@pytest.mark.parametrize(
    ("column", "values", "text"),
    [
        (
            {"physical": 3, "created_by": "parquet-mr version 1.13.1"},
            [int96(1, 2440588), int96(86_399 * 10**9, 5373484)],
            "1970-01-01 00:00:00.000000001+00\n9999-12-31 23:59:59+00\n",
        ),
        (
            {"physical": 3, "created_by": "impala version 4"},
            [int96(0, 2440587)],
            "1969-12-31 00:00:00\n",
        ),
        ({"physical": 6, "created_by": "impala version 4"}, [b"\1\0\0\0a"], "a\n"),
        ({"physical": 1, "more": {6: 7}}, [struct.pack("<i", 3_600_001)], "01:00:00.001\n"),
        (
            {"physical": 7, "more": {2: 2, 10: {15: {}}}},
            [struct.pack("<e", each) for each in (1.5, -65504, 2**-24, float("inf"))],
            "1.5\n-65504\n5.9604645e-08\nInfinity\n",
        ),
        (
            {"physical": 7, "more": {2: 32, 6: 5, 7: 6, 8: 76}},
            [each.to_bytes(32, signed=True) for each in (1 - 10**76, 0, -256)],
            f"-{'9' * 70}.999999\n0.000000\n-0.000256\n",
        ),
    ],
)
def test_types_that_duckdb_does_not_write(howdah, local, column, values, text):
    assert howdah.ok("extract", local.write("x", one_column(values, **column))).text == text


@pytest.mark.parametrize(
    ("properties", "stored", "text"),
    [
        ("version: '2.4.8'", "date '0001-12-30 (BC)'", "0001-01-01"),
        ("version: '2.4.8'", "date '1582-10-14'", "1582-10-04"),
        ("version: '2.4.8'", "date '1582-10-15'", "1582-10-15"),
        ("version: '3.5.0'", "date '1582-10-14'", "1582-10-14"),
        ("version: '3.5.0', legacyDateTime: ''", "date '1000-01-06'", "1000-01-01"),
        ("version: '2.4.8'", "date '1500-03-10'", None),
        ("version: '2.4.8'", "timestamptz '1899-12-31 23:00'", None),
        ("version: '2.4.8'", "timestamptz '1900-01-01'", "1900-01-01 00:00:00+00"),
        (
            "version: '3.5.0', legacyDateTime: '', timeZone: 'UTC'",
            "timestamptz '1000-01-06 01:00'",
            "1000-01-01 01:00:00+00",
        ),
    ],
)
def test_sparks_legacy_calendar_is_converted_or_refused(
    howdah, local, theirs, properties, stored, text
):
    pairs = ",".join(
        "'org.apache.spark." + each.replace(":", "':") for each in properties.split(", ")
    )
    result = howdah(
        "extract", local.write("x", theirs(f"select {stored}", f"kv_metadata {{{pairs}}}"))
    )
    assert result.text == (f"{text}\n" if text else "")
    assert ("legacy calendar" in result.stderr) == (text is None)


def test_columns_without_types_are_strings(howdah, local, duck, ours):
    [result] = howdah.ok("load", local.url("t"), *PARQUET, stdin='007,1.10,""\n1e5,,x\n').lines
    assert result["files"][0].endswith(".snappy.parquet")
    table = duck.sql(f"from {ours(local)}")
    assert table.columns == ["_c0", "_c1", "_c2"]
    assert table.fetchall() == [("007", "1.10", ""), ("1e5", None, "x")]


@pytest.mark.parametrize(
    ("kind", "given", "text"),
    [
        ("BOOL", "T\nno\n1", "true\nfalse\ntrue"),
        ("Integer", "007\n+5\n 6 \n1.0\n1e3", "7\n5\n6\n1\n1000"),
        (
            "NUMERIC(5, 2)",
            "1.5\n.5\n1.500\n0E-10\n-1e2\n0001",
            "1.50\n0.50\n1.50\n0.00\n-100.00\n1.00",
        ),
        ("double precision", "+1.50\ninf\nnan\n1E5", "1.5\nInfinity\nNaN\n100000"),
        ("varchar(3)", "longer", "longer"),
        ("datetime", "2027-01-02T07:11\n2027-01-02", "2027-01-02 07:11:00\n2027-01-02 00:00:00"),
        (
            "timestamp(6) with time zone",
            "2027-01-02T01:00:00.500000000+05:30\n2027-01-01T19:30:00.5Z\n"
            "2027-01-01 11:30:00.5-0800",
            "\n".join(["2027-01-01 19:30:00.5+00"] * 3),
        ),
        ("date", "4713-01-01 BC\n5874897-12-31", "4713-01-01 BC\n5874897-12-31"),
        ("timestamptz", "0001-01-01 00:00:00+00:53:28", "0001-12-31 23:06:32+00 BC"),
    ],
)
def test_other_spellings_of_types_and_values(howdah, local, kind, given, text):
    howdah.ok("load", local.url("t"), *PARQUET, "--schema", kind, stdin=given)
    assert howdah.ok("extract", local.url("t")).text == text + "\n"


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("boolean", ["2", "tru"]),
        ("tinyint", ["128", "-129", "1.5", "x", "-", ".", "1e", "1 2"]),
        ("bigint", ["9223372036854775808", "-9223372036854775809", "18446744073709551617"]),
        ("float", ["1e39", "1e-50", "0x10", "1f", "+-1"]),
        ("decimal(4,2)", ["1.005", "100", "1e2", "NaN", "1e4294967295"]),
        ("decimal(50,2)", ["1.005", "1" * 49, "Infinity"]),
        ("decimal", ["1.2.3", "x"]),
        (
            "date",
            ["2027-02-29", "1900-02-29", "2027-04-31", "0000-01-01", "2027-1-2", "9999999-01-01"],
        ),
        ("time", ["24:00:01", "07:60:00", "23:59:60", "07:11:00.1234567", "07:11:00."]),
        ("timestamp", ["2027-01-02 07:11:00+01", "2027-01-02T07:11:00Z", "294276-12-31 00:00:00"]),
        ("binary", ["00ff", "\\x0", "\\xzz"]),
    ],
)
def test_a_value_that_does_not_fit_is_a_bad_row(howdah, local, tmp_path, kind, values):
    text = "".join(f"ok,\nbad,{value}\n" for value in values)
    load = ("load", local.url("t"), *PARQUET, "--schema", f"a:string,b:{kind}")
    failed = howdah(*load, stdin=text, status=1)
    assert f"line 2: column 'b': '{values[0]}' does not fit {kind}" in failed.stderr
    assert local.tree() == []
    howdah.ok(*load, "--rejects", tmp_path / "rejects", stdin=text)
    assert howdah.ok("extract", local.url("t")).text == "ok,\n" * len(values)


def test_the_first_bad_row_is_named_whatever_its_column(howdah, local):
    failed = howdah(
        "load", local.url("t"), *PARQUET, "--schema", "int,int", stdin="1,1\n1,x\ny,1\n", status=1
    )
    assert "line 2: column '_c1': 'x'" in failed.stderr


def test_decimals_that_parquets_readers_lack_are_kept_as_strings(howdah, local, duck, ours):
    text = f"1.50,{'9' * 48}.25\nNaN,\n"
    howdah.ok("load", local.url("t"), *PARQUET, "--schema", "a:numeric,b:decimal(50,2)", stdin=text)
    assert duck.sql(f"from {ours(local)}").fetchall() == [("1.50", f"{'9' * 48}.25"), ("NaN", None)]
    assert howdah.ok("extract", local.url("t"), "--format", "jsonl").text == (
        f'{{"a":1.50,"b":{"9" * 48}.25}}\n{{"a":"NaN","b":null}}\n'
    )


def test_marks_of_an_unknown_version_are_refused(howdah, local, theirs):
    path = local.write("x", theirs("select 1", "kv_metadata {'howdah.version': '2'}"))
    assert "needs a newer howdah" in howdah("extract", path, status=1).stderr


def test_jsonl_has_bare_numbers_and_booleans(howdah, local, theirs):
    query = "select 1 a, '1' b, true c, 1.10 d, 'inf'::double e, date '2027-01-02' f, 1e300 g"
    assert howdah.ok("extract", local.write("x", theirs(query)), "--format", "jsonl").text == (
        '{"a":1,"b":"1","c":true,"d":1.10,"e":"Infinity","f":"2027-01-02","g":1e+300}\n'
    )


def test_random_values_mean_the_same_to_duckdb(howdah, local, duck, ours):
    chance = random.Random(1)

    def row():
        digits = chance.randrange(10 ** chance.randint(1, 38)) * chance.choice([1, -1])
        [double] = struct.unpack("<d", struct.pack("<Q", chance.randrange(0x7FF << 52)))
        return [f"{Decimal(f'{digits}e-7'):f}", repr(double), chance.randint(-(10**6), 10**8)]

    duck.execute("create table given (a varchar, b varchar, day int)")
    duck.execute("insert into given values " + ",".join(str(tuple(row())) for _ in range(2000)))
    duck.execute("""create table typed as select a::decimal(38,7) a, b::double b,
        date '1970-01-01' + day c, make_timestamp(day * 86399999977) d from given""")
    rows = [
        [f"{each.replace(' (BC)', '')} BC" if "BC" in each else each for each in values]
        for values in as_text(duck, "typed")
    ]
    howdah.ok(
        "load",
        local.url("t"),
        *PARQUET,
        "--schema",
        "decimal(38,7),double,date,timestamp",
        stdin=as_csv(rows),
    )
    assert as_text(duck, ours(local)) == as_text(duck, "typed")
    got = [line.split(",") for line in howdah.ok("extract", local.url("t")).text.splitlines()]
    assert [[a, float(b), c, d] for a, b, c, d in got] == [
        [a, float(b), c, d] for a, b, c, d in rows
    ]


def test_parquet_as_input_keeps_its_types(howdah, local, duck, theirs, ours):
    create_every_type(duck)
    local.write("in.parquet", theirs("from every"))
    howdah.ok("load", local.url("t"), *PARQUET, "--input", local.path("in.parquet"))
    table = ours(local)
    assert duck.sql(f"from {table}").types == duck.table("every").types
    assert as_text(duck, table) == as_text(duck, "every")
    assert (
        "Parquet" in howdah("load", local.url("u"), stdin=local.read("in.parquet"), status=1).stderr
    )
