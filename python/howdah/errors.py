"""What howdah raises: Python's usual exceptions, each of them also an `Error`."""

import builtins
import errno
from collections.abc import Sequence
from typing import Any


class Error(Exception):
    """The attributes are those of the command's `error` objects."""

    #: Stable, such as "not-found".
    code: str
    category: str
    #: The server's exception class and stack trace.
    remote_type: str | None
    trace: str | None
    #: From `info`, `delete`, `restore` and `copy`: the results up to the end of the failed call.
    results: Sequence[Any] = ()


# fmt: off
class ValueError(Error, builtins.ValueError): ...
class OSError(Error, builtins.OSError): ...
class FileNotFoundError(Error, builtins.FileNotFoundError): ...
class FileExistsError(Error, builtins.FileExistsError): ...
class NotADirectoryError(Error, builtins.NotADirectoryError): ...
class IsADirectoryError(Error, builtins.IsADirectoryError): ...
class PermissionError(Error, builtins.PermissionError): ...
class ConnectionError(Error, builtins.ConnectionError): ...
class TimeoutError(Error, builtins.TimeoutError): ...
# fmt: on


_OF_VALUES = {"usage", "configuration", "invalid-path", "bad-input", "limit"}
_OF_THE_SYSTEM: dict[str, tuple[type[Error], int]] = {
    "not-found": (FileNotFoundError, errno.ENOENT),
    "already-exists": (FileExistsError, errno.EEXIST),
    "not-a-directory": (NotADirectoryError, errno.ENOTDIR),
    "is-a-directory": (IsADirectoryError, errno.EISDIR),
    "not-empty": (OSError, errno.ENOTEMPTY),
    "authentication": (PermissionError, errno.EACCES),
    "permission-denied": (PermissionError, errno.EACCES),
    "no-space": (OSError, errno.ENOSPC),
    "busy": (OSError, errno.EBUSY),
    "changed": (OSError, errno.ESTALE),
    "connection": (ConnectionError, errno.EHOSTUNREACH),
    "timeout": (TimeoutError, errno.ETIMEDOUT),
    "unsupported": (OSError, errno.ENOTSUP),
    "cancelled": (OSError, errno.ECANCELED),
}


def from_code(
    code: str, category: str, message: str, remote_type: str | None, trace: str | None
) -> Error:
    kind, number = _OF_THE_SYSTEM.get(code, (OSError, errno.EIO))
    error = ValueError(message) if code in _OF_VALUES else kind(number, message)
    error.code, error.category, error.remote_type, error.trace = code, category, remote_type, trace
    return error
