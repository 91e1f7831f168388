import gzip
import signal

import pytest

from harness.waiting import wait_until

OLD = {"t/_SUCCESS": b"", "t/old": b"0,old\n"}


def parts(place, name="t"):
    files = place.files(name)
    assert bool(files.pop("_SUCCESS")) == ("objects" in place.traits)  # There it names the load.
    assert all(each.startswith("part-") for each in files)
    return [files[each] for each in sorted(files)]


def numbered(count):
    return "".join(f'{i},"line\n{i}"\n' for i in range(count))


def test_a_new_directory_appears_whole(howdah, place):
    text = '007,"a,b",\n1.10,"",x\n'
    [result] = howdah.ok("load", place.url("in/t"), stdin=text).lines
    [name] = result.pop("files")
    assert result == {
        "path": place.url("in/t"),
        "status": "loaded",
        "rows": 2,
        "bytes": len(text),
        "trash": None,
    }
    assert place.tree() == ["in/", "in/t/", "in/t/_SUCCESS", f"in/t/{name}"]
    assert place.read(f"in/t/{name}") == text.encode()


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("id,name\n1,é\n2,\n", []),
        ('\ufeff"id","name"\r\n\r\n1,"é"\r\n2,', []),
        ("id,name\r1,é\r2,\r", []),
        ("id;name\n1;é\n2;NULL\n", ["--delimiter", ";", "--input-null", "NULL"]),
        ("Orders\r\n\r\nid,name\r\n1,é\r\n2,\r\n", ["--skip-lines", 1]),
        ("a,\n1,é\n2,\n", ["--columns", "id,name"]),
        ("id\tname\n1\té\n2\t\\N\n", ["--format", "tsv"]),
        ("id,name\n1,é\n2,\n".encode("cp1252"), ["--encoding", "windows-1252"]),
        ("id,name\n1,é\n2,\n".encode("utf-16"), ["--encoding", "UTF-16"]),
        (gzip.compress("id,name\n1,é\n2,\n".encode()), []),
        ('id,name\n1,é\n2,\n3,"never closed', ["--limit", 2]),
    ],
)
def test_ways_of_saving_give_the_same_rows(howdah, local, data, options):
    howdah.ok(
        "load", local.url("t"), "--header", "--stored-header", "--null", "\\N", *options, stdin=data
    )
    assert parts(local) == ["id,name\n1,é\n2,\\N\n".encode()]


def test_jsonl_keeps_numbers_as_written_and_matches_keys(howdah, local):
    text = (
        '{"a": 1.10 , "b": "\\u00e9\\n", "c": {"x": [1e5, null]} }\n \n'
        '{"c": true, "a": 123456789012345678901234567890}\r\n'
        '["", null, []]'
    )
    howdah.ok("load", local.url("t"), "--format", "jsonl", "--stored-header", stdin=text)
    assert parts(local)[0].decode() == (
        'a,b,c\n1.10,"é\n","{""x"": [1e5, null]}"\n123456789012345678901234567890,,true\n"",,[]\n'
    )


JSONL = ["--format", "jsonl"]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("1,a\n2,b,c\n", [], "standard input, line 2: the row has 3 fields"),
        ("id;price\n1;2,5\n", [], "give --delimiter ';'"),
        ("1;2,5;x\n2;3,5;y\n", [], "give --delimiter ';'"),
        ("1,5;2,5\n3,5;4,5\n", [], "give --delimiter ';'"),
        ("Orders\nid;name\n1;a\n", [], "give --delimiter ';'"),
        ("sep=,\na,b\n", [], "Excel's sep= line"),
        ("a,b\n  \nc,d\n", [], "line 2: the line has no fields but is not empty"),
        ('"a"\t"b"\n', [], "give --delimiter '\\t'"),
        ("Orders\nid,name\n1,a\n", ["--header"], "--skip-lines"),
        ("Orders,\nid,name\n1,a\n", ["--header"], "--skip-lines"),
        ("Orders,,\na,b,c\n1,2,3\n", ["--header", "--columns", "x,y,z"], "this is a title"),
        (b"1,a\n2,\xe9\n", [], "line 2: the text is not UTF-8; name its encoding with --encoding"),
        ("1,a\n".encode("utf-16"), [], "--encoding UTF-16"),
        (gzip.compress(b"1,a\n")[:-3], [], "cut short"),
        ('{"a":1}\n', [], "--format jsonl"),
        ("a\tC:\\data\n", ["--format", "tsv"], "line 1: a backslash starts no escape"),
        ('{"a":1}\n{"b":2}\n', JSONL, "line 2: the key 'b' is not among the columns"),
        ('{"a":1}\n{"a":1,"a":2}\n', JSONL, "line 2: the key 'a' comes twice"),
        ("k,v\n1,a\n", ["--format", "tsv", "--header"], "give --format csv --delimiter ','"),
        ("k;v\n1;a\n", ["--format", "tsv", "--header"], "give --format csv --delimiter ';'"),
        ("1,a\n2,b\n", ["--format", "tsv"], "give --format csv --delimiter ','"),
        pytest.param(("field;" * 20_000 + "\n") * 2, [], "seem to be separated by ';'", id="wide"),
        ('"k"\t"v"\n1\t"a"\n', ["--format", "tsv", "--header"], "the names are in quotes"),
        ('[{"a":1},{"a":2}]', JSONL, "this is one JSON array"),
        ('[\n  {"a":1},\n  {"a":2}\n]\n', JSONL, "this is one JSON array"),
        ("[1,2]\n[1]\n", JSONL, "line 2: the row has 1 field"),
        *(
            (f'{{"a":1}}\n{line}\n', JSONL, "line 2: jsonl needs one whole JSON object or array")
            for line in ['{"a":1', '{"a":01}', '{"a":[tru]}', '{"a":1}{"a":2}', "1", "[" * 9999]
        ),
        *(
            (f'{{"a":1}}\n{line}\n', JSONL, "line 2: jsonl needs one whole JSON object or array")
            for line in ['{"a":"b":"c"}', '{"a":"b"x}', '{"a":"b" "c"}', '{"a":"\t"}', '{"a"x:1}']
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_named_and_changes_nothing(howdah, local, data, options, message):
    local.populate(OLD)
    for arguments in ([local.url("t"), "--overwrite"], [local.url("new")]):
        assert message in howdah("load", *arguments, *options, stdin=data, status=1).stderr
    assert local.tree() == ["t/", *OLD]
    assert local.files() == OLD


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--append", "--overwrite"], "exclude each other"),
        (["--compress", "brotli"], "--compress brotli is not supported"),
        (["--file-format", "orc"], "--file-format orc is not supported"),
        (["--stored-header"], "give --header or --columns"),
        (["--parts", 10001], "at most 10000"),
        (["--columns", "a,a"], "comes twice"),
    ],
)
def test_wrong_usage(howdah, local, options, message):
    assert message in howdah("load", local.url("t"), *options, stdin="1,2\n", status=2).stderr
    assert local.tree() == []


@pytest.mark.parametrize(("encoding", "letter"), [("cp1255", "\u05d1"), ("cp1258", "a")])
def test_a_last_letter_that_could_take_an_accent_is_kept(howdah, local, encoding, letter):
    howdah.ok("load", local.url("t"), "--encoding", encoding, stdin=f"1,{letter}".encode(encoding))
    assert parts(local) == [f"1,{letter}\n".encode()]


def test_one_column_that_looks_like_several_is_read_back(howdah, local):
    howdah.ok("load", local.url("t"), "--delimiter", ",", stdin="a;b\n\nc;d\n")
    assert howdah.ok("extract", local.url("t"), *JSONL).lines == [["a;b"], [None], ["c;d"]]


@pytest.mark.parametrize(
    ("data", "options", "rows"),
    [
        ("k,v\n1,a\n", ["--format", "tsv", "--header", "--delimiter", "\\t"], [["1,a"]]),
        ("1,a\n2,b\n", ["--format", "tsv", "--columns", "v"], [["1,a"], ["2,b"]]),
        ("a, b\nc\n", ["--format", "tsv"], [["a, b"], ["c"]]),
        ('[ "a" , "" ,"é"]\n["\\n","b" ,"" ]', JSONL, [["a", "", "é"], ["\n", "b", ""]]),
        ("[[1],{}]", [*JSONL, "--columns", "a,b"], [["[1]", "{}"]]),
        ("[[1],2]", JSONL, [["[1]", "2"]]),
        ("[[1]]\n[[2]]", JSONL, [["[1]"], ["[2]"]]),
    ],
)
def test_what_only_looks_like_another_format_is_read(howdah, local, data, options, rows):
    howdah.ok("load", local.url("t"), *options, stdin=data)
    assert howdah.ok("extract", local.url("t"), *JSONL).lines == rows


def test_several_inputs(howdah, local, tmp_path):
    (tmp_path / "a.csv").write_text("k,v\n1,a")
    (tmp_path / "b.gz").write_bytes(gzip.compress(b"k,v\n3,c\n"))
    howdah.ok("load", local.url("t"), "--input", "a.csv", "-", "b.gz", "--header", stdin="k,v\n2,b")
    assert parts(local) == [b"1,a\n2,b\n3,c\n"]
    howdah.ok("load", "--input", "a.csv", local.url("u"))
    assert "nope" in howdah("load", local.url("v"), "--input", "a.csv", "nope", status=3).stderr
    assert not local.exists("v")


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("count", [0, 3, 100_000])
def test_parts_share_the_rows_in_order(howdah, place, tmp_path, piped, count):
    text = numbered(count)
    (tmp_path / "in").write_text(text)
    options = ["--parts", 3, "--compress", "gzip", "--columns", "k,v", "--stored-header"]
    howdah.ok("load", place.url("t"), *options, "--input", "-" if piped else "in", stdin=text)
    files = [gzip.decompress(each).decode() for each in parts(place)]
    assert len(files) == 3
    assert all(each.startswith("k,v\n") for each in files)
    assert "".join(each[4:] for each in files) == text
    assert min(map(len, files)) > 0.8 * max(map(len, files))
    assert howdah.ok("extract", place.url("t"), "--stored-header").text == text


def test_a_directory_with_data_needs_append_or_overwrite(howdah, place):
    place.populate(OLD)
    error = howdah("load", place.url("t"), stdin="1,a\n", status=1).stderr
    assert "give --append or --overwrite" in error
    assert "is a file" in howdah("load", place.url("t/old"), "--overwrite", status=1).stderr
    assert place.files() == OLD


def test_append_adds_after_earlier_loads(howdah, place):
    for text in ("1,a\n", "2,b\n", "", "3,c\n"):
        howdah.ok("load", place.url("t"), "--append", stdin=text)
    assert parts(place) == [b"1,a\n", b"2,b\n", b"3,c\n"]
    error = howdah("load", place.url("t"), "--append", stdin="4,d,x\n", status=1).stderr
    assert "its rows have 2 columns, but the new ones have 3" in error


def test_append_refuses_another_header(howdah, local):
    options = (local.url("t"), "--append", "--header", "--stored-header")
    howdah.ok("load", *options, stdin="a,b\n1,2\n")
    assert "its header is 'a,b'" in howdah("load", *options, stdin="b,a\n2,1\n", status=1).stderr


@pytest.mark.parametrize(
    "options", [[], ["--file-format=sequence"], ["--compress=gzip"], ["--partition-by=k"]]
)
def test_append_refuses_columns_that_changed_places(howdah, local, options):
    load = ("load", local.url("t"), "--append", *options)
    howdah.ok(*load, "--header", stdin="k,from,to\n1,x,y\n")
    howdah.ok(*load, "--header", stdin="k, From,TO\n1,x,y\n")
    howdah.ok(*load, "--header", stdin="k,renamed,too\n1,x,y\n")
    before = local.files()
    for form, text in (
        ("--header", "k,to,from\n2,y,x\n"),
        ("--header", "k,too,renamed\n2,y,x\n"),
        ("--format=jsonl", '{"k":2,"to":"y","from":"x"}\n'),
    ):
        assert "in another order" in howdah(*load, form, stdin=text, status=1).stderr
    assert local.files() == before


def test_the_label_of_a_column_order_never_changes(howdah, local):
    [result] = howdah.ok("load", local.url("t"), "--header", stdin="b,a\n1,2\n").lines
    assert result["files"][0].endswith("-c78ed67e29f01-00000.csv")


@pytest.mark.parametrize(
    ("option", "mend"),
    [
        ("--file-format=parquet", "give its --file-format"),
        ("--file-format=sequence", "give its --file-format"),
        ("--dialect=sqoop2", "and --dialect"),
        ("--dialect=hive", "give --stored-delimiter '\\001'"),
        ("--stored-delimiter=;", "give --stored-delimiter ';'"),
        ("--stored-header", "give --stored-header"),
    ],
)
def test_an_append_that_forgets_the_form_of_the_table_is_refused(howdah, local, option, mend):
    load = ("load", local.url("t"), "--append", "--header")
    for _ in range(2):
        howdah.ok(*load, option, stdin="a,b\n1,x\n2,y\n")
    before = local.files()
    assert mend in howdah(*load, stdin="a,b\n3,z\n", status=1).stderr
    assert local.files() == before


def test_parquet_is_not_appended_to_text_that_others_wrote(howdah, local):
    local.write("t/000000_0", "1,x\n")
    load = ("load", local.url("t"), "--append", "--header")
    error = howdah(*load, "--file-format=parquet", stdin="a,b\n2,y\n", status=1).stderr
    assert "000000_0 has another format" in error
    howdah.ok(*load, stdin="a,b\n2,y\n")


def test_overwrite_replaces_everything(howdah, place):
    place.populate(OLD | {"t/sub/x": "x", "t/.hidden": "h"})
    howdah.ok("load", place.url("t"), "--overwrite", stdin="1,new\n")
    assert parts(place) == [b"1,new\n"]
    assert len(place.tree()) == 3


def test_what_is_replaced_goes_to_the_trash(howdah, hdfs):
    hdfs.populate(OLD)
    options = ("--overwrite", "-D", "fs.trash.interval=60")
    [trash] = howdah.ok("load", hdfs.url("t"), *options, stdin="1,new\n").column("trash")
    assert trash.startswith(hdfs.cluster.url + hdfs.trash("t/"))
    assert howdah.ok("extract", trash).text == "0,old\n"


def test_an_existing_directory_keeps_its_identity_and_mode(howdah, local):
    local.mkdir("t")
    local.chmod("t", 0o710)
    local.symlink("link", "t")
    before = (local.root / "t").stat()
    howdah.ok("load", local.url("link"), stdin="1\n")
    howdah.ok("load", local.url("link"), "--overwrite", stdin="2\n")
    after = (local.root / "t").stat()
    assert (after.st_ino, after.st_mode) == (before.st_ino, before.st_mode)
    assert parts(local) == [b"2\n"]


@pytest.mark.parametrize(("text", "options"), [("", []), ("\n", []), ("a,b\n", ["--header"])])
def test_nothing_replaces_data_only_if_allowed(howdah, local, text, options):
    local.populate(OLD)
    arguments = ("load", local.url("t"), "--overwrite", *options)
    assert "--allow-empty" in howdah(*arguments, stdin=text, status=1).stderr
    assert local.files() == OLD
    howdah.ok(*arguments, "--allow-empty", stdin=text)
    assert len(parts(local)) == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.needs("renames")
def test_a_stopped_load_harms_nothing_and_blocks_nothing(howdah, place, number):
    place.populate(OLD)
    running = howdah.popen("load", place.url("t"), "--overwrite")
    running.send(numbered(100_000))
    wait_until(lambda: any("part-" in name for name in place.tree()), "a first part")
    running.process.send_signal(number)
    running.process.wait()
    if number == signal.SIGTERM:
        assert place.tree() == ["t/", *OLD]
    assert howdah.ok("extract", place.url("t"), "--hidden").text == "0,old\n"
    howdah.ok("load", place.url("t"), "--overwrite", stdin="1,new\n")
    assert howdah.ok("extract", place.url("t")).text == "1,new\n"


@pytest.mark.parametrize("mode", [[], ["--append"], ["--overwrite"]])
def test_loads_at_once(howdah, place, mode):
    texts = [f"{i},x\n" * 3 for i in range(6)]
    running = [howdah.popen("load", place.url("t"), "--parts", 3, *mode) for _ in texts]
    for each, text in zip(running, texts, strict=True):
        each.send(text)
    for each in running:
        each.process.stdin.close()
    loaded = [text for each, text in zip(running, texts, strict=True) if each.process.wait() == 0]
    assert len(loaded) == (6 if mode else 1) or (mode and loaded and not place.renames_exactly)
    found = "".join(sorted(howdah.ok("extract", place.url("t")).text.splitlines(keepends=True)))
    assert found in (["".join(loaded)] if mode == ["--append"] else loaded)
    assert len(place.tree()) == 2 + len(found.splitlines())


@pytest.mark.needs("renames")
def test_the_documented_commit_format_is_read_and_undone(howdah, place):
    load = "20250101T000000000-0123abcd"
    held = f"t/.howdah-commit/v1.{load}"
    place.populate(
        {
            "t/a": "1\n",
            f"t/part-{load}-00000.csv": "new\n",
            f"{held}/old/b": "2\n",
            f"{held}/new/_SUCCESS": "",
        }
    )
    assert howdah.ok("extract", place.url("t")).text == "1\n2\n"
    place.set_mtime("t", 1e9)
    howdah.ok("load", place.url("t"), "--append", stdin="3\n")
    assert list(place.files("t").values()) == [b"", b"1\n", b"2\n", b"3\n"]
    place.mkdir(f"t/.howdah-commit/v9.{load}")
    assert "upgrade" in howdah("extract", place.url("t"), status=1).stderr


def leave_a_dead_overwrite(place):
    """It has set k=1 and k=2 aside, and moved its own k=1 in."""
    load = "20250101T000000000-0123abcd"
    held = f"t/.howdah-commit/v2.{load}"
    place.populate(
        {
            f"t/k=1/part-{load}-00000.csv": "dead\n",
            f"{held}/directories": "\nk=1\n",
            f"{held}/new/_SUCCESS": "",
            f"{held}/old/k=1/a": "1\n",
            f"{held}/old/k=2/j=1/b": "2\n",
        }
    )
    place.set_mtime("t", 1e9)


@pytest.mark.needs("renames")
def test_a_partition_is_read_and_replaced_after_its_tables_overwrite_died(howdah, place):
    leave_a_dead_overwrite(place)
    assert howdah.ok("extract", place.url("t/k=1")).text == "1\n"
    assert howdah.ok("extract", place.url("t/k=2/j=1")).text == "2\n"
    howdah.ok("load", place.url("t/k=1"), "--overwrite", stdin="3\n")
    rows = howdah.ok("extract", place.url("t"), "--recursive", "--no-partition-columns")
    assert rows.text == "3\n2\n"


@pytest.mark.needs("renames")
def test_recovery_names_what_another_program_put_in_its_way(howdah, place):
    leave_a_dead_overwrite(place)
    place.mkdir("t/k=2")
    place.populate({"t/k=1/theirs": "4\n"})
    place.set_mtime("t", 1e9)
    refusal = howdah("load", place.url("t/k=1"), "--append", stdin="3\n", status=1).stderr
    assert place.url("t/k=1") in refusal and "/old/k=1; move one of them" in refusal
    assert place.read("t/k=1/theirs") == b"4\n"
    howdah.ok("delete", place.url("t/k=1/theirs"))
    place.set_mtime("t", 1e9)
    howdah.ok("load", place.url("t/k=1"), "--append", stdin="3\n")
    rows = howdah.ok("extract", place.url("t"), "--recursive", "--no-partition-columns")
    assert rows.text == "1\n3\n2\n"
