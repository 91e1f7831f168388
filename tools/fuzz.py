"""Runs the fuzzers of tests/fuzz. Each has a folder for its corpus, log and findings."""

import os
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.build import build, processors
from tools.workspace import PREFIX, ROOT, DevError, build_directory, built_program

NAMES = sorted(
    source.name.removesuffix("_fuzzer.cc") for source in (ROOT / "tests/fuzz").glob("*_fuzzer.cc")
)
DEFAULT_MINUTES = 10.0

_SYMBOLIZER = f"external_symbolizer_path={PREFIX}/x86_64-conda-linux-gnu/bin/addr2line"
_SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": f"allow_addr2line=1:{_SYMBOLIZER}:quarantine_size_mb=32",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}
_LIBFUZZER_OPTIONS = (
    "-max_len=20000",
    "-malloc_limit_mb=256",
    "-print_final_stats=1",
    "-print_funcs=0",
    # It goes by the clock on the wall. The programs limit each input's CPU time themselves.
    "-report_slow_units=1200",
)


def run_fuzzer(program: Path, folder: Path, minutes: float) -> bool:
    """Goes on from the corpus in `folder` for that much CPU time. False at the first finding."""
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    command = [str(program), "corpus", "--seeds=corpus", f"--cpu-seconds={round(minutes * 60)}"]
    with open(folder / "log", "w") as log:
        run = subprocess.run(
            [*command, *_LIBFUZZER_OPTIONS],
            cwd=folder,
            env={"PATH": os.defpath, **_SANITIZER_OPTIONS},
            stdout=log,
            stderr=log,
        )
    return run.returncode == 0


def fuzz(names: Sequence[str] = NAMES, minutes: float = DEFAULT_MINUTES) -> None:
    build("fuzz", [f"fuzz_{name}" for name in names])

    def is_clean(name: str) -> bool:
        folder = build_directory("fuzz") / "runs" / name
        clean = run_fuzzer(built_program(f"fuzz_{name}", "fuzz"), folder, minutes)
        print(f"{name}: {'clean' if clean else 'FAILED'}; see {folder / 'log'}", flush=True)
        return clean

    with ThreadPoolExecutor(processors()) as pool:
        if not all(list(pool.map(is_clean, names))):
            raise DevError("a fuzzer has a finding; its input is beside its log")
