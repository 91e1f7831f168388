"""The wheel, in clean virtual environments and with the build out of reach."""

import re
import shlex
import shutil
import subprocess

import pytest

from harness.pythons import python_with_data_libraries, run_python
from harness.sandbox import sandboxed
from tools.install import conda_create, install_once, make_venv
from tools.package.wheel import build_extensions, write_wheel
from tools.workspace import HOME, ROOT

TOUR = """
    import io, sys, howdah
    url = sys.argv[1]
    howdah.write(f"{url}/note", "hello")
    howdah.load(f"{url}/t", "1,a\\n2,b\\n", columns="n,s", file_format="parquet", compress="zstd")
    howdah.load(f"{url}/u", "3,c\\n", compress="snappy")
    assert b"".join(howdah.iter_extract(f"{url}/t")) == b"1,a\\n2,b\\n"
    assert [each["name"] for each in howdah.list(url)] == ["note", "t", "u"]
    assert howdah.info(f"{url}/note")["size"] == 5
    howdah.delete([f"{url}/t", f"{url}/u"], recursive=True)
"""
# In Arrow's own buffers: pyarrow alone can abort if Python ends just after it read a Python file.
ARROW = """
    import pyarrow, pyarrow.csv, pyarrow.parquet as pq
    text, file = pyarrow.BufferOutputStream(), pyarrow.BufferOutputStream()
    text.write(b"n\\n1.5\\n")
    pq.write_table(table := pyarrow.csv.read_csv(pyarrow.BufferReader(text.getvalue())), file)
    assert pq.read_table(pyarrow.BufferReader(file.getvalue())).equals(table)
"""


def from_system(name, scope="RTLD_GLOBAL"):
    """A step that loads the system's own library, which is older than the wheel's."""
    known = subprocess.check_output(["/sbin/ldconfig", "-p"], text=True)
    path = re.search(f"x86-64.*=> (.*/{re.escape(name)})$", known, re.MULTILINE)[1]
    return f"\n    import ctypes; ctypes.CDLL({path!r}, ctypes.{scope})"


@pytest.fixture
def cluster(clusters, request):
    return clusters[getattr(request, "param", "standard")]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    build_extensions()
    folder = tmp_path_factory.mktemp("wheel")
    yield write_wheel(folder)
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def oldest_python():
    """3.11, outside the build's environment."""
    prefix = install_once(HOME / "python/3.11", lambda at: conda_create(at, "python=3.11"))
    return prefix / "bin/python"


@pytest.fixture(scope="module")
def venv(wheel, oldest_python):
    make_venv(wheel.parent / "v env", wheel, python=oldest_python)
    return wheel.parent / "v env"


def hidden_build(program, folder):
    """A script that runs `program` with the build out of reach."""
    script = folder / f"hidden-{program.name}"
    script.write_text(f'#!/bin/sh\nexec {shlex.join([*sandboxed(), str(program)])} "$@"\n')
    script.chmod(0o755)
    return script


def check_installation(venv, howdah, place, folder):
    python = hidden_build(venv / "bin/python", folder)
    older = "".join(map(from_system, ["libcrypto.so.3", "libssl.so.3", "libstdc++.so.6"]))
    run_python(python, older + TOUR, place.url(), environment=howdah.environment)
    howdah.binary = hidden_build(venv / "bin/howdah", folder)
    assert howdah.ok("list", place.url()).column("name") == ["note"]


@pytest.mark.every_store
def test_the_six_operations_and_the_command(venv, howdah, place, tmp_path):
    check_installation(venv, howdah, place, tmp_path)


@pytest.mark.parametrize("cluster", ["secure"], indirect=True)
def test_kerberos_and_encryption_zones(venv, howdah, zone, tmp_path):
    python = hidden_build(venv / "bin/python", tmp_path)
    run_python(
        python, from_system("libcrypto.so.3") + TOUR, zone.url("d"), environment=howdah.environment
    )
    assert zone.read("d/note") == b"hello"


def test_fsspec_finds_it_unasked(venv, howdah, hdfs):
    hdfs.write("f", "found")
    program = "import sys, fsspec; print(fsspec.open(sys.argv[1], 'r').open().read())"
    url = hdfs.url("f").replace("hdfs:", "howdah:")
    assert (
        run_python(venv / "bin/python", program, url, environment=howdah.environment) == "found\n"
    )


@pytest.mark.parametrize("first", ["howdah", "pyarrow", "RTLD_LOCAL", "RTLD_GLOBAL"])
def test_it_lives_with_pyarrow_and_the_systems_cxx_library(venv, howdah, hdfs, s3, first):
    """On 3.12, so with the other extension."""
    (packages,) = venv.glob("lib/python*/site-packages")
    environment = howdah.environment | s3.environment() | {"PYTHONPATH": str(packages)}
    starts = {"howdah": "", "pyarrow": ARROW}
    start = starts[first] if first in starts else from_system("libstdc++.so.6", first) + ARROW
    program = start + TOUR + ARROW
    for place in (hdfs, s3):
        run_python(python_with_data_libraries(), program, place.url(), environment=environment)


@pytest.mark.full
def test_pip_installs_from_a_clone(oldest_python, howdah, hdfs, tmp_path, monkeypatch):
    monkeypatch.setenv("HOWDAH_DEV_HOME", str(HOME))
    make_venv(tmp_path / "venv", f"git+file://{ROOT}", python=oldest_python)
    check_installation(tmp_path / "venv", howdah, hdfs, tmp_path)
