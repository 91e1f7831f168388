"""examples/tour.cc and docs/library.md, which use nothing but the public API."""

import json
import re
import subprocess

import pytest

from tools.build import toolchain_environment
from tools.workspace import ROOT, built_program, tool


@pytest.mark.needs("trash")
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


def test_the_manuals_program_compiles_in_the_manuals_cmake_project(tmp_path):
    """Linking would build the library once more; the tour links the same target."""
    manual = (ROOT / "docs/library.md").read_text()
    program, *snippets = re.findall("```cpp\n(.*?)```", manual, re.DOTALL)
    program += f"#include <thread>\nvoid snippets() {{\n{''.join(snippets)}}}\n"
    project = re.findall("```cmake\n(.*?)```", manual, re.DOTALL)[1]  # With the source tree.
    (tmp_path / "main.cc").write_text(program)
    (tmp_path / "CMakeLists.txt").write_text(project)
    (tmp_path / "howdah").symlink_to(ROOT)
    environment = toolchain_environment()
    configure = [tool("cmake"), "-GNinja", "-Bbuild", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    configure.append("-DCMAKE_CXX_SCAN_FOR_MODULES=OFF")  # So that the step can run alone.
    subprocess.run(configure, cwd=tmp_path, env=environment, check=True)
    steps = json.loads((tmp_path / "build/compile_commands.json").read_text())
    [step] = (each for each in steps if each["file"] == str(tmp_path / "main.cc"))
    subprocess.run(step["command"], shell=True, cwd=step["directory"], env=environment, check=True)
