"""Orders as a database would export them, the same for the same size."""

import random
from collections.abc import Iterator
from datetime import datetime, timedelta

from bench.terms import NULL

TYPES = {
    "id": "bigint",
    "customer": "int",
    "placed": "timestamp",
    "shipped": "date",
    "quantity": "int",
    "price": "decimal(10,2)",
    "discount": "decimal(3,2)",
    "status": "string",
    "country": "string",
    "remark": "string",
}
#: As `howdah load --schema` takes it.
SCHEMA = ",".join(map(":".join, TYPES.items()))
COLUMN_COUNT = len(TYPES)
_BATCH = 2000
_CHOICES = 200_000
_STATUSES = ["delivered"] * 6 + ["shipped", "shipped", "pending", "returned", "cancelled"]
_COUNTRIES = ["US", "US", "US", "DE", "GB", "FR", "JP", "BR", "IN", "CA"]
_SYLLABLES = [start + end for start in "bcdfghklmnprstvw" for end in ("a", "e", "i", "or", "un")]


def _quoted(text: str) -> str:
    """Only where it must be, so that a correct copy is the same byte for byte."""
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',"\n') else text


def _columns(rng: random.Random, count: int) -> list[list[str]]:
    """For each column after the first, the values to draw from."""
    words = ["".join(rng.choices(_SYLLABLES, k=rng.randint(1, 3))) for _ in range(5000)]
    words += ["größe", "café", "東京", '12"']
    start = datetime(2020, 1, 1)

    def comment() -> str:
        separator = rng.choices([" ", ", ", "\n"], [85, 14, 1])[0]
        return _quoted(separator.join(rng.choices(words, k=rng.randint(2, 8))))

    def with_nulls(values: list[str], share: float) -> list[str]:
        return [NULL if rng.random() < share else value for value in values]

    times = [start + timedelta(seconds=rng.randrange(150_000_000)) for _ in range(count)]
    return [
        [str(rng.randrange(1, 5_000_000)) for _ in range(count)],
        [str(time) for time in times],
        with_nulls([str(time.date()) for time in times], 0.2),
        [str(rng.randint(1, 40)) for _ in range(count)],
        [f"{rng.lognormvariate(4, 1):.2f}" for _ in range(count)],
        with_nulls([f"0.{rng.randrange(40):02}" for _ in range(count)], 0.5),
        _STATUSES,
        _COUNTRIES,
        with_nulls([comment() for _ in range(count)], 0.1),
    ]


def batches(size: int) -> Iterator[bytes]:
    """Whole rows, until there are at least `size` bytes. No value holds NULL but null itself."""
    rng = random.Random(size)
    columns = _columns(rng, min(_CHOICES, size // 100))
    rows = 0
    while size > 0:
        numbers = map(str, range(rows + 1, rows + _BATCH + 1))
        values = (rng.choices(column, k=_BATCH) for column in columns)
        batch = ("\n".join(map(",".join, zip(numbers, *values, strict=True))) + "\n").encode()
        rows += _BATCH
        size -= len(batch)
        yield batch
