"""The tables of docs/performance.md. In each, a line starts with the name of its row."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from bench.report import Outcome, duration
from bench.results import Entry, Role
from bench.targets import MB, Status, Topic, Verdict

type Lines = Iterator[list[str]]

_OTHER_INTERFACES = [
    {"howdah-dfs"},
    {"howdah-job"},
    {"howdah-api"},
    {"howdah-python", "howdah-fsspec"},
]


@dataclass(frozen=True)
class Layout:
    #: Of the columns after the row's name.
    headings: list[str]
    lines: Callable[[Outcome], Lines]


def _about(outcome: Outcome, topic: Topic) -> list[Verdict]:
    return [verdict for verdict in outcome.verdicts if verdict.topic == topic]


def _named(outcome: Outcome, names: set[str]) -> Entry | None:
    entries = outcome.result.measured(*Role)
    return next((entry for entry in entries if entry.name in names), None)


def _wall(entry: Entry | None) -> str:
    return duration(entry.wall) if entry else ""


def _wall_and_cpu(entry: Entry | None) -> str:
    return f"{duration(entry.wall)} ({duration(entry.cpu)})" if entry else ""


def _fastest_peer(outcome: Outcome, warm: bool) -> str:
    peers = [peer for peer in outcome.result.measured(Role.PEER) if peer.warm == warm]
    fastest = min(peers, key=lambda peer: peer.wall, default=None)
    return f"{fastest.name} {_wall_and_cpu(fastest)}" if fastest else ""


def _verdicts(outcome: Outcome) -> Lines:
    """A target on interfaces gets a line only where it is missed."""
    if outcome.result.measured(Role.PEER):
        uneven = [each for each in _about(outcome, Topic.INTERFACES) if each.status != Status.MET]
        for number, each in enumerate([*_about(outcome, Topic.SPEED), *uneven]):
            yield ["" if number else outcome.title, each.target, each.measured, each.status]


def _times(outcome: Outcome) -> Lines:
    if match := outcome.result.closest_match():
        probed = outcome.result.probe_match()
        yield [
            outcome.title,
            _wall_and_cpu(_named(outcome, {"howdah"})),
            *(_wall(_named(outcome, names)) for names in _OTHER_INTERFACES),
            *(_fastest_peer(outcome, warm) for warm in (False, True)),
            _wall(probed.peer if probed else None),
            duration(match.ours.server_cpu),
        ]


def _memory(outcome: Outcome) -> Lines:
    """What is run for its memory or its growth, and whatever else is past its limit."""
    for limit in _about(outcome, Topic.MEMORY):
        has_peers = bool(outcome.result.measured(Role.PEER))
        if has_peers and limit.status == Status.MET:
            continue
        whole, tenth = _named(outcome, {"howdah"}), _named(outcome, {"howdah, a tenth"})
        growth = _about(outcome, Topic.SPEED) if tenth else []
        is_met = all(each.status == Status.MET for each in [limit, *growth])
        yield [
            outcome.title,
            _wall(whole),
            limit.measured,
            f"{_wall(tenth)}, {tenth.peak_memory / MB:.0f} MB" if tenth else "",
            growth[0].measured if growth else "",
            limit.target.removesuffix(" of memory"),
            Status.MET if is_met else Status.NOT_MET,
        ]


def _calls(outcome: Outcome) -> Lines:
    groups = ({"howdah"}, {"howdah-dfs"}, {"howdah-api", "howdah-fsspec"}, {"hdfs-dfs"})
    groups_of_java = ({"java-api", "spark"}, {"java-batched"})
    entries = [_named(outcome, names) for names in (*groups, *groups_of_java)]
    counts = [f"{each.call_count:,}" if each and each.calls else "" for each in entries]
    if any(counts[:3]) and any(counts[3:]):
        verdicts = _about(outcome, Topic.CALLS)
        yield [outcome.title, *counts, verdicts[0].status if verdicts else "in parts"]


LAYOUTS: Mapping[str, Layout] = {
    "verdicts": Layout(["Workload", "Target", "Measured", "Verdict"], _verdicts),
    "times": Layout(
        [
            *("Workload", "Command", "`dfs`", "Job", "C++", "Python"),
            *("Fastest whole-process peer", "Fastest warm peer", "Probe", "Server CPU"),
        ],
        _times,
    ),
    "memory": Layout(
        ["Workload", "Time", "Peak", "A tenth", "As long as a tenth", "Limit", "Verdict"], _memory
    ),
    "calls": Layout(
        [
            *("Workload", "Command", "`dfs`", "Library"),
            *("`hdfs dfs`", "Java's API", "Batched", "Verdict"),
        ],
        _calls,
    ),
}
