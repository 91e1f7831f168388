"""HDFS without a JVM: howdah's operations, and an fsspec file system.

Each function takes its command's options as keywords, with `_` in place of `-`.
"""

from howdah import _native
from howdah.client import Client
from howdah.errors import Error
from howdah.operations import (
    copy,
    delete,
    extract,
    info,
    iter_extract,
    list,
    load,
    restore,
    splits,
    write,
)

__version__ = _native.version
__all__ = [
    "Client",
    "Error",
    "copy",
    "delete",
    "extract",
    "info",
    "iter_extract",
    "list",
    "load",
    "register",
    "restore",
    "splits",
    "write",
]


def register() -> None:
    """Has fsspec, and so pandas, open `hdfs://` with howdah, as it does `howdah://`."""
    import fsspec  # It takes longer to import than all the rest.

    from howdah.fs import HdfsFileSystem, HowdahFileSystem

    fsspec.register_implementation("howdah", HowdahFileSystem, clobber=True)
    fsspec.register_implementation("hdfs", HdfsFileSystem, clobber=True)
