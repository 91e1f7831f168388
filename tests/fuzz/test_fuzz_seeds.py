"""Keeps the fuzzers working between their runs, which are `./dev fuzz`."""

import subprocess

from harness.command import SANITIZER_OPTIONS
from tools.fuzz import NAMES
from tools.workspace import built_program


def test_every_fuzzer_accepts_its_seeds_and_survives_their_parts(preset):
    program = built_program("fuzz_replay", preset)
    printed = subprocess.check_output([program], env=SANITIZER_OPTIONS, text=True, timeout=120)
    seeds = dict(line.split() for line in printed.splitlines())
    assert sorted(seeds) == NAMES and "0" not in seeds.values()
