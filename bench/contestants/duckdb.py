"""DuckDB, in a warm Python."""

from bench.install import from_pypi
from bench.jobs import IN_A_FORM, Kind
from bench.warm import Warm

_VERSION = "2.0.1"


class DuckDb(Warm):
    name = "duckdb"
    kinds = IN_A_FORM | {Kind.EXTRACT, Kind.LOAD}

    def install(self) -> str:
        self.server()
        return _VERSION

    def server(self) -> list[str]:
        return [from_pypi("duckdb", _VERSION), "-P", "-m", "bench.drivers.duckdb"]
