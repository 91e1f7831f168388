"""Small files that decompress to far more than memory may hold."""

import gzip
import struct

import duckdb
import pytest

pytestmark = pytest.mark.release_only

CODECS = ["gzip", "deflate", "bzip2", "snappy", "lz4", "zstd", "lzo", "lzop"]
ROW = "x" * 1023 + "\n"
ROWS_IN_A_PIECE = 4096
#: With so many, the content has 1 GiB.
PIECES = 256


@pytest.fixture
def piece(howdah, tmp_path):
    """Gives the name and the bytes of a file with these rows."""

    def write(rows, *options):
        howdah.ok(
            "load",
            "file:piece",
            "--format=tsv",
            "--dialect=tsv",
            "--overwrite",
            *options,
            stdin=rows,
        )
        [file] = (tmp_path / "piece").glob("part-*")
        return file.name, file.read_bytes()

    return write


def check_streams(capped, file, rows):
    """The shell counts the lines; an error would be on standard error."""
    result = capped("extract", file, after="| wc -l")
    assert (int(result.text), result.stderr) == (rows, "")


@pytest.mark.parametrize("codec", CODECS)
def test_one_row_without_end(capped, piece, tmp_path, codec):
    name, opening = piece('"never closed\n', "--compress", codec)
    _, rows = piece(ROW * ROWS_IN_A_PIECE, "--compress", codec)
    (tmp_path / name).write_bytes(opening + rows * PIECES)
    assert "line 1: the row is longer than 64" in capped("extract", name, status=1).stderr


@pytest.mark.parametrize(
    "codec", ["zstd", *(pytest.param(c, marks=pytest.mark.full) for c in CODECS if c != "zstd")]
)
def test_rows_without_end(capped, piece, tmp_path, codec):
    name, rows = piece(ROW * ROWS_IN_A_PIECE, "--compress", codec)
    (tmp_path / name).write_bytes(rows * PIECES)
    check_streams(capped, name, ROWS_IN_A_PIECE * PIECES)


def test_a_zstd_window_past_the_limit(capped, tmp_path):
    two_gibibytes = (31 - 10) << 3
    (tmp_path / "a.zst").write_bytes(b"\x28\xb5\x2f\xfd\0" + bytes([two_gibibytes]) + b"\x09\0\0x")
    assert "too much memory" in capped("extract", "a.zst", status=1).stderr


@pytest.mark.parametrize("extension", ["snappy", "lz4", "lzo_deflate"])
def test_a_chunk_that_claims_gigabytes(capped, tmp_path, extension):
    (tmp_path / f"a.{extension}").write_bytes(struct.pack(">II", 2**32 - 1, 2**31) + b"x")
    assert "claims more than 16" in capped("extract", f"a.{extension}", status=1).stderr


def sequence_file(has_blocks, body):
    """Of gzipped Text values, with no keys."""
    names = ["NullWritable", "Text", "compress.GzipCodec"]
    key, value, codec = (
        bytes([len(n) + 21]) + b"org.apache.hadoop.io." + n.encode() for n in names
    )
    return b"SEQ\6" + key + value + bytes([1, has_blocks]) + codec + bytes(4) + SYNC[4:] + body


SYNC = b"\xff" * 4 + b"sixteen bytes..."


def length(number):
    return b"\x8c" + struct.pack(">I", number)


def record(stream):
    return struct.pack(">II", len(stream), 0) + stream


def block(count, size, values):
    """`values` holds `count` of them, each of `size` bytes."""
    streams = [*map(gzip.compress, [bytes(count), b"", length(size) * count]), values]
    return SYNC + length(count) + b"".join(length(len(each)) + each for each in streams)


def gzipped_text(mebibytes):
    return gzip.compress(length(mebibytes << 20)) + gzip.compress(b"x" * (1 << 20)) * mebibytes


@pytest.mark.parametrize("has_blocks", [False, True])
def test_a_sequence_file_with_a_value_without_end(capped, tmp_path, has_blocks):
    value = gzipped_text(1024)
    body = block(1, 5 + (1 << 30), value) if has_blocks else record(value)
    (tmp_path / "a.seq").write_bytes(sequence_file(has_blocks, body * 8))
    assert "72.0 MiB" in capped("extract", "a.seq", status=1).stderr


@pytest.mark.parametrize("has_blocks", [False, pytest.param(True, marks=pytest.mark.full)])
@pytest.mark.parametrize("mebibytes", [1, pytest.param(40, marks=pytest.mark.full)])
def test_a_sequence_file_with_rows_without_end(capped, tmp_path, has_blocks, mebibytes):
    value, count = gzipped_text(mebibytes), 480 // mebibytes
    half = block(count // 2, 5 + (mebibytes << 20), value * (count // 2))
    body = half * 2 if has_blocks else (record(value) + SYNC) * count
    (tmp_path / "a.seq").write_bytes(sequence_file(has_blocks, body))
    check_streams(capped, "a.seq", count)


@pytest.fixture
def parquet(tmp_path):
    def write(query):
        with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as duck:
            duck.execute(f"copy ({query}) to '{tmp_path}/a.parquet' (compression zstd)")
        return "a.parquet"

    return write


def test_parquet_with_rows_without_end(capped, parquet):
    check_streams(capped, parquet("select repeat('x', 4096) from range(150000)"), 150_000)


@pytest.mark.full
def test_parquet_with_a_list_without_end(capped, parquet):
    file = parquet("select list(-1000000000000000000) from range(5000000)")
    assert "a value is longer than 64" in capped("extract", file, status=1).stderr
