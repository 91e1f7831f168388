import json

import pytest

REJECTS = ["--rejects", "rejects.jsonl"]


@pytest.fixture
def rejected(tmp_path):
    def read(*keys):
        rows = map(json.loads, (tmp_path / "rejects.jsonl").read_bytes().splitlines())
        return [tuple(row[key] for key in keys or ("position", "text")) for row in rows]

    return read


def loaded(howdah, local, text, *options):
    howdah.ok("load", local.url("t"), *REJECTS, *options, stdin=text)
    return howdah.ok("extract", local.url("t")).text


def test_load_sets_bad_rows_aside(howdah, local, tmp_path, rejected):
    (tmp_path / "in.csv").write_bytes(b'k,v\r\n1,a\r\n2\r\n3,"b\nc"\r\n4,\xe9\r\n\r\n5,"d"e\r\n6,f')
    options = ["--input", "in.csv", "--header", "--dialect", "hive", *REJECTS]
    result = howdah.ok("load", local.url("t"), *options)
    assert (result.lines[0]["rows"], result.lines[0]["rejected"]) == (2, 4)
    assert "4 bad rows went to rejects.jsonl" in result.stderr
    assert howdah.ok("extract", local.url("t"), "--dialect", "hive").text == "1,a\n6,f\n"
    assert rejected() == [(3, "2"), (4, '3,"b\nc"'), (6, "4,\udce9"), (8, '5,"d"e')]
    causes = ["has 1 field", "holds a line end", "not UTF-8", "follows a closing quote"]
    for (file, cause), expected in zip(rejected("file", "cause"), causes, strict=True):
        assert file == "in.csv"
        assert expected in cause
    assert (tmp_path / "rejects.jsonl").stat().st_mode & 0o777 == 0o600


def test_extract_sets_bad_rows_aside(howdah, place, rejected):
    place.populate({"a": "1,'a'\n2,'b\n3,c\n", "b": "4\n5,'e'\n"})
    result = howdah.ok("extract", place.url(), "--dialect", "sqoop2", *REJECTS)
    assert result.text == "1,a\n3,c\n5,e\n"
    assert rejected("file", "position") == [(place.url("a"), 2), (place.url("b"), 1)]


def test_many_bad_rows_keep_their_order(howdah, local, rejected):
    lines = [f"{i},a" if i % 3 or i < 100 else str(i) for i in range(200_000)]
    good = "".join(f"{line}\n" for line in lines if "," in line)
    assert loaded(howdah, local, "\n".join(lines), "--parts", 2) == good
    assert rejected() == [(i + 1, line) for i, line in enumerate(lines) if "," not in line]


@pytest.mark.parametrize(
    ("first", "options"),
    [("Orders", []), ("0,a,x", []), ('0,"a', []), ("0", ["--columns", "k,v"])],
)
def test_a_bad_first_row_does_not_decide_the_columns(howdah, local, rejected, first, options):
    assert loaded(howdah, local, f"{first}\n1,a\n2,b\n", *options) == "1,a\n2,b\n"
    assert rejected() == [(1, first)]


def test_a_long_row_is_kept_whole(howdah, local, rejected):
    line = "€\1😀é" * 500_001
    assert loaded(howdah, local, f"1,a\n{line}\n2,b\n") == "1,a\n2,b\n"
    assert rejected() == [(2, line)]


def test_jsonl(howdah, local, rejected):
    text = '{"a":\n{"a":1}\n{"b":2}\n{"a":3}\n'
    assert loaded(howdah, local, text, "--format", "jsonl") == "1\n3\n"
    assert rejected() == [(1, '{"a":'), (3, '{"b":2}')]


@pytest.mark.parametrize("rest", ["", "3,c\n4,d\n", '3,c\n4,"d,e"\n5,"f\ng"\n'])
def test_an_unclosed_quote_costs_only_its_line(howdah, local, rejected, rest):
    assert loaded(howdah, local, '1,a\n2,"b\n' + rest) == "1,a\n" + rest
    assert rejected() == [(2, '2,"b')]


def test_lines_that_may_be_rows_or_a_value_stop_the_load(howdah, local):
    text = '1,a\n2,"b\n3,c\n4,d",x\n5,e\n'
    result = howdah("load", local.url("t"), *REJECTS, stdin=text, status=1)
    assert "line 2: the row has 3 fields" in result.stderr
    assert "may be rows of their own" in result.stderr
    assert local.tree() == []


def test_only_rejects_replace_nothing(howdah, local, rejected):
    local.write("t/old", "0,old\n")
    options = ["--overwrite", "--header", *REJECTS]
    result = howdah("load", local.url("t"), *options, stdin="k,v\n1\n2\n", status=1)
    assert "--allow-empty" in result.stderr
    assert local.tree() == ["t/", "t/old"]
    assert rejected() == [(2, "1"), (3, "2")]


def test_a_clean_run_empties_the_file(howdah, local, tmp_path, rejected):
    (tmp_path / "rejects.jsonl").write_text("old\n")
    assert loaded(howdah, local, "1,a\n") == "1,a\n"
    assert rejected() == []


def test_the_file_may_be_a_stream(howdah, local):
    result = howdah.ok("load", local.url("t"), "--rejects", "/dev/stdout", stdin="1,a\n2,b\n3\n")
    assert [result.lines[0]["text"], result.lines[1]["rejected"]] == ["3", 1]


def test_rows_that_cannot_be_set_aside_are_not_lost(howdah, local):
    howdah("load", local.url("t"), "--rejects", "/dev/full", stdin="1,a\n2,b\n3\n", status=1)
    assert local.tree() == []


def test_the_file_is_never_one_in_use(howdah, local, tmp_path):
    local.write("t/a", "1,a\n")
    (tmp_path / "in.csv").write_text("2,b\n")
    (tmp_path / "link").symlink_to("in.csv")
    (tmp_path / "twin").hardlink_to(local.path("t/a"))
    load = ["load", local.url("t"), "--overwrite", "--input", "in.csv"]
    extract = ["extract", local.url("t"), "--output", "out"]
    for command, name in [
        (load, "link"),
        (load, local.path("t/new")),
        (extract, local.path("t/a")),
        (extract, "twin"),
        (extract, "./out"),
        (["load", local.url("u"), "--from", "sqlite:in.csv", "--table", "t"], "link"),
        (["extract", local.url("t"), "--to", "sqlite:db", "--table", "t"], "db"),
    ]:
        assert "--rejects" in howdah(*command, "--rejects", name, status=2).stderr
    assert local.files() == {"t/a": b"1,a\n"}
    assert (tmp_path / "in.csv").read_text() == "2,b\n"
