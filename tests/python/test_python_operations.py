"""The operations as Python functions. What they do is tested through the command."""

import errno
import io
import pickle
import sqlite3
import subprocess
import threading
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest

import howdah as api
from tools import stubs
from tools.workspace import ROOT, tool


@pytest.fixture
def client(client_options):
    return api.Client(**client_options)


def test_entries_are_the_commands(howdah, hdfs, client):
    hdfs.touch([f"d/{number:03}.csv" for number in range(600)] + ["é \n"])
    printed = howdah.ok("list", hdfs.url(), "--recursive").lines
    expected = [each | {"modified": datetime.fromisoformat(each["modified"])} for each in printed]
    assert list(api.list(hdfs.url(), recursive=True, client=client)) == expected
    found = api.list(hdfs.url(), glob=["d/00*", "!*1.csv"], newer_than=timedelta(1), client=client)
    assert len(list(found)) == 9


def test_names_that_are_not_utf8(local):
    Path(local.path("\udcff")).touch()
    (entry,) = api.list(local.url())
    assert api.delete(entry["path"])[0]["name"] == "\udcff"


def test_info(hdfs, client):
    hdfs.populate({"a/b": "123", "c": "45"})
    tree = api.info(hdfs.url(), client=client)
    assert (tree["size"], tree["files"], tree["directories"]) == (5, 2, 2)
    assert [(each["name"], each["size"]) for each in tree.pop("content")] == [("a", 3), ("c", 2)]
    assert api.info(hdfs.url(), content=False, client=client) == tree


def test_delete_tells_what_it_did_before_it_raises_and_restore_undoes_it(hdfs, client):
    hdfs.populate({"a": "1", "b": "2"})
    with pytest.raises(FileNotFoundError) as raised:
        api.delete([hdfs.url("a"), hdfs.url("missing"), hdfs.url("b")], client=client)
    results = raised.value.results
    assert [each["status"] for each in results] == ["trashed", "not-found", "trashed"]
    assert api.restore(results, client=client) == [hdfs.url("a"), hdfs.url("b")]
    assert hdfs.files() == {"a": b"1", "b": b"2"}


def test_write_and_copy(hdfs, local, client):
    assert api.write(hdfs.url("d/f"), "é", client=client)["bytes"] == 2
    api.write(hdfs.url("d/f"), memoryview(b"!"), client=client)
    with pytest.raises(FileExistsError):
        api.write(hdfs.url("d/f"), b"", mode="create", client=client)
    with pytest.raises(ValueError, match="either a body"):
        api.write(hdfs.url("d/f"), mode="overwrite", client=client)
    (result,) = api.copy(hdfs.url("d"), local.url("d"), client=client)
    assert (result["status"], result["target"]) == ("copied", local.url("d/f"))
    assert local.files() == {"d/f": "é!".encode()}


ROWS = "".join(f"{number},né\n" for number in range(200_000))


@pytest.mark.parametrize(
    "form", [str, str.encode, io.StringIO, lambda text: text.splitlines(keepends=True)]
)
def test_load_and_extract(hdfs, client, form):
    assert api.load(hdfs.url("t"), form(ROWS), compress="gzip", client=client)["rows"] == 200_000
    assert b"".join(api.iter_extract(hdfs.url("t"), client=client)).decode() == ROWS
    assert api.extract(hdfs.url("t"), into=(out := io.BytesIO()), client=client)["files"] == 1
    assert out.getvalue().decode() == ROWS
    (split,) = api.splits(hdfs.url("t"), client=client)
    assert split["pieces"][0]["length"] == split["bytes"] > 0


def test_a_state_counts_only_rows_that_were_dealt_with(local, tmp_path):
    local.write("f", "1\n")
    assert next(api.iter_extract(local.url(), state=tmp_path / "state")) == b"1\n"
    assert list(api.iter_extract(local.url(), state=tmp_path / "state")) == [b"1\n"]
    assert list(api.iter_extract(local.url(), state=tmp_path / "state")) == []


def test_a_state_counts_only_entries_that_were_dealt_with(local, tmp_path):
    local.touch("abc")
    entries = api.list(local.url(), state=tmp_path / "state")
    assert [next(entries)["name"], next(entries)["name"]] == ["a", "b"]
    del entries
    again = [each["name"] for each in api.list(local.url(), state=tmp_path / "state")]
    assert again[-2:] == ["b", "c"]
    assert list(api.list(local.url(), state=tmp_path / "state")) == []


def test_parquet_and_databases(local, tmp_path):
    with closing(sqlite3.connect(tmp_path / "db")) as db:
        db.executescript("create table a(n int); insert into a values (7); create table b(n int)")
        api.load(local.url("t"), from_=f"sqlite:{tmp_path}/db", table="a", file_format="parquet")
        api.extract(local.url("t"), to=f"sqlite:{tmp_path}/db", table="b")
        assert db.execute("select n from b").fetchall() == [(7,)]


def test_a_failing_source_loads_nothing_and_runs_on_the_callers_thread(hdfs, client):
    def rows():
        yield ROWS
        raise KeyError(threading.get_ident())

    with pytest.raises(KeyError) as raised:
        api.load(hdfs.url("t"), rows(), client=client)
    assert raised.value.args == (threading.get_ident(),)
    assert hdfs.files() == {}


def test_errors_are_pythons_with_our_code(hdfs, client):
    with pytest.raises(PermissionError) as raised:
        api.write("/forbidden", b"", client=client)
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert isinstance(error, api.Error)
        assert (error.errno, error.code) == (errno.EACCES, "permission-denied")
        assert error.remote_type.endswith("AccessControlException")


def test_an_error_shows_no_secret(local):
    with pytest.raises(api.Error) as raised:
        api.load(local.url("t"), b"", dialect="x://me:hunter2@host")
    assert "me:***@host" in str(raised.value)


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({"globs": "*.tmp"}, TypeError),
        ({"dry_run": "no"}, TypeError),
        ({"older_than": 30}, TypeError),
        ({"max_files": True}, TypeError),
        ({"glob": []}, ValueError),
        ({"glob": ""}, ValueError),
        ({"glob": "a\0b"}, ValueError),
        ({"older_than": timedelta(-1)}, ValueError),
    ],
)
def test_a_wrong_option_deletes_nothing(local, options, kind):
    local.write("a")
    with pytest.raises(kind):
        api.delete(local.url(), recursive=True, **options)
    assert local.exists("a")


def test_a_pickle_holds_no_secret_that_came_from_elsewhere(hdfs, client_options, monkeypatch):
    monkeypatch.setenv("SECRET", "hunter2")
    client = api.Client(settings={"fs.s3a.secret.key": "${env.SECRET}"}, **client_options)
    api.write(hdfs.url("f"), b"1", client=client)
    assert b"hunter2" not in pickle.dumps(client)
    assert api.info(hdfs.path("f"), client=pickle.loads(pickle.dumps(client)))["size"] == 1


def test_the_keywords_are_the_declared_ones():
    assert stubs.FILE.read_text() == stubs.current_text(), "run ./dev stubs"


def test_mypy_knows_the_keywords_and_the_results():
    program = "import howdah\nhowdah.list('/', recursiv=True)\nhowdah.load('/', '')['rows'] + ''"
    command = [tool("mypy"), "--follow-imports=silent", "-c", program]
    lines = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.splitlines()
    first, second = (line for line in lines if "error:" in line)
    assert 'did you mean "recursive"' in first and '"int" and "str"' in second


def test_spark_takes_keywords_as_the_other_functions_do():
    from howdah.spark import _parse, _request

    def options(operation, **keywords):
        return [(o["name"], o["value"]) for o in _parse(_request(operation, 1, keywords))[1:]]

    assert options("load", dir="/t", from_="db", wait_for_writers=timedelta(seconds=2)) == [
        ("dir", "/t"),
        ("from", "db"),
        ("wait-for-writers", "2000ms"),
    ]
    assert options("extract", append=True, glob=["a", "b"], limit=None, settings={"k": 1}) == [
        ("D", "k=1"),
        ("append", "true"),
        ("glob", "a"),
        ("glob", "b"),
    ]
    assert options("copy", source="/a", tasks=3) == [("source", "/a"), ("tasks", "3")]
    for wrong in ({"input": Path("/in")}, {"header": "no"}, {"tasks": 3}):
        with pytest.raises(TypeError):
            options("load", **wrong)
