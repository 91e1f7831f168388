"""Writes a run's figures into docs/performance.md, and draws their chart.

The page is the only record: the lines of rows that the run did not measure are read back from it.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from bench import chart, report
from bench.figures import LAYOUTS
from bench.report import Outcome, Table
from bench.results import Role
from bench.targets import Status
from bench.workloads import ROWS
from tools.workspace import DevError

_RUN_HEADINGS = ["Rows", "Date", "Commit", "Machine", "Options"]
_PARTIAL = "The figures are from several runs, each of which replaced only its own rows."


class _Page:
    """Each generated part stands between `<!-- bench:NAME -->` and `<!-- /bench -->`."""

    def __init__(self, text: str) -> None:
        self.text = text

    def lines(self, name: str, headings: list[str]) -> Table:
        """Of the table in a part. None are kept from one that has other columns."""
        rows = [line for line in self._part(name)[1].splitlines() if line.startswith("|")]
        cells = [re.split(r"(?<!\\)\|", row)[1:-1] for row in rows]
        table = [[cell.strip().replace("\\|", "|") for cell in row] for row in cells]
        return table[2:] if table[:1] == [headings] else []

    def set(self, name: str, content: str) -> None:
        start, end = self._part(name).span(1)
        self.text = f"{self.text[:start]}\n\n{content}\n\n{self.text[end:]}"

    def _part(self, name: str) -> re.Match[str]:
        if not (part := re.search(rf"<!-- bench:{name} -->(.*?)<!-- /bench -->", self.text, re.S)):
            raise DevError(f"the page has no part that starts with <!-- bench:{name} -->")
        return part


def _order(row: str) -> tuple[int, int]:
    number = row.partition("-")[0]
    return int(number) if number.isdigit() else len(ROWS), [*ROWS].index(row)


def _publishable(facts: Mapping[str, str], outcomes: Sequence[Outcome]) -> list[Outcome]:
    if "inputs" in facts:
        raise DevError("the figures of a --quick run mean nothing; run without it")
    if failed := {each.row for each in outcomes if any(e.failed for e in each.result.entries)}:
        raise DevError(f"a contestant failed in {', '.join(sorted(failed))}; run that again")
    unfinished = outcomes[-1].row if "took" not in facts else None
    if not (whole := [each for each in outcomes if each.row != unfinished]):
        raise DevError("the run was interrupted before it had finished a row")
    return whole


def _set_table(page: _Page, name: str, outcomes: Sequence[Outcome]) -> Table:
    layout, replaced = LAYOUTS[name], {each.row for each in outcomes}
    headings = ["Row", *layout.headings]
    lines = [line for line in page.lines(name, headings) if line[0] in ROWS.keys() - replaced]
    lines += [[each.row, *line] for each in outcomes for line in layout.lines(each)]
    lines.sort(key=lambda line: _order(line[0]))
    page.set(name, report.markdown_table([headings, *lines]))
    return lines


def _set_runs(page: _Page, facts: Mapping[str, str], rows: Sequence[str]) -> None:
    runs = []
    for earlier, *about in page.lines("runs", _RUN_HEADINGS):
        names = ROWS if earlier == "all" else earlier.split(", ")
        if left := [row for row in names if row in ROWS and row not in rows]:
            runs.append([", ".join(sorted(left, key=_order)), *about])
    own = "all" if {*rows} == {*ROWS} else ", ".join(sorted(rows, key=_order))
    runs.append([own, *(facts[heading.lower()] for heading in _RUN_HEADINGS[1:])])
    note = [_PARTIAL] if len(runs) > 1 else []
    page.set("runs", "\n\n".join([*note, report.markdown_table([_RUN_HEADINGS, *runs])]))


def _set_versions(page: _Page, facts: Mapping[str, str], outcomes: Sequence[Outcome]) -> None:
    headings = ["Peer", "Version"]
    versions = {line[0]: line[1] for line in page.lines("versions", headings)}
    peers = {entry.name for each in outcomes for entry in each.result.measured(Role.PEER)}
    versions |= {name: facts[name] for name in peers}
    page.set("versions", report.markdown_table([headings, *map(list, sorted(versions.items()))]))


def _bars(verdicts: Table) -> list[chart.Bar]:
    bars = []
    for row, title, target, measured, status in verdicts:
        asked = re.fullmatch(r"([\d.]+)x the fastest peer", target)
        if asked and (lead := re.match(r"([\d.]+)x ([\w-]+)", measured)):
            figures = float(lead[1]), lead[2], float(asked[1])
            bars.append(chart.Bar(row, title, *figures, Status(status)))
    return bars


def publish(results: Path, document: Path) -> None:
    """The chart is written beside the document."""
    if not results.exists():
        raise DevError(f"{results} does not exist; run the benchmark first")
    facts, outcomes = report.from_json(results.read_text())
    outcomes = _publishable(facts, outcomes)
    page, picture = _Page(document.read_text()), document.with_suffix(".svg")
    tables = {name: _set_table(page, name, outcomes) for name in LAYOUTS}
    _set_runs(page, facts, [*dict.fromkeys(each.row for each in outcomes)])
    _set_versions(page, facts, outcomes)
    page.set("chart", f"![howdah's lead over the fastest peer in each workload]({picture.name})")
    picture.write_text(chart.draw(_bars(tables["verdicts"])))
    document.write_text(page.text)
