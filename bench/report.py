"""Results as text for a terminal, as Markdown for the docs, and as JSON."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from bench.results import CANNOT, Entry, Result, Role, Sample
from bench.targets import MB, Status, Topic, Verdict

type Table = list[list[str]]

_DETAIL_HEADINGS = [
    "",
    "Wall",
    "Client CPU",
    "Memory",
    "Server CPU",
    "Calls",
    "Runs",
    "howdah's lead",
]
_SUMMARY_HEADINGS = ["#", "Workload", "howdah", "Peer", "Floor", "Target", "Measured", "Verdict"]


@dataclass(frozen=True)
class Outcome:
    row: str
    title: str
    result: Result
    verdicts: list[Verdict]


def duration(seconds: float) -> str:
    if seconds < 0.1:
        return f"{seconds * 1000:.1f} ms"
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"


def _detail(entry: Entry, result: Result) -> list[str]:
    if not entry.samples:
        return [entry.name, *["-"] * 6, "FAILED" if entry.failed else entry.note]
    match = result.match(entry) if entry.role == Role.PEER or entry.is_probe else None
    return [
        entry.name,
        duration(entry.wall),
        duration(entry.cpu),
        f"{entry.peak_memory / MB:.0f} MB",
        duration(entry.server_cpu),
        f"{entry.call_count:,}" if entry.calls else "-",
        str(len(entry.samples)),
        f"{match.speedup:.2f}x ({match.ours.name})" if match else "",
    ]


def _details(result: Result) -> Table:
    able = [entry for entry in result.entries if entry.note != CANNOT]
    return [_DETAIL_HEADINGS, *(_detail(entry, result) for entry in able)]


def _unable(result: Result) -> list[str]:
    names = [entry.name for entry in result.entries if entry.note == CANNOT]
    return [f"Cannot do this job: {', '.join(names)}."] if names else []


def _summary(outcomes: Sequence[Outcome]) -> Table:
    table = [_SUMMARY_HEADINGS]
    for outcome in outcomes:
        result = outcome.result
        times = ["-", "-", "-"]
        if match := result.closest_match():
            times = [*map(duration, (match.ours.wall, match.peer.wall, result.floor()))]
        elif ours := result.measured(Role.HOWDAH):
            times[0] = duration(ours[0].wall)
        first = [outcome.row, outcome.title, *times]
        for verdict in outcome.verdicts:
            table.append([*first, verdict.target, verdict.measured, verdict.status])
            first = [""] * len(first)
    return table


def _aligned(table: Table) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)


def markdown_table(table: Table) -> str:
    rows = [table[0], ["---"] * len(table[0]), *table[1:]]
    escaped = ([cell.replace("|", "\\|") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in escaped)


def outcome_text(outcome: Outcome) -> str:
    lines = [f"{outcome.row}: {outcome.title}", _aligned(_details(outcome.result))]
    lines += _unable(outcome.result)
    lines += [f"{entry.name} {entry.note}" for entry in outcome.result.entries if entry.failed]
    lines += [f"Target {v.target}: {v.status} {v.measured}".rstrip() for v in outcome.verdicts]
    return "\n".join(lines) + "\n"


def summary_text(facts: Mapping[str, str], outcomes: Sequence[Outcome]) -> str:
    return f"{_aligned([[*fact] for fact in facts.items()])}\n\n{_aligned(_summary(outcomes))}"


def as_markdown(facts: Mapping[str, str], outcomes: Sequence[Outcome]) -> str:
    parts = [markdown_table(_summary(outcomes))]
    parts.append(markdown_table([["Measured with", ""], *([*fact] for fact in facts.items())]))
    for outcome in outcomes:
        parts += [f"### {outcome.row}: {outcome.title}", markdown_table(_details(outcome.result))]
        parts += _unable(outcome.result)
    return "\n\n".join(parts) + "\n"


def as_json(facts: Mapping[str, str], outcomes: Sequence[Outcome]) -> str:
    """With every sample, in seconds and bytes."""
    workloads = [asdict(outcome) | {"floor": outcome.result.floor()} for outcome in outcomes]
    return json.dumps({"facts": facts, "workloads": workloads}, indent=1) + "\n"


def _outcome(stored: Mapping[str, Any]) -> Outcome:
    entries = [
        Entry(
            **each | {"role": Role(each["role"]), "samples": [Sample(**s) for s in each["samples"]]}
        )
        for each in stored["result"]["entries"]
    ]
    verdicts = [
        Verdict(each["target"], Status(each["status"]), each["measured"], Topic(each["topic"]))
        for each in stored["verdicts"]
    ]
    result = Result(entries, stored["result"]["processors"])
    return Outcome(stored["row"], stored["title"], result, verdicts)


def from_json(text: str) -> tuple[dict[str, str], list[Outcome]]:
    stored = json.loads(text)
    return stored["facts"], [*map(_outcome, stored["workloads"])]
