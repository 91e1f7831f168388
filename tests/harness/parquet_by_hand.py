"""The smallest Parquet files, for types that no writer in the environment has.

A Thrift struct is a dict from the field numbers of parquet.thrift to values.
"""

from collections.abc import Mapping, Sequence
from typing import Any


class _Long(int):
    pass


def _varint(number: int) -> bytes:
    return (
        bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
    )


def _compact(value: Any) -> tuple[int, bytes]:
    """The type and the bytes of a value in Thrift's compact protocol."""
    if isinstance(value, int):
        return (6 if isinstance(value, _Long) else 5), _varint(2 * value)
    if isinstance(value, str):
        return 8, _varint(len(value)) + value.encode()
    if isinstance(value, list):
        items = [_compact(each) for each in value]
        return 9, bytes([len(items) << 4 | items[0][0]]) + b"".join(data for _, data in items)
    fields, last = b"", 0
    for number, each in sorted(value.items()):
        kind, data = _compact(each)
        fields += bytes([(number - last) << 4 | kind]) + data
        last = number
    return 12, fields + b"\0"


def one_column(
    values: Sequence[bytes],
    physical: int,
    more: Mapping[int, Any] | None = None,
    created_by: str = "",
) -> bytes:
    """A required column `c` of plain values. `more` is added to its SchemaElement."""
    body = b"".join(values)
    page = (
        _compact({1: 0, 2: len(body), 3: len(body), 5: {1: len(values), 2: 0, 3: 3, 4: 3}})[1]
        + body
    )
    rows, size, start = _Long(len(values)), _Long(len(page)), _Long(4)
    chunk = {1: physical, 2: [0], 3: ["c"], 4: 0, 5: rows, 6: size, 7: size, 9: start}
    schema = [{4: "schema", 5: 1}, {1: physical, 3: 0, 4: "c", **(more or {})}]
    group = {1: [{2: start, 3: chunk}], 2: size, 3: rows}
    footer = _compact({1: 1, 2: schema, 3: rows, 4: [group], 6: created_by})[1]
    return b"PAR1" + page + footer + len(footer).to_bytes(4, "little") + b"PAR1"
