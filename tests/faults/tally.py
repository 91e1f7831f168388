"""What became of each scenario, and the tables that sum that up."""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from faults.scenarios import Scenario
from faults.scene import Scene

_STORES = ("hdfs", "s3")


@dataclass(eq=False)
class Verdict:
    scenario: Scenario
    tries: int = 0
    #: Of the last try.
    scene: Scene | None = None
    #: Whether the job had to cope with the fault, and all checks passed. Only then does it count.
    has_struck: bool = False
    #: Whether the job failed, so that a second run had to finish it.
    was_rerun: bool = False
    failure: str = ""

    def explain(self) -> str:
        """The failure, what led to it, and the command that replays it."""
        lines = [
            f"{self.scenario}: ./dev test tests/faults -k campaign --seed {self.scenario.seed}"
        ]
        if self.scene:
            lines.append(f"try {self.tries}, {self.scene.point}")
            for run in self.scene.workload.runs:
                lines.append(f"$ howdah {shlex.join(run.job.arguments)}")
                lines.append(f"status {run.result.status}: {run.result.stderr[-1000:].strip()}")
        return "\n".join([*lines, self.failure])


def _table(
    title: str, counted: Sequence[Scenario], name_of: Callable[[Scenario], str]
) -> list[str]:
    counts = Counter((name_of(each), each.store) for each in counted)
    rows = [[title, *_STORES]]
    for name in sorted({name for name, _ in counts}):
        rows.append([name, *(str(counts[name, store]) for store in _STORES)])
    return [f"{name:28}" + "".join(f"{cell:>6}" for cell in cells) for name, *cells in rows]


def tally(verdicts: Sequence[Verdict]) -> str:
    counted = [each.scenario for each in verdicts if each.has_struck]
    failed = sum(bool(each.failure) for each in verdicts)
    rerun = sum(each.has_struck and each.was_rerun for each in verdicts)
    total = (
        f"{len(counted)} scenarios passed, {rerun} of them after a second run; {failed} failed; "
        f"in {len(verdicts) - len(counted) - failed} the fault missed the job"
    )
    operations = _table("operation", counted, lambda each: each.workload.name)
    faults = _table("fault", counted, lambda each: each.fault.name)
    return "\n".join(["", *operations, "", *faults, "", total])
