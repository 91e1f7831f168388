"""The kind of contestant that does every job in one long-lived process.

The process reads a job from each line: kind, URL, source and target, with tabs between them. It
answers with a line that holds the seconds it took, by its own clock, and a count (see Run.count).
On an error it ends.
"""

import subprocess
from abc import abstractmethod

from bench import processes
from bench.contestant import Contestant, Failure, Run
from bench.jobs import IN_A_FORM, Job
from bench.results import Sample


class Warm(Contestant):
    warm = True
    _process: subprocess.Popen[str] | None = None

    @abstractmethod
    def server(self) -> list[str]:
        """The command that starts the process."""

    def request(self, job: Job) -> list[str]:
        """The fields of a job's line."""
        return [job.kind, job.form if job.kind in IN_A_FORM else job.url, job.source, job.target]

    def run(self, job: Job) -> Run:
        log = self.stage.scratch / f"{self.name}.log"
        if not self._process:
            with log.open("wb") as errors:
                self._process = subprocess.Popen(
                    self.server(),
                    env=self.stage.environment,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    text=True,
                )
        process = self._process
        assert process.stdout
        processes.forget_peak_memory(process.pid)
        cpu_before = processes.cpu_seconds(process.pid)
        print(*self.request(job), sep="\t", file=process.stdin, flush=True)
        if not (reply := process.stdout.readline()):
            self.close()
            raise Failure(f"it ended: {log.read_text(errors='replace').strip()[-1000:]}")
        cpu = processes.cpu_seconds(process.pid) - cpu_before
        wall, count = reply.split()
        return Run(Sample(float(wall), cpu, processes.peak_memory(process.pid)), count=int(count))

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None
