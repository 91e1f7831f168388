"""The command line of ./dev bench."""

import argparse
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import groupby
from pathlib import Path

from bench import report
from bench.contestant import Contestant
from bench.contestants import CONTESTANTS
from bench.publish import publish
from bench.runner import measure
from bench.stage import Stage, open_stage
from bench.workloads import ROWS
from tools.build import processors
from tools.workspace import ROOT, DevError, exit_with


def _names_among(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = text.split(",")
        if unknown := [name for name in names if name not in known]:
            raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not one of {', '.join(known)}")
        return names

    return parse


def _number(row: str) -> str:
    """13 stands for both 13-secure and 13-striped."""
    return row.partition("-")[0]


def parse_options(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description="Times howdah beside its peers, on the clusters of `./dev cluster up` if"
        " those run. The status is 1 if a contestant fails, but not if a target is missed.",
        epilog=f"Rows: {', '.join(ROWS)}. Contestants: {', '.join(CONTESTANTS)}.",
    )
    add, names = parser.add_argument, _names_among(CONTESTANTS)
    row_names = _names_among(dict.fromkeys([*map(_number, ROWS), *ROWS]))
    add("rows", nargs="*", type=row_names, help="the rows to run (default: all)")
    add("--only", type=names, default=[*CONTESTANTS], metavar="A,B", help="just these contestants")
    add("--without", type=names, default=[], metavar="A,B", help="all but these contestants")
    add("--repeats", type=int, metavar="N", help="measured runs of each (default: 5; row 1, 25)")
    add("--quick", action="store_true", help="tiny inputs, to see that everything works")
    add("--output", type=Path, default=ROOT / "build" / "bench", metavar="DIR",
        help="for results.json and results.md (default: build/bench)")  # fmt: skip
    add("--publish", action="store_true",
        help="measure nothing, and put the last run into docs/performance.md")  # fmt: skip
    options = parser.parse_intermixed_args(arguments)
    if options.repeats is not None and options.repeats < 1:
        parser.error("--repeats must be at least 1")
    chosen = {row for rows in options.rows for row in rows}
    if options.publish and chosen:
        parser.error("--publish takes all rows of the last run; name none")
    options.rows = [row for row in ROWS if {row, _number(row)} & chosen or not chosen]
    options.contestants = [n for n in CONTESTANTS if n in options.only and n not in options.without]
    return options


def _commit() -> str:
    describe = ["git", "-C", str(ROOT), "describe", "--always", "--dirty", "--exclude=*"]
    return subprocess.run(describe, capture_output=True, text=True).stdout.strip() or "unknown"


def _facts(options: argparse.Namespace) -> dict[str, str]:
    """What was measured, and on what. Each contestant's version comes when it is installed."""
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    machine = f"{processors()} x {models[0] if models else 'unknown'}, {memory:.0f} GiB"
    used = [f"--only {','.join(options.only)}"] if options.only != [*CONTESTANTS] else []
    used += [f"--without {','.join(options.without)}"] if options.without else []
    used += [f"--repeats {options.repeats}"] if options.repeats else []
    facts = {"date": time.strftime("%F"), "commit": _commit(), "machine": machine}
    facts |= {"options": " ".join(used) or "none"} | dict.fromkeys(CONTESTANTS, "left out")
    return facts | ({"inputs": "tiny (--quick): the figures mean nothing"} if options.quick else {})


def _run_row(
    row: str, stage: Stage, contestants: Sequence[Contestant], repeats: int | None
) -> Iterator[report.Outcome]:
    if not (entered := [each for each in contestants if ROWS[row].admits(type(each))]):
        return
    for make in ROWS[row].workloads:
        with closing(make(stage)) as workload:
            if admitted := [*filter(workload.admits, entered)]:
                result = measure(workload, admitted, repeats or stage.size(workload.repeats, 1))
                yield report.Outcome(row, workload.title, result, workload.judge(result))


def _run_rows(options: argparse.Namespace, facts: dict[str, str]) -> Generator[report.Outcome]:
    """Each cluster, and each warm process, lasts only as long as its rows."""
    for profile, group in groupby(options.rows, lambda row: ROWS[row].profile):
        rows = [*group]
        names = [
            n for n in options.contestants if any(ROWS[row].admits(CONTESTANTS[n]) for row in rows)
        ]
        if not names:
            continue
        with open_stage(profile, options.quick) as stage, ExitStack() as stack:
            contestants = [stack.enter_context(closing(CONTESTANTS[n](stage))) for n in names]
            facts |= {contestant.name: contestant.install() for contestant in contestants}
            for row in rows:
                if row != "3":  # Only that row is sure to be harder than the one before.
                    for contestant in contestants:
                        contestant.too_slow_at.clear()
                yield from _run_row(row, stage, contestants, options.repeats)


def _save(folder: Path, facts: dict[str, str], outcomes: Sequence[report.Outcome]) -> None:
    (folder / "results.json").write_text(report.as_json(facts, outcomes))
    (folder / "results.md").write_text(report.as_markdown(facts, outcomes))


def main() -> int:
    options = parse_options(sys.argv[1:])
    if options.publish:
        publish(options.output / "results.json", ROOT / "docs" / "performance.md")
        return 0
    options.output.mkdir(parents=True, exist_ok=True)
    facts, outcomes, start = _facts(options), [], time.monotonic()
    with closing(_run_rows(options, facts)) as running:
        for outcome in running:
            outcomes.append(outcome)
            print(f"[{time.monotonic() - start:.0f} s]", report.outcome_text(outcome), flush=True)
            _save(options.output, facts, outcomes)  # An interrupted run keeps what it has.
    facts["took"] = f"{(time.monotonic() - start) / 60:.1f} minutes"
    _save(options.output, facts, outcomes)
    print(report.summary_text(facts, outcomes))
    failed = {entry.name for each in outcomes for entry in each.result.entries if entry.failed}
    if failed:
        raise DevError(f"{', '.join(sorted(failed))} failed; see above")
    return 0


if __name__ == "__main__":
    exit_with(main, "bench")
