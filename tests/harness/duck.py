"""DuckDB as the other reader and writer of Parquet."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import duckdb
import pytest
from duckdb import DuckDBPyConnection

from harness.places import Place

PARQUET = ("--file-format", "parquet")


@pytest.fixture
def duck() -> Iterator[DuckDBPyConnection]:
    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as connection:
        connection.execute("set timezone = 'UTC'")
        yield connection


@pytest.fixture
def theirs(duck: DuckDBPyConnection, tmp_path: Path) -> Callable[..., bytes]:
    """Gives the bytes of the file that DuckDB writes for a query."""

    def write(query: str, options: str = "") -> bytes:
        duck.execute(
            f"copy ({query}) to '{tmp_path}/theirs' (format parquet, {options or 'codec snappy'})"
        )
        return (tmp_path / "theirs").read_bytes()

    return write


@pytest.fixture
def ours(tmp_path: Path) -> Callable[[Place], str]:
    """Copies the parts of the table t to where DuckDB can read them, and gives that in SQL."""

    def fetch(place: Place) -> str:
        (tmp_path / "ours").mkdir()
        for name, data in place.files("t").items():
            (tmp_path / "ours" / name).write_bytes(data)
        return f"'{tmp_path}/ours/*.parquet'"

    return fetch


def as_csv(rows: Iterable[Iterable[str | None]]) -> str:
    def field(value: str | None) -> str:
        if value is None:
            return ""
        needs_quotes = value == "" or any(each in value for each in ',"\n')
        return '"' + value.replace('"', '""') + '"' if needs_quotes else value

    return "".join(",".join(map(field, row)) + "\n" for row in rows)


def as_text(duck: DuckDBPyConnection, table: str) -> list[tuple[str | None, ...]]:
    return duck.sql(f"select columns(*)::varchar from {table}").fetchall()
