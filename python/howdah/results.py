"""What the operations give: plain dictionaries, with the keys that the command prints."""

from datetime import datetime
from typing import Literal, NotRequired, TypedDict

from howdah.errors import Error


class _Named(TypedDict):
    path: str
    name: str
    relative: str
    type: Literal["file", "directory", "link"]
    owner: str | None
    group: str | None
    permissions: str | None
    replication: int | None
    modified: datetime | None


class Entry(_Named):
    size: int


class Tree(_Named):
    """Only a directory has the optional keys. One that was not entered has None for its totals."""

    size: int | None
    files: NotRequired[int | None]
    directories: NotRequired[int | None]
    content: NotRequired[list["Tree"]]
    unreadable: NotRequired[list[str]]


class DeleteResult(Entry):
    status: Literal[
        "trashed", "deleted", "would-delete", "skipped", "not-found", "failed", "outcome-unknown"
    ]
    trash: NotRequired[str]
    trash_id: NotRequired[str]
    reason: NotRequired[str]
    error: NotRequired[Error]


class CopyResult(Entry):
    status: Literal[
        "copied",
        "skipped",
        "moved",
        "would-copy",
        "would-move",
        "deleted",
        "trashed",
        "would-delete",
        "failed",
    ]
    target: str | None
    trash: NotRequired[str]
    error: NotRequired[Error]


class WriteResult(TypedDict):
    status: Literal["written", "skipped"]
    target: str
    bytes: int


class ExtractResult(TypedDict):
    path: str
    files: int
    rows: int
    rejected: int
    bytes: int
    held_back: str | None


class LoadResult(TypedDict):
    path: str
    files: list[str]
    rows: int
    rejected: int
    bytes: int
    #: Where what was replaced is now.
    trash: str | None
    #: Tells of rows that an incremental load has left for a later one.
    held_back: str | None
    #: Why tidying up failed after the commit. The load is complete.
    warning: Error | None


class Piece(TypedDict):
    path: str
    offset: int
    length: int


class Split(TypedDict):
    pieces: list[Piece]
    bytes: int
    hosts: list[str]
    racks: list[str]
