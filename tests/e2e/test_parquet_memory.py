"""Parquet files whose pages, side by side, come to more than memory may hold."""

import filecmp
import subprocess

import pytest

from tools.workspace import built_program

#: Plain pages, dictionaries and lists, up to 1 MB each in a row group, and with nulls.
KINDS = [
    "if(i % 11 = {n} % 11, null, i || repeat('p', 200 + {n} % 7))",
    "if(i % 13 = {n} % 13, null, (i * 7 + {n}) % 300 || repeat('d', 400))",
    "[(i + {n}) || repeat('l', 200), null]",
]


def wide_table(duck, folder, width, rows, options):
    """Gives a Parquet file, and the csv that it should become."""
    columns = [KINDS[n % 3].format(n=n) + f" c{n}" for n in range(width)]
    duck.execute(f"create view wide as select {','.join(columns)} from range({rows}) t(i)")
    duck.execute(f"copy wide to '{folder}/wide.parquet' ({options})")
    texts = [f"to_json(c{n})" if n % 3 == 2 else f"c{n}" for n in range(width)]
    duck.execute(f"copy (select {','.join(texts)} from wide) to '{folder}/wanted' (header false)")
    return folder / "wide.parquet", folder / "wanted"


@pytest.mark.parametrize(
    "options", ["codec snappy", pytest.param("codec uncompressed", marks=pytest.mark.full)]
)
def test_pages_past_the_memory_wait_in_a_temporary_file(howdah, duck, tmp_path, options):
    path, wanted = wide_table(duck, tmp_path, 60, 5000, f"{options}, row_group_size 4096")
    extract = ("extract", f"file:{path}", "--output", "got")
    failed = howdah(*extract, env={"TMPDIR": str(tmp_path / "room")}, status=1)
    assert "TMPDIR chooses the place" in failed.stderr
    assert not (tmp_path / "got").exists()
    (tmp_path / "room").mkdir()
    howdah.ok(*extract, env={"TMPDIR": str(tmp_path / "room")})
    assert filecmp.cmp(tmp_path / "got", wanted, shallow=False)
    assert not [*(tmp_path / "room").iterdir()]


@pytest.mark.full
def test_memory_does_not_follow_the_columns(howdah, duck, tmp_path):
    path, wanted = wide_table(duck, tmp_path, 450, 5000, "codec snappy")
    for arguments in (
        ["load", f"file:{tmp_path}/t", "--input", path, "--file-format", "parquet"],
        ["extract", f"file:{tmp_path}/t", "--output", "got"],
    ):
        command = [built_program("bench_measure"), "report", "60", built_program("howdah")]
        subprocess.run([*command, *arguments], cwd=tmp_path, env=howdah.environment, check=True)
        assert int((tmp_path / "report").read_text().split()[2]) < 256_000_000
    assert filecmp.cmp(tmp_path / "got", wanted, shallow=False)
