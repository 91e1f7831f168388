"""What a contestant is asked to do, in no contestant's own terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto

#: The value of one of howdah's options. True gives a flag, and False leaves the option out.
type Option = str | int | bool | list[str]


class Kind(StrEnum):
    """In each, `source` and `target` are absolute paths. No target exists beforehand."""

    LIST = auto()  #: The entries of a directory.
    WALK = auto()  #: All the entries below a directory.
    INFO = auto()  #: The same with totals.
    FILTER = auto()  #: The files of a WALK whose whole name matches the expression in `target`.
    DELETE = auto()  #: Remove for good a directory's files that match DELETE_GLOB.
    READ = auto()  #: Read a file and discard its bytes.
    GET = auto()  #: Copy a file to the local disk.
    PUT = auto()  #: Copy a local file to the cluster.
    PIPE = auto()  #: The same, where the file comes on standard input.
    GET_FILES = auto()  #: Copy a directory of files to the local disk.
    PUT_FILES = auto()  #: Copy a local directory of files to the cluster.
    MESSAGES = auto()  #: Each `body` in local JSON Lines, as a line of the file named `sensor`.
    EXTRACT = auto()  #: A local CSV file's rows, in order, to another.
    LOAD = auto()  #: A local CSV file's rows, in any order, to a local directory of gzip files.
    EXTRACT_FORM = auto()  #: A local file's rows, in order, to another, as `form` says.
    LOAD_FORM = auto()  #: The reverse, in any order, to a local file or directory.
    LOAD_TEXT = auto()  #: The rows of a local directory of CSV files, to CSV on the cluster.
    LOAD_PARQUET = auto()  #: The same to Parquet with Snappy, typed by sample_csv.SCHEMA.
    EXTRACT_TEXT = auto()  #: The rows of CSV on the cluster, to a local CSV file or directory.
    EXTRACT_PARQUET = auto()  #: The same from Parquet.
    FROM_DATABASE = auto()  #: TABLE in the database whose URL is `source`, to CSV on the cluster.
    TO_DATABASE = auto()  #: The reverse, into an empty TABLE; `target` is the URL.
    FIND = auto()  #: As WALK, through fsspec.
    CAT = auto()  #: A directory's files into memory; counts each one's size and first byte.
    READ_EACH = auto()  #: The same, opening one file after the other.
    RANDOM_READS = auto()  #: From one open file, at the offsets in `target`; counts as CAT.
    DATASET = auto()  #: Partitioned Parquet into a pyarrow table; counts the sum of `id`.


@dataclass(frozen=True)
class Job:
    kind: Kind
    #: The store, such as hdfs://HOST:PORT.
    url: str
    source: str
    target: str = ""
    #: For howdah's command, job file and Python, over those that bench.calls gives the kind.
    options: Mapping[str, Option] = field(default_factory=dict)
    #: A forms.Form as a query. A warm process gets it in place of `url`.
    form: str = ""
    #: A local file with the same bytes as `source`, for a floor to copy.
    local_copy: str = ""
    #: The seconds after which a command is stopped.
    time_limit: int = 600
    #: What a command needs, besides the stage's variables, to reach an object store.
    environment: Mapping[str, str] = field(default_factory=dict)


TABLES_ON_CLUSTER = frozenset(
    {Kind.LOAD_TEXT, Kind.LOAD_PARQUET, Kind.EXTRACT_TEXT, Kind.EXTRACT_PARQUET}
)
IN_A_FORM = frozenset({Kind.EXTRACT_FORM, Kind.LOAD_FORM})
WITH_DATABASE = frozenset({Kind.FROM_DATABASE, Kind.TO_DATABASE})
ON_STANDARD_INPUT = frozenset({Kind.PIPE, Kind.MESSAGES})
THROUGH_FSSPEC = frozenset({Kind.FIND, Kind.CAT, Kind.READ_EACH, Kind.RANDOM_READS, Kind.DATASET})
#: What an HDFS client can be expected to do.
ON_CLUSTER = (
    frozenset(Kind)
    - TABLES_ON_CLUSTER
    - IN_A_FORM
    - WITH_DATABASE
    - {Kind.INFO, Kind.FILTER, Kind.PIPE, Kind.MESSAGES, Kind.EXTRACT, Kind.LOAD}
    - THROUGH_FSSPEC
)
