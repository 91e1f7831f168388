"""Loads. A table holds whole batches of rows: the old one, the job's, and perhaps a rival's."""

from collections.abc import Mapping
from typing import ClassVar

from faults.sites import HdfsSite, Job, Run
from faults.workloads.base import Workload

_TABLE = "remote/table"
_MARKER = f"{_TABLE}/_SUCCESS"


def _is_unsure(run: Run) -> bool:
    """Whether a run that failed may have committed all the same."""
    return run.result.status < 0 or "howdah extract" in run.result.stderr


class Load(Workload):
    name = "load"
    does = frozenset({"writes", "changes", "names"})
    _mode: ClassVar[str | None] = None
    _layout: ClassVar[tuple[str, ...]] = ("--parts", "3")

    def prepare(self) -> Job:
        counts = {"old": 6, "own": 500, "rival": 6}
        self._batches = {label: self.rows(label, count) for label, count in counts.items()}
        self._seen: set[str] = set()
        self._old = {**self._old_files(), _MARKER: b""} if self._mode else {}
        self.site.populate(self._old)
        return self._loading("own")

    def _old_files(self) -> dict[str, bytes]:
        return {f"{_TABLE}/old-{n}.csv": b"".join(self._batches["old"][n::2]) for n in range(2)}

    def _loading(self, label: str) -> Job:
        mode = [self._mode] if self._mode else []
        arguments = ["load", self.site.path(_TABLE), "--header", *mode, *self._layout]
        return Job(arguments, [b"".join([b"batch,number,pad,key\n", *self._batches[label]])])

    def rival(self) -> Job:
        return self._loading("rival")

    def again(self) -> Job:
        """As the docs say: `extract` tells whether it committed, and any load ends a commit."""
        if "own" in self._seen or (self._seen and not self._mode):
            return Job(["load", self.site.path(_TABLE), "--append"])
        return self.job

    def check(self, done: bool) -> None:
        files = self.site.files()
        self._seen = self._whole_batches(self._extract())
        # Other readers trust the marker, and without it may see only a part of the files.
        rows = self._rows_in(files)
        if _MARKER in files:
            assert self._whole_batches(rows) == self._seen
        assert len(rows) == len({*rows})
        assert {*rows} <= {row for batch in self._batches.values() for row in batch}
        assert not any(map(self.site.is_open, files))
        self._check_outcomes()
        if done:
            assert self._seen - {"old"}
            assert self._whole_batches(rows) == self._seen
            # In a bucket the marker follows the commit, so the server may have gone by then.
            may_lack_marker = "tidying up" in self.runs[-1].result.stderr
            assert _MARKER in files or (may_lack_marker and not isinstance(self.site, HdfsSite))

    def _check_outcomes(self) -> None:
        loaded, possible = set(), {"old"} if self._mode else set()
        for label in ("own", "rival"):
            for run in (each for each in self.runs if each.job == self._loading(label)):
                if run.result.status == 0 or run.lines:
                    loaded.add(label)
                if label in loaded or _is_unsure(run):
                    possible.add(label)
        assert self._seen <= possible, "a load that said that it failed has committed"
        if self._mode == "--overwrite":
            assert len(self._seen) == 1 and not (loaded and "old" in self._seen)
        elif self._mode == "--append":
            assert self._seen >= loaded | {"old"}
        else:
            assert len(self._seen) <= 1 and self._seen >= loaded

    def check_tidy(self) -> None:
        super().check_tidy()
        files = self.site.files()
        assert self._whole_batches(self._rows_in(files)) == self._seen
        assert (_MARKER in files) == bool(self._seen)
        if self._mode and "old" not in self._seen and isinstance(self.site, HdfsSite):
            assert len(self.site.trashed()) == len(self._old)

    def _extract(self) -> list[bytes]:
        if not self.site.remote.exists("table"):
            return []
        run = self.run_aside("extract", self.site.path(_TABLE), "--recursive")
        return run.result.stdout.splitlines(keepends=True)

    @staticmethod
    def _rows_in(files: Mapping[str, bytes]) -> list[bytes]:
        rows = []
        for name, data in files.items():
            assert name.startswith(f"{_TABLE}/")
            if key := name.partition("/key=")[2][:1]:
                data = data.replace(b"\n", f",{key}\n".encode())
            rows += [] if name == _MARKER else data.splitlines(keepends=True)
        return rows

    def _whole_batches(self, rows: list[bytes]) -> set[str]:
        labels = {row.partition(b",")[0].decode() for row in rows}
        expected = [row for label in labels for row in self._batches[label]]
        are_whole = sorted(rows) == sorted(expected)
        assert are_whole, f"{len(rows)} rows, where the batches {labels} have {len(expected)}"
        return labels


class LoadAppend(Load):
    name = "load-append"
    _mode = "--append"


class LoadOverwrite(Load):
    name = "load-overwrite"
    _mode = "--overwrite"


class LoadPartitions(LoadAppend):
    """Into two partitions that exist, and one that does not."""

    name = "load-partitions"
    _layout = ("--partition-by", "key")

    def _old_files(self) -> dict[str, bytes]:
        del self._batches["old"][2::3]
        return {
            f"{_TABLE}/key={key}/old.csv": b"".join(
                row[:-3] + b"\n" for row in self._batches["old"][key::2]
            )
            for key in range(2)
        }


WORKLOADS = (Load, LoadAppend, LoadOverwrite, LoadPartitions)
