import bz2
import csv
import gzip
import io
import json
import lzma
import os
import pty
import random
import subprocess
import tarfile
import zipfile

import pytest

AWKWARD = '1,"a,b","say ""hi""","two\nlines"\n007,1.10,1e5, x \n,"",\\N,é\n,,,\n'
AWKWARD_ROWS = [
    ["1", "a,b", 'say "hi"', "two\nlines"],
    ["007", "1.10", "1e5", " x "],
    [None, "", "\\N", "é"],
    [None, None, None, None],
]


def rows(howdah, *arguments):
    return howdah.ok("extract", *arguments, "--format", "jsonl").lines


def test_values_pass_through_unchanged(howdah, place):
    place.write("a.csv", AWKWARD)
    assert howdah.ok("extract", place.url()).text == AWKWARD
    assert rows(howdah, place.url()) == AWKWARD_ROWS


def test_tsv_escapes_and_has_its_own_null(howdah, local):
    local.write("a", '"a\tb","c\nd",\\N,,""\n')
    assert howdah.ok("extract", local.url(), "--format", "tsv").text == (
        "a\\tb\tc\\nd\t\\\\N\t\\N\t\n"
    )


def test_null_the_empty_string_and_the_null_text_stay_apart(howdah, local):
    local.write("a", 'NA,"NA",,""\n')
    assert rows(howdah, local.url(), "--null", "NA") == [[None, "NA", "", ""]]
    assert howdah.ok("extract", local.url(), "--null", "NA").text == ',NA,"",""\n'
    assert howdah.ok("extract", local.url(), "--input-null", "NA").text == '"NA","NA",NA,""\n'
    result = howdah("extract", local.url(), "--format", "tsv", "--input-null", "NA", status=1)
    assert "line 1: the value in column 1 is the text for null" in result.stderr


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["\na\n\n\nb"], [[None], ["a"], [None], [None], ["b"]]),
        (["\r\na,b\r\n\r\n,\r\n"], [["a", "b"], [None, None]]),
        (["\n", "", "a,b\n", "\n"], [["a", "b"]]),
        (["\n\n", "\n"], [[None]] * 3),
        (["\ufeffa,b\rc,d", "\ufeffe,f"], [["a", "b"], ["c", "d"], ["e", "f"]]),
        (['5" nail,6"\n'], [['5" nail', '6"']]),
        (["ORCHID,SEQ\n", "PAR1,BZh9\n"], [["ORCHID", "SEQ"], ["PAR1", "BZh9"]]),
    ],
)
def test_blank_lines_line_ends_and_marks(howdah, local, files, expected):
    local.populate({f"part-{i}": text for i, text in enumerate(files)})
    assert rows(howdah, local.url()) == expected


def test_headers(howdah, place):
    place.populate({"a": "id;name\n1;x\n", "b": "", "c": 'id;"name"\r\n2;y\n', "d": "id;name\n"})
    stored = (place.url(), "--stored-header", "--stored-delimiter", ";")
    assert howdah.ok("extract", *stored).text == "1,x\n2,y\n"
    assert howdah.ok("extract", *stored, "--header", "--delimiter", "\\t").text == (
        "id\tname\n1\tx\n2\ty\n"
    )
    assert rows(howdah, *stored, "--limit", 1) == [{"id": "1", "name": "x"}]
    assert rows(howdah, *stored, "--columns", "k,v")[1] == {"k": "2", "v": "y"}
    place.write("e", "name;id\nz;3\n")
    error = howdah("extract", *stored, status=1).stderr
    assert f"{place.url('e')}, line 1: the header is 'name,id', but in {place.url('a')}" in error


@pytest.mark.parametrize(
    ("text", "options", "status", "message"),
    [
        ('a,b\n"c\nd",e\nf\n', [], 1, "/f, line 4: the row has 1 field"),
        ('a,b\nc,"d\ne,f\n', [], 1, "/f, line 2: a quote opens here and is never closed"),
        ('a,"b"c\n', [], 1, "/f, line 1: text follows a closing quote"),
        ("a\x01b\nc\x01d\n", [], 1, "give --stored-delimiter '\\001'"),
        (b"a\n\xe9\n", ["--format", "jsonl"], 1, "/f, line 2: the text is not UTF-8"),
        ("a\n日\n", ["--encoding", "latin1"], 1, "line 2: a character cannot be written in latin1"),
        ("a,b\n", ["--columns", "x"], 1, "the row has 2 fields, but --columns names 1"),
        ("a,a\n", ["--stored-header", "--format", "jsonl"], 1, "'a' comes twice"),
        ("a,b\n", ["--header"], 2, "give --stored-header or --columns"),
        ("a,b\n", ["--null", "x,y"], 2, "--null cannot hold the delimiter"),
        ("a,b\n", ["--delimiter", "::"], 2, "--delimiter must be one ASCII character"),
        ("a,b\n", ["--encoding", "ascii//TRANSLIT"], 2, "is not known"),
        ("a,b\n", ["--dialect", "excel"], 2, "--dialect excel is not supported"),
    ],
)
def test_an_error_names_its_cause_and_leaves_the_output_alone(
    howdah, local, tmp_path, text, options, status, message
):
    local.write("f", text)
    (tmp_path / "out").write_text("before")
    result = howdah("extract", local.url(), "--output", "out", *options, status=status)
    assert message in result.stderr
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {"out": "before"}


def test_which_files_are_read(howdah, place):
    names = ["_h", ".h", "_tmp/x", "a", "b._COPYING_", "c.csv", ".howdah-load-1/p"]
    place.populate({name: name + "\n" for name in names} | {"_SUCCESS": ""})

    def read(*options, name=""):
        return howdah.ok("extract", place.url(name), *options).text.split()

    assert read() == ["a", "c.csv"]
    assert read("--hidden", "--recursive") == [".h", "_h", "_tmp/x", "a", "c.csv"]
    assert read(name="_h") == ["_h"]
    place.populate({name: name + "\n" for name in ["b/1.csv", "b/c/2", "b.d"]})
    assert "give --recursive" in howdah("extract", place.url(), status=1).stderr
    assert read("--recursive") == ["a", "b/1.csv", "b/c/2", "b.d", "c.csv"]
    assert read("--glob", "*.csv") == ["c.csv"]
    assert read("--glob", "**.csv") == ["b/1.csv", "c.csv"]
    assert read("--glob", "b", "--glob", "!*.csv", "--recursive") == ["b/c/2"]
    assert "no files to read" in howdah.ok("extract", place.url(), "--glob", "z").stderr
    howdah("extract", place.url("missing"), status=3)


def test_links_are_followed_to_files_and_at_the_top(howdah, local):
    local.write("real/a", "1\n")
    local.symlink("real/b", "real/a")
    local.symlink("link", "real")
    assert howdah.ok("extract", local.url("link")).text == "1\n1\n"


def test_many_small_files_and_a_large_one_keep_their_order(howdah, place):
    dice = random.Random(1)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [i, dice.choice(["plain", 'a "quote"', "a\nline\n", "a,b"]) * 9] for i in range(200_000)
    )
    files = {f"part-{i:02}": f"{i},small\n" for i in range(70)} | {"part-35": text.getvalue()}
    place.populate(files)
    assert howdah.ok("extract", place.url()).text == "".join(files.values())


def test_gzip_by_name_or_content(howdah, place):
    members = gzip.compress(b"1,a\n2,") + gzip.compress(b"") + gzip.compress(b"b\n")
    named = io.BytesIO()
    with gzip.GzipFile("name.csv", "wb", fileobj=named) as file:
        file.write(b"3,c")
    place.populate({"a.gz": members, "b": named.getvalue(), "c": "4,d\n"})
    assert howdah.ok("extract", place.url()).text == "1,a\n2,b\n3,c\n4,d\n"


GZIP = gzip.compress(b"1,a\n" * 1000)


@pytest.mark.parametrize("data", [b"", GZIP[:20], GZIP[:-1], GZIP[:-8] + bytes(8), b"1,a\n"])
def test_damaged_gzip_is_an_error(howdah, local, data):
    url = local.write("a.gz", data)
    error = howdah("extract", local.url(), status=1).stderr
    assert url in error
    assert "gzip" in error


def archive(kind):
    data = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(data, "w") as file:
            file.writestr("a.csv", "1,2\n")
    else:
        with tarfile.open(fileobj=data, mode="w:gz") as file:
            file.addfile(tarfile.TarInfo("a.csv"))
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("x", b"PARE\x15\x04\x15\x10,\x15\x02\x00PARE", "encrypted Parquet"),
        ("x", b"ORC\x11\x00\x00\x0a\x06", "ORC"),
        ("x", b"Obj\x01\x04\x16avro.schema", "Avro"),
        ("x", b"SEQ\x05\x19org.apache.hadoop.io.Text", "SequenceFile version 5"),
        ("x", gzip.compress(bz2.compress(b"1,2\n")), "bzip2 inside gzip"),
        ("x.snappy", b"\xff\x06\x00\x00sNaPpY", "Snappy-framed"),
        ("x", lzma.compress(b"1,2\n"), "xz"),
        ("x", archive("zip"), "zip"),
        ("x", archive("tar"), "tar"),
        ("x", b"\x00\x00\x00\x04\x00\x00\x00\x06\x04\x0c1,2\n", "binary"),
        ("x", "1,2\n".encode("utf-16"), "UTF-16"),
        ("x", "1,2\n".encode("utf-16-le"), "UTF-16"),
        ("x", "1,2\n".encode("utf-16-be"), "UTF-16"),
        ("x.snappy", b"1,2\n", "Snappy"),
        ("x.deflate", b"1,2\n", "deflate"),
        ("x.LZ4", b"1,2\n", "LZ4"),
        ("x.lzo_deflate", b"1,2\n", "LZO"),
        ("delta_0000001_0000001_0000/bucket_00000", b"1,2\n", "Hive ACID"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_refused_by_name(howdah, local, name, data, kind):
    local.write(name, data)
    result = howdah("extract", local.url(), "--recursive", status=1)
    assert kind in result.stderr.replace(local.url(), "")
    assert result.stdout == b""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["out.csv", "new/out.csv.gz"])
def test_output_file(howdah, local, tmp_path, name, encoding):
    local.populate({"a": "1,é\n", "b": "2,€\n"})
    options = ["--columns", "k,v", "--header", "--encoding", encoding, "--report", "report"]
    assert howdah.ok("extract", local.url(), "--output", name, *options).stdout == b""
    data = (tmp_path / name).read_bytes()
    text = (gzip.decompress(data) if name.endswith(".gz") else data).decode(encoding)
    assert text == "k,v\n1,é\n2,€\n"
    report = json.loads((tmp_path / "report").read_text())
    assert (report["count"], report["bytes"]) == (2, len(data))


def test_the_output_is_never_a_file_being_read(howdah, local, tmp_path):
    local.write("a", "1\n")
    (tmp_path / "link").symlink_to(local.path("a"))
    for output in (local.path("a"), "link"):
        result = howdah("extract", local.url(), "--output", output, status=2)
        assert "one of the files being read" in result.stderr
    with (local.root / "a").open("ab") as appended:
        command = [howdah.binary, "extract", local.url()]
        assert subprocess.call(command, stdout=appended, env=howdah.environment) == 2
    assert local.files() == {"a": b"1\n"}


def test_a_terminal_gets_no_control_characters(howdah, local):
    local.write("a", "1,\x1b[2J\n")
    ours, theirs = pty.openpty()
    subprocess.check_call(
        [howdah.binary, "extract", local.url()], stdout=theirs, env=howdah.environment
    )
    shown = os.read(ours, 100)
    os.close(ours)
    os.close(theirs)
    assert b"[2J" in shown
    assert b"\x1b" not in shown


@pytest.mark.parametrize("store", ["hdfs", "webhdfs"])
@pytest.mark.parametrize("count", [0, 1, 50_000])
def test_half_a_row_of_an_open_file_is_left_out(howdah, request, store, count):
    place, rows = request.getfixturevalue(store), b"1,alpha\n" * count
    with place.oracle.open(place.path("t/a")) as stream:
        stream.write(rows + b"2,be")
        assert howdah.ok("extract", place.url("t")).stdout == rows
        stream.write(b"ta")
    assert howdah.ok("extract", place.url("t")).stdout == rows + b"2,beta\n"
