"""examples/tour.cc, which uses nothing but the public API."""

import subprocess

from tools.workspace import built_program


def test_the_tour_runs_the_six_operations(howdah, place, preset):
    command = [built_program("example_tour", preset), place.url("tour")]

    def run():
        return subprocess.run(
            command,
            env=howdah.environment,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )

    ran = run()
    assert (ran.returncode, ran.stderr) == (0, "")
    gone = "deleted" if place.kind == "local" else "trashed"
    assert ran.stdout.splitlines() == [
        "write: 8 bytes",
        "write: 8 bytes",
        "write: 6 bytes",
        "list: raw/lima.csv, 14 bytes",
        "list: raw/oslo.csv, 8 bytes",
        "info: 3 files, 29 bytes",
        "load: 3 rows",
        "extract:",
        '{"city":"lima","degrees":"19"}',
        '{"city":"lima","degrees":null}',
        '{"city":"oslo","degrees":"-3"}',
        f"delete: lima.csv {gone}",
        f"delete: oslo.csv {gone}",
    ]
    assert place.tree("tour/raw") == []
    assert run().stderr.startswith("already-exists: ")
