import shlex

import pytest

JSONL = ["--format", "jsonl"]
PLAIN = [["007", "a b", None], ["1e5", "", "é\\"]]


def stored(howdah, local, rows, *options):
    [name] = howdah.ok("load", local.url("t"), *JSONL, *options, stdin=rows).lines[0]["files"]
    return name, local.read(f"t/{name}").decode()


@pytest.mark.parametrize(
    ("dialect", "extension", "usual", "changed"),
    [
        ("csv", ".csv", '007,a b,\n1e5,"",é\\\n', '007|a b|NA\n1e5|""|é\\\n'),
        ("tsv", ".tsv", "007\ta b\t\\N\n1e5\t\té\\\\\n", "007|a b|NA\n1e5||é\\\\\n"),
        ("hive", ".txt", "007\1a b\1\\N\n1e5\1\1é\\\n", "007|a b|NA\n1e5||é\\\n"),
        ("sqoop1", ".txt", "007,a b,null\n1e5,,é\\\n", "007|a b|NA\n1e5||é\\\n"),
        ("sqoop2", ".txt", "007,a b,NULL\n1e5,'','é\\\\'\n", "007|a b|NA\n1e5|''|'é\\\\'\n"),
    ],
)
def test_each_dialect_both_ways(howdah, local, dialect, extension, usual, changed):
    for more, expected in [([], usual), (["--null", "NA", "--stored-delimiter", "|"], changed)]:
        options = ["--dialect", dialect, *more]
        name, text = stored(howdah, local, PLAIN, *options, "--overwrite")
        assert name.endswith(extension)
        assert text == expected
        assert howdah.ok("extract", local.url("t"), *JSONL, *options).lines == PLAIN


@pytest.mark.parametrize("dialect", ["csv", "tsv", "sqoop2"])
def test_awkward_values_and_names_survive(howdah, local, dialect):
    values = ["\ufeffa", "NULL", "\\N", "", None, "a,b\tc", "'\"", "\r\n", "\0\x1a", '["a\\"b"]']
    rows = [{"it's, \\N": value, "NULL": "x"} for value in values]
    options = ["--dialect", dialect, "--stored-header"]
    stored(howdah, local, rows, *options)
    assert howdah.ok("extract", local.url("t"), *JSONL, *options).lines == rows


@pytest.mark.parametrize(
    ("dialect", "value", "cause"),
    [
        ("hive", "a\1b", "holds the delimiter"),
        ("hive", "a\nb", "holds a line end"),
        ("hive", "\\N", "is the text for null"),
        ("hive", "\ufeffa", "starts with a byte order mark"),
        ("sqoop1", "a,b", "holds the delimiter"),
        ("sqoop1", "a\rb", "holds a line end"),
        ("sqoop1", "null", "is the text for null"),
    ],
)
def test_what_a_dialect_cannot_hold_is_an_error(howdah, local, dialect, value, cause):
    rows = [{"v": "fine"}, {"v": value}]
    result = howdah("load", local.url("t"), *JSONL, "--dialect", dialect, stdin=rows, status=1)
    assert f"line 2: the value in column 'v' {cause}" in result.stderr
    assert local.tree() == []


@pytest.mark.parametrize(
    ("dialect", "delimiter", "null"), [("hive", "\1", "\\N"), ("sqoop1", ",", "null")]
)
def test_a_file_with_escapes_is_told_how_to_be_read(howdah, local, dialect, delimiter, null):
    path = local.write("a", f"1|{null}\n2|a\\|b\\\\c\\n\n".replace("|", delimiter))
    advice = howdah("extract", path, "--dialect", dialect, status=1).stderr
    options = shlex.split(advice.partition("escapes, give ")[2])
    rows = howdah.ok("extract", path, *options, *JSONL).lines
    assert rows == [["1", None], ["2", f"a{delimiter}b\\c\n"]]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("'NULL'", "NULL"),
        ("", ""),
        (r"'a,\'b\'\\'", "a,'b'\\"),
        (r"'\"\n\r\0\Z'", '"\n\r\0\x1a'),
        (r"'C:\\new'", "C:\\new"),
        (r"a\tb", "atb"),
        ("it's", "it's"),
        (r"""'["a\"b","c\n"]'""", r'["a\"b","c\n"]'),
    ],
)
def test_sqoop2_fields(howdah, local, field, value):
    local.write("a", f"1,{field},2\r\n")
    result = howdah.ok("extract", local.url(), "--dialect", "sqoop2", *JSONL)
    assert result.lines == [["1", value, "2"]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("2,'a", "a quote opens here and is never closed"),
        (r"2,'a\'", "a quote opens here and is never closed"),
        ("2,'", "a quote opens here and is never closed"),
        ("2,'a''b'", "text follows a closing quote"),
        (r"2\,b", "a field ends with a backslash"),
        ("2,a,b", "the row has 3 fields"),
    ],
)
def test_a_sqoop2_row_is_one_whole_line(howdah, local, line, cause):
    local.write("a", f"1,'a'\n{line}\n3,b'\n")
    result = howdah("extract", local.url(), "--dialect", "sqoop2", status=1)
    assert f"line 2: {cause}" in result.stderr


@pytest.mark.parametrize(
    "options",
    [
        ["sqoop2", "--stored-delimiter", "'"],
        ["sqoop2", "--null", "'x'"],
        ["tsv", "--stored-delimiter", "n"],
        ["tsv", "--stored-delimiter", ",", "--null", "\\"],
        ["hive", "--null", "\1"],
    ],
)
def test_options_that_would_make_rows_ambiguous(howdah, local, options):
    result = howdah("load", local.url("t"), "--dialect", *options, stdin="1\n", status=2)
    assert f"{options[-2]} cannot" in result.stderr
