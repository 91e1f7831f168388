"""What the documentation of Sqoop2's HDFS connector shows, done with extract and load."""

THREE_SPELLINGS = "1,\\N\n2,null\n3,NULL\n"


def test_only_the_chosen_null_text_is_null(howdah, place):
    place.write("in", THREE_SPELLINGS)
    rows = howdah.ok("extract", place.url(), "--null", "\\N", "--format", "jsonl").lines
    assert rows == [["1", None], ["2", "null"], ["3", "NULL"]]


def test_without_an_override_no_text_is_null(howdah, place):
    place.write("in", THREE_SPELLINGS)
    rows = howdah.ok("extract", place.url(), "--format", "jsonl").lines
    assert rows == [["1", "\\N"], ["2", "null"], ["3", "NULL"]]


def test_null_is_stored_as_the_chosen_text(howdah, place):
    table = [{"Id": 1, "Value": None}, {"Id": 2, "Value": "value"}]
    result = howdah.ok("load", place.url(), "--format", "jsonl", "--null", "\\N", stdin=table)
    [name] = result.lines[0]["files"]
    assert place.read(name) == b"1,\\N\n2,value\n"


def test_each_loader_makes_a_file_and_all_end_in_the_output_directory(howdah, place):
    options = ("--parts", 2, "--compress", "GZIP")
    first = howdah.ok("load", place.url(), *options, stdin="1,a\n2,b\n").lines[0]["files"]
    more = howdah.ok("load", place.url(), "--append", stdin="3,c\n").lines[0]["files"]
    assert [name.endswith(".gz") for name in first + more] == [True, True, False]
    assert place.tree() == ["_SUCCESS", *first, *more]
    assert howdah.ok("extract", place.url()).text == "1,a\n2,b\n3,c\n"


def test_the_uri_wins_over_the_configuration_directory(howdah, hdfs, local):
    hdfs.write("in", "1,hdfs\n")
    local.write("in", "1,local\n")
    assert howdah.ok("extract", hdfs.path()).text == "1,hdfs\n"
    assert howdah.ok("extract", local.path(), "--fs", "file:///").text == "1,local\n"


def test_the_null_value_replaces_sqoop2s_own(howdah, local):
    local.write("in", THREE_SPELLINGS)
    extract = ("extract", local.url(), "--dialect", "sqoop2", "--format", "jsonl")
    assert howdah.ok(*extract, "--null", "\\N").lines == [["1", None], ["2", "null"], ["3", "NULL"]]
    assert howdah.ok(*extract).lines == [["1", "N"], ["2", "null"], ["3", None]]


def test_the_loaders_example_in_sqoop2s_dialect(howdah, local):
    load = ("load", local.url(), "--dialect", "sqoop2", "--header", "--overwrite")
    for options, expected in [(["--null", "\\N"], b"1,\\N\n2,value\n"), ([], b"1,NULL\n2,value\n")]:
        [name] = howdah.ok(*load, *options, stdin="Id,Value\n1,\n2,value\n").lines[0]["files"]
        assert local.read(name) == expected
