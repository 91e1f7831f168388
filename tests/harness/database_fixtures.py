"""The fixtures of the database tests."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.postgres import Database, Postgres

#: Each of the forms differs from the one that howdah needs.
SETTINGS = {
    "DateStyle": "German, DMY",
    "IntervalStyle": "sql_standard",
    "TimeZone": "Asia/Kathmandu",
    "bytea_output": "escape",
    "extra_float_digits": "-3",
    "fsync": "off",
}


@dataclass(frozen=True)
class AnyDatabase:
    """An empty database behind one of the drivers."""

    driver: str
    url: str
    #: Runs statements, and gives the rows of the last as lines, with '|' between values.
    run: Callable[[str], list[str]]


@pytest.fixture(scope="session")
def postgres() -> Iterator[Postgres]:
    with closing(Postgres(SETTINGS)) as server:
        yield server


@pytest.fixture(scope="session")
def shared_database(postgres: Postgres) -> Database:
    return postgres.create_database()


@pytest.fixture
def pg(shared_database: Database) -> Database:
    """An empty PostgreSQL database."""
    shared_database.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return shared_database


@pytest.fixture
def sqlite(tmp_path: Path) -> AnyDatabase:
    path = tmp_path / "shop.db"

    def run(script: str) -> list[str]:
        with closing(sqlite3.connect(path, autocommit=True)) as connection:
            first, _, last = script.rpartition(";")
            connection.executescript(first)
            rows = connection.execute(last).fetchall()
        return ["|".join("" if value is None else str(value) for value in row) for row in rows]

    return AnyDatabase("sqlite", f"sqlite:{path}", run)


@pytest.fixture(params=["postgres", "sqlite", "odbc"])
def db(request: pytest.FixtureRequest) -> AnyDatabase:
    """Runs the test with each driver."""
    if request.param == "sqlite":
        chosen: AnyDatabase = request.getfixturevalue("sqlite")
        return chosen
    database: Database = request.getfixturevalue("pg")
    url = database.url if request.param == "postgres" else database.odbc()
    return AnyDatabase(request.param, url, database.run)
