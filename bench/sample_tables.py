"""Tables of several shapes, each the same for the same size."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from bench.forms import DIALECTS

type Values = Sequence[str | None]
#: For each column, the values to draw from.
type Pools = list[Values]

_POOL = 30_000
_BATCH_VALUES = 50_000


def _words(rng: random.Random) -> list[str]:
    letters = "eeeettaaooiinnsshhrrdlcumwfgypbvk"
    return ["".join(rng.choices(letters, k=rng.randint(2, 10))) for _ in range(3000)] + ["naïve"]


def _requests(rng: random.Random) -> Pools:
    """A web server's log. Every dialect can hold it as it is."""
    words, each = _words(rng), range(_POOL)
    return [
        [f"{rng.randrange(1_700_000_000_000, 1_700_900_000_000)}" for _ in each],
        [".".join(map(str, rng.randbytes(4))) for _ in each],
        [rng.randbytes(8).hex() if rng.random() < 0.7 else None for _ in each],
        ["GET"] * 7 + ["POST", "POST", "DELETE"],
        ["/" + "/".join(rng.choices(words, k=rng.randint(1, 5))) for _ in each],
        ["200"] * 16 + ["301", "304", "404", "500"],
        [f"{rng.expovariate(8):.4f}" for _ in each],
        [f"Mozilla/5.0 ({word}; x64) Gecko/{rng.randrange(140)}.0" for word in words[:60]],
        [" ".join(rng.choices(words, k=3)) if rng.random() < 0.2 else None for _ in each],
    ]


def _features(rng: random.Random) -> Pools:
    kinds: Pools = [
        ["0", "0", "0", "1"],
        [f"{rng.gauss():.5f}" for _ in range(_POOL)],
        [str(rng.randrange(1000)) if rng.random() < 0.4 else None for _ in range(_POOL)],
        _words(rng)[:40],
    ]
    return rng.choices(kinds, k=1000)


def _numbers(rng: random.Random) -> Pools:
    return [[str(int(rng.paretovariate(0.5)) % 10_000) for _ in range(_POOL)]]


def _contacts(rng: random.Random) -> Pools:
    words, each = _words(rng), range(_POOL)
    notes = ["{} {}", "{}, {}", '{} "{}"', "{}\n{}"]
    return [
        [str(rng.randrange(10**7)) for _ in each],
        [f"{rng.choice(words).title()}, {rng.choice(words).title()}" for _ in each],
        [f"{rng.choice(words)}@{rng.choice(words)}.example" for _ in each],
        ["Y", "N"],
        [f"{rng.randrange(1, 200)} {rng.choice(words).title()} Road" for _ in each],
        [f"{rng.randrange(10**5):05}" for _ in each],
        [rng.choices(notes, [10, 4, 2, 1])[0].format(*rng.choices(words, k=2)) for _ in each],
    ]


def _field(value: str | None, style: str) -> str:
    if style == "jsonl":
        return json.dumps(value, ensure_ascii=False)
    if value is None:
        return DIALECTS[style.removesuffix("-quoted")][1]
    if style == "sqoop2-quoted":
        return f"'{value}'"
    if style == "csv-quoted" or set(value) & set(',"\n'):
        return '"' + value.replace('"', '""') + '"'
    return value


@dataclass(frozen=True)
class Table:
    name: str
    width: int
    pools: Callable[[random.Random], Pools]
    #: About the size of a row as csv.
    row_bytes: int

    @property
    def names(self) -> list[str]:
        return [f"c{number}" for number in range(self.width)]

    def batches(self, size: int, style: str) -> Iterator[bytes]:
        """Rows of about `size` bytes as csv: the same ones in every style.

        A style is jsonl, a dialect with quotes only where they must be, or one with `-quoted`.
        """
        rng = random.Random(size)
        pools = self.pools(rng)
        written = {id(pool): pool for pool in pools}
        written = {key: [_field(each, style) for each in pool] for key, pool in written.items()}
        if style == "jsonl":
            line = "{" + ",".join(f'"{name}":%s' for name in self.names) + "}\n"
        else:
            line = DIALECTS[style.removesuffix("-quoted")][0].join(["%s"] * self.width) + "\n"
        rows = _BATCH_VALUES // self.width
        for _ in range(1 + size // (rows * self.row_bytes)):
            columns = [rng.choices(written[id(pool)], k=rows) for pool in pools]
            yield "".join(map(line.__mod__, zip(*columns, strict=True))).encode()


REQUESTS = Table("log", 9, _requests, 118)
WIDE = Table("very wide", 1000, _features, 4900)
SHORT = Table("very short", 1, _numbers, 2)
QUOTED = Table("all quoted", 7, _contacts, 85)
