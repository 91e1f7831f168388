"""Jobs through DuckDB."""

import duckdb

from bench.drivers.serving import serve
from bench.forms import DIALECTS, Form
from bench.jobs import IN_A_FORM, Kind
from bench.sample_csv import COLUMN_COUNT
from bench.terms import NULL

_connection = duckdb.connect()
_connection.execute("SET enable_progress_bar = false")


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _csv_options(dialect: str) -> dict[str, str]:
    delimiter, null = DIALECTS[dialect]
    quote, escape = {"csv": ('"', '"'), "sqoop2": ("'", "\\")}.get(dialect, ("", ""))
    options = {"delim": delimiter, "nullstr": null, "quote": quote, "escape": escape}
    return {name: _literal(value) for name, value in options.items()} | {"header": "false"}


def _reading(path: str, syntax: str, names: str) -> str:
    columns = dict.fromkeys(names.split(","), "VARCHAR")
    if syntax == "parquet":
        return f"read_parquet({_literal(path)})"
    if syntax == "jsonl":
        return f"read_json({_literal(path)}, format = 'newline_delimited', columns = {columns})"
    options = ", ".join(map(" = ".join, _csv_options(syntax).items()))
    return f"read_csv({_literal(path)}, auto_detect = false, columns = {columns}, {options})"


def _writing(syntax: str) -> str:
    if syntax in DIALECTS:
        return ", ".join(["FORMAT csv", *map(" ".join, _csv_options(syntax).items())])
    return "FORMAT parquet" if syntax == "parquet" else "FORMAT json"


def _reshape(loads: bool, form: Form, source: str, target: str) -> None:
    stored = "parquet" if form.file_format == "parquet" else form.dialect
    rows = _reading(source, form.format if loads else stored, form.columns)
    options = _writing(stored if loads else form.format)
    if loads and form.compress != "none":
        options += f", COMPRESSION {form.compress}, PER_THREAD_OUTPUT"
    _connection.execute(f"SET preserve_insertion_order = {not loads}")
    _connection.execute(f"COPY (FROM {rows}) TO {_literal(target)} ({options})")


def perform(kind: str, url: str, source: str, target: str) -> int:
    if kind in IN_A_FORM:
        _reshape(kind == Kind.LOAD_FORM, Form.of(url), source, target)
        return 0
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
