"""What the tarball holds, and the parts of tools/package that decide it."""

import os
import re

import pytest

from tools.package.libraries import GLIBC, linked_by, loaded_at_first_use, newest_glibc
from tools.package.licences import write_licences
from tools.package.machine_paths import DEBIAN, RED_HAT, for_machine
from tools.package.tarball import COMPLETIONS
from tools.workspace import PREFIX, ROOT, DevError, build_directory

pytestmark = pytest.mark.release_only


def test_it_needs_only_glibc_2_28(unpacked):
    binaries = [unpacked / "bin/howdah", *unpacked.glob("lib/**/*.so*")]
    assert len(binaries) > 100
    assert (2, 17) <= max(map(newest_glibc, binaries)) <= (2, 28)
    needed = loaded_at_first_use().union(*map(linked_by, binaries))
    absent = {name for name in needed if not (unpacked / "lib/howdah" / name).is_file()}
    assert all(map(GLIBC.fullmatch, absent))


def test_every_library_that_the_sources_load_is_seen():
    """A name that is written in another way than `SharedLibrary x{"NAME"}` would not be shipped."""
    sources = {file: file.read_text() for file in (ROOT / "src").rglob("*.[ch]*")}
    named = set(re.findall(r'"(lib[^" ]*\.so[.\d]*)"', "".join(sources.values())))
    assert named == loaded_at_first_use() and "libcrypto.so.3" in named
    loaders = [file.name for file, text in sources.items() if "dlopen(" in text]
    assert loaders == ["shared_library.cc"]


def test_it_has_every_module_but_lzo(unpacked):
    built = {file.name for file in (build_directory("release") / "lib/howdah").iterdir()}
    shipped = {file.name for file in (unpacked / "lib/howdah").glob("howdah-*")}
    assert built - shipped == {"howdah-lzo.so"}
    assert not list(unpacked.rglob("*lzo*"))


def test_no_file_or_link_leads_to_the_build(unpacked):
    for path in unpacked.rglob("*"):
        assert path.resolve(strict=True).is_relative_to(unpacked)
        if path.is_file():
            content = path.read_bytes()
            assert not [each for each in (PREFIX, ROOT) if bytes(each) + b"/" in content], path


def test_the_man_pages_and_completions(unpacked, howdah):
    for command in ("list", "load", "doctor"):
        page = unpacked / f"share/man/man1/howdah-{command}.1"
        assert page.read_bytes() == howdah.ok("help", "--man", command).stdout
    assert (unpacked / "share/man/man1/howdah.1").is_file()
    for shell, name in COMPLETIONS.items():
        assert (unpacked / name).read_bytes() == howdah.ok("completion", shell).stdout


def test_the_licences(unpacked):
    folder = unpacked / "share/doc/howdah/licences"
    _, _, table = (folder / "README").read_text().partition("\n\n")
    rows = {line.split()[0]: line for line in table.splitlines()}
    assert {"openssl", "krb5", "libarrow", "cli11", "libsqlite"} <= rows.keys()
    assert rows.keys() - {path.parent.name for path in folder.glob("*/*")} == {"libsqlite"}
    lesser = {name for name, line in rows.items() if " LGPL" in line}
    assert lesser == {"keyutils", "libiconv", "unixodbc"}
    assert {name for name, line in rows.items() if " GPL" in line} == {"libgcc", "libstdcxx"}
    assert (folder / "libgcc/RUNTIME.LIBRARY.EXCEPTION").exists()


def test_a_library_under_the_gpl_is_refused(tmp_path):
    with pytest.raises(DevError, match="lzo is under GPL"):
        write_licences(tmp_path / "licences", [(PREFIX / "lib/liblzo2.so.2").resolve()], [])


def test_paths_are_rewritten_in_place():
    def library(*paths):
        return b"".join(os.fsencode(path).ljust(300, b"\0") for path in paths)

    built = library(f"/etc/krb5.conf:{PREFIX}/etc/krb5.conf", f"{PREFIX}/lib/krb5", "/other")
    for layout in (RED_HAT, DEBIAN):
        expected = library("/etc/krb5.conf", f"{layout.libraries}/krb5", "/other")
        assert for_machine("libkrb5.so.3", built, layout) == expected
