"""Jobs through DuckDB."""

import duckdb

from bench.drivers.serving import serve
from bench.jobs import Kind
from bench.sample_csv import COLUMN_COUNT
from bench.terms import NULL

_connection = duckdb.connect()
_connection.execute("SET enable_progress_bar = false")


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def perform(kind: str, url: str, source: str, target: str) -> int:
    # As text and with nothing to detect, it does no more work than howdah does.
    columns = {f"c{number}": "VARCHAR" for number in range(COLUMN_COUNT)}
    rows = (
        f"FROM read_csv({_literal(source)}, auto_detect = false, header = false,"
        f" nullstr = {_literal(NULL)}, columns = {columns})"
    )
    # Only with a file for each thread does it compress in parallel.
    options = ", COMPRESSION gzip, PER_THREAD_OUTPUT" if kind == Kind.LOAD else ""
    _connection.execute(f"SET preserve_insertion_order = {kind == Kind.EXTRACT}")
    _connection.execute(f"COPY ({rows}) TO {_literal(target)} (FORMAT csv, HEADER false{options})")
    return 0


if __name__ == "__main__":
    serve(perform)
