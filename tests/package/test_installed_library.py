"""The manual's CMake project, outside the checkout, on the tarball's library."""

import re
import shutil
import subprocess

import pytest

from harness.sandbox import sandboxed
from tools.workspace import ROOT, tool

pytestmark = pytest.mark.release_only


def build_tour(project, unpacked, compiler, prefix):
    manual = (ROOT / "docs/library.md").read_text()
    (project / "CMakeLists.txt").write_text(re.search("```cmake\n(.*?)```", manual, re.DOTALL)[1])
    shutil.copyfile(unpacked / "share/doc/howdah/examples/tour.cc", project / "main.cc")
    variables = {"PATH": "/usr/bin:/bin", "CXX": compiler}
    for step in (["-Bbuild", f"-DCMAKE_PREFIX_PATH={unpacked}"], ["--build", "build"]):
        subprocess.run([*prefix, "cmake", *step], cwd=project, env=variables, check=True)
    return project / "build/my_program"


def check_tour(howdah, place):
    lines = howdah.ok(place.url("tour")).text.splitlines()
    steps = {"write", "list", "info", "load", "extract", "delete"}
    assert steps <= {line.partition(":")[0] for line in lines}
    assert '{"city":"oslo","degrees":"-3"}' in lines
    assert place.read("tour/README") == b"A tour\n" and not place.exists("tour/raw/oslo.csv")
    # The program catches what the library throws.
    assert howdah(place.url("tour"), status=1).stderr.startswith("already-exists: ")


@pytest.fixture(scope="module")
def tour(unpacked, tmp_path_factory):
    """Built with the machine's own CMake and g++, and nothing of conda's."""
    return build_tour(tmp_path_factory.mktemp("project"), unpacked, "g++", sandboxed())


@pytest.mark.parametrize("machine", ["this-system"], indirect=True)
@pytest.mark.parametrize("store", ["hdfs", "webhdfs"])
def test_the_six_operations(howdah, machine, tour, request, store):
    """WebHDFS needs a module, which the program must find by itself."""
    place = request.getfixturevalue(store)
    howdah.environment |= place.environment()
    howdah.binary = machine.launcher(tour)
    check_tour(howdah, place)


@pytest.mark.full
@pytest.mark.parametrize("compiler", ["x86_64-conda-linux-gnu-g++", "clang++-22"])
def test_other_compilers(howdah, hdfs, unpacked, tmp_path, compiler):
    howdah.binary = build_tour(tmp_path, unpacked, tool(compiler), [])
    check_tour(howdah, hdfs)


def test_it_exports_the_api_and_nothing_else(unpacked):
    command = [tool("x86_64-conda-linux-gnu-nm"), "--demangle", "--defined-only", "--dynamic"]
    listing = subprocess.check_output([*command, unpacked / "lib/libhowdah.so"], text=True)
    exported = {re.split(r"[(\[]", line.split(" ", 2)[2])[0] for line in listing.splitlines()}
    headers = "".join(file.read_text() for file in (unpacked / "include/howdah").iterdir())
    declared = re.findall(r"^(?:\[\[nodiscard\]\] )?[\w:<>]+ (\w+)\(", headers, re.MULTILINE)
    assert len(declared) > 15 and {f"howdah::{name}" for name in declared} <= exported
    assert all(name.startswith("howdah::") for name in exported)
    assert not [name for name in exported if name.startswith("howdah::hadoop::")]
