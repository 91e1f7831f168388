"""Saved connections to databases, and passwords."""

from urllib.parse import quote

import pytest

from harness.postgres import GUARDED, PASSWORD
from harness.profiles import LOOPBACK

BRACED = "{" + PASSWORD.replace("}", "}}") + "}"


@pytest.fixture
def load(howdah, local):
    def run(database, **options):
        query = ["--query", "SELECT current_user::text", "--overwrite"]
        return howdah("load", local.url("t"), "--from", database, *query, **options)

    return run


def test_passwords_come_from_the_drivers_usual_places(load, pg, tmp_path):
    url = pg.server.url(pg.name, GUARDED)
    assert "PGPASSWORD" in load(url, status=1).stderr
    load(url, env={"PGPASSWORD": PASSWORD}, status=0)
    (tmp_path / "pgpass").touch(0o600)
    (tmp_path / "pgpass").write_text(f"*:*:*:{GUARDED}:{PASSWORD}\n")
    load(url, env={"PGPASSFILE": str(tmp_path / "pgpass")}, status=0)
    load(pg.server.url(pg.name, f"{GUARDED}:{quote(PASSWORD, safe='')}"), status=0)
    load(pg.odbc(f"UID={GUARDED};PWD={BRACED}"), status=0)


@pytest.mark.parametrize("driver", ["postgres", "odbc"])
def test_a_saved_connection_refers_to_its_password(howdah, load, local, pg, tmp_path, driver):
    uri = pg.odbc("") if driver == "odbc" else pg.url.replace("etl@", "")
    (tmp_path / "password").write_text(PASSWORD + "\n")
    howdah.ok("connection", "add", "shop", uri, "--user", GUARDED, "--password-file", "password")
    [listed] = howdah.ok("connection", "list").lines
    file = str(tmp_path / "password")
    assert listed == {"name": "shop", "uri": uri, "user": GUARDED, "password-file": file}
    assert "PostgreSQL 16" in howdah.ok("connection", "test", "shop").lines[0]["message"]
    load("Shop", status=0)
    assert howdah.ok("extract", local.url("t")).text == f"{GUARDED}\n"
    assert "is a database" in howdah("list", "shop:/", status=2).stderr

    (tmp_path / "password").write_text("mistaken")
    result = howdah("connection", "test", "shop", status=1)
    assert "authentication failed" in result.text
    assert "mistaken" not in result.text + result.stderr


def test_a_saved_sqlite_file_is_absolute(howdah, sqlite):
    assert howdah.ok("connection", "add", "s", "sqlite:shop.db").column("uri") == [sqlite.url]
    howdah("connection", "test", "s", status=1)
    sqlite.run("CREATE TABLE t (a)")
    assert "SQLite 3" in howdah.ok("connection", "test", "s", cwd="/").text


def test_what_does_not_fit_a_database_is_not_saved(howdah, load):
    howdah("connection", "add", "s", "sqlite:x", "--keytab", "k", status=2)
    howdah.ok("connection", "add", "lab", f"hdfs://{LOOPBACK}:1")
    assert "not a database" in load("lab", status=2).stderr


def test_a_password_is_neither_printed_nor_saved(howdah, load, local, pg, tmp_path):
    server = f"{LOOPBACK}:{pg.server.port}/{pg.name}"
    for uri in [
        f"postgresql://{GUARDED}:hunter2@{server}",
        f"postgresql://{GUARDED}:hunter2@hunter2@{server}",
        f"postgresql://{GUARDED}:hunter2/hunter2@{server}",
        f"postgresql://{GUARDED}:hunter2%zz@{server}",
        f"postgresql://{GUARDED}@{server}?password=hunter2",
        f"postgresql://{GUARDED}@{server}?password=hunter2&hunter2",
        pg.odbc(f"UID={GUARDED};PWD=hunter2"),
        pg.odbc(f"UID={GUARDED};Password={{hunter2;hunter2}}"),
        pg.odbc(f"UID={GUARDED};PWD=hunter2;hunter2"),
        f"host={LOOPBACK} password=hunter2",
    ]:
        results = [
            load(uri),
            howdah("extract", local.url(), "--to", uri, "--table", "t", "--report", "report"),
            howdah("connection", "add", "shop", uri),
        ]
        for result in results:
            assert result.status in (1, 2), uri
            assert "hunter2" not in result.text + result.stderr + (tmp_path / "report").read_text()
    misplaced = howdah("load", "a", pg.odbc("PWD={hunter2;hunter2}"), status=2)
    assert "hunter2" not in misplaced.stderr
    assert howdah.ok("connection", "list").lines == []
