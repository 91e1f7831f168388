"""A chart of howdah's leads, as SVG. It has its own background, for light and dark pages."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from bench.targets import Status

_WIDTH, _TOP, _LINE = 920, 84, 19
_LEFT, _RIGHT = 460, 760
_LEAST, _MOST = 0.5, 32
_INK, _FAINT, _GRID = "#1f2328", "#59636e", "#d8dee4"
_COLOURS = {
    Status.MET: "#0969da",
    Status.AT_FLOOR: "#80ccff",
    Status.NOT_MET: "#d4a72c",
    Status.BEHIND: "#cf222e",
}


@dataclass(frozen=True)
class Bar:
    row: str
    title: str
    lead: float
    peer: str
    target: float
    status: Status


def _x(lead: float) -> float:
    share = math.log(min(max(lead, _LEAST), _MOST) / _LEAST, _MOST / _LEAST)
    return round(_LEFT + share * (_RIGHT - _LEFT), 1)


def _text(x: float, y: float, words: str, colour: str = _INK, more: str = "") -> str:
    return f'<text x="{x}" y="{y}" fill="{colour}" {more}>{escape(words)}</text>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def _heading() -> list[str]:
    title = "howdah's speed, as a multiple of the fastest peer's"
    parts, x = [_text(16, 28, title, more='font-size="16" font-weight="bold"')], 16
    for status, colour in _COLOURS.items():
        parts += [_box(x, 41, 11, 11, colour), _text(x + 16, 51, status, _FAINT)]
        x += 40 + 7 * len(status)
    return [*parts, _box(x, 39, 2, 15, _INK), _text(x + 8, 51, "target", _FAINT)]


def _axis(height: int) -> list[str]:
    parts = []
    for power in range(int(math.log2(_LEAST)), int(math.log2(_MOST)) + 1):
        x = _x(2**power)
        parts.append(_box(x, _TOP - 4, 1, height + 4, _GRID if power else _FAINT))
        parts.append(_text(x, _TOP - 9, f"{2**power:g}x", _FAINT, 'text-anchor="middle"'))
    return parts


def _line(bar: Bar, y: int) -> list[str]:
    start, end = sorted((_x(1), _x(bar.lead)))
    return [
        _text(16, y + 13, bar.row.partition("-")[0], _FAINT),
        _text(52, y + 13, bar.title),
        _box(start, y + 3, max(end - start, 2), 12, _COLOURS[bar.status]),
        _box(_x(bar.target), y + 1, 2, 16, _INK),
        _text(_RIGHT + 46, y + 13, f"{bar.lead:.2f}x", more='text-anchor="end"'),
        _text(_RIGHT + 52, y + 13, bar.peer, _FAINT, 'font-size="10"'),
    ]


def draw(bars: Sequence[Bar]) -> str:
    height = _TOP + _LINE * len(bars) + 12
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}"'
        f' viewBox="0 0 {_WIDTH} {height}" font-family="Helvetica, Arial, sans-serif"'
        ' font-size="12">',
        f'<rect width="{_WIDTH}" height="{height}" rx="8" fill="#ffffff"/>',
        *_heading(),
        *_axis(_LINE * len(bars)),
    ]
    for number, bar in enumerate(bars):
        parts += _line(bar, _TOP + _LINE * number)
    return "\n".join([*parts, "</svg>\n"])
