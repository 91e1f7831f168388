"""Codecs and SequenceFiles, against Hadoop's own classes and the reference tools."""

import bz2
import ctypes
import gzip
import lzma
import random
import shlex
import signal
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

from harness import java
from harness.formats import HadoopFormats
from harness.waiting import wait_until
from tools.workspace import PREFIX, tool

IN_JARS = {
    "gzip": ".gz",
    "deflate": ".deflate",
    "bzip2": ".bz2",
    "snappy": ".snappy",
    "lz4": ".lz4",
}
EXTENSIONS = IN_JARS | {"zstd": ".zst", "lzo": ".lzo_deflate", "lzop": ".lzo"}

_random = random.Random(6)
ROWS = [f"{i},{_random.randbytes(i % 40 + 1).hex()},é{i % 7}" for i in range(24_000)]
ROWS[100] = '100,"two\nlines",'
ROWS[200] = f"200,{_random.randbytes(150_000).hex()},long"


def text_of(rows):
    return "".join(row + "\n" for row in rows).encode()


TEXT = text_of(ROWS)


@pytest.fixture
def hadoop(oracle, tmp_path):
    return HadoopFormats(oracle, tmp_path / "scratch")


def load(howdah, directory, *options, text=TEXT):
    """The one file that a load writes."""
    howdah.ok("load", f"file:{directory}", *options, stdin=text)
    (part,) = directory.glob("part-*")
    return part


def extract(howdah, path, *options):
    return howdah.ok("extract", f"file:{path}", *options).stdout


def run(program, *arguments, stdin):
    command = [tool(program), *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


def lzo(function, data, room):
    library = ctypes.CDLL(str(PREFIX / "lib" / "liblzo2.so.2"))
    out, size = ctypes.create_string_buffer(room), ctypes.c_size_t(room)
    work = ctypes.create_string_buffer(1 << 20)
    status = library[function](data, ctypes.c_size_t(len(data)), out, ctypes.byref(size), work)
    assert status == 0
    return out.raw[: size.value]


@pytest.mark.parametrize("text", [TEXT, b""], ids=["rows", "empty"])
@pytest.mark.parametrize("codec", IN_JARS)
def test_hadoop_reads_what_we_write(howdah, hadoop, tmp_path, codec, text):
    part = load(howdah, tmp_path / "t", "--compress", codec, text=text)
    assert part.name.endswith(".csv" + IN_JARS[codec])
    assert hadoop.decompress(part) == text
    assert extract(howdah, part) == text


@pytest.mark.parametrize("codec", IN_JARS)
def test_we_read_what_hadoop_writes_also_joined(howdah, hadoop, tmp_path, codec):
    path = tmp_path / f"a{IN_JARS[codec].upper()}"
    joined = b""
    # One large write makes a block of several chunks, and a zero length after it.
    for text, step in [(TEXT, len(TEXT)), (b"", 1), (TEXT[:400_000], 4096)]:
        hadoop.compress(path, text, step)
        joined += path.read_bytes()
    path.write_bytes(joined)
    assert extract(howdah, path, "--limit", len(ROWS) + 300) == TEXT + text_of(ROWS[:300])


def test_hadoop_reads_our_bzip2_in_splits(howdah, hadoop, tmp_path):
    part = load(howdah, tmp_path / "t", "--compress", "bzip2")
    assert hadoop.decompress_splits(part, 250_000) == TEXT


@pytest.mark.parametrize(
    ("codec", "reader"), [("deflate", zlib.decompressobj), ("bzip2", bz2.BZ2Decompressor)]
)
def test_a_file_is_one_stream(howdah, tmp_path, codec, reader):
    stream = reader()
    assert stream.decompress(load(howdah, tmp_path / "t", "--compress", codec).read_bytes()) == TEXT
    assert stream.eof
    assert not stream.unused_data


@pytest.mark.parametrize("text", [TEXT, b""], ids=["rows", "empty"])
@pytest.mark.parametrize("codec", ["zstd", "lzop"])
def test_the_tools_read_what_we_write(howdah, tmp_path, codec, text):
    part = load(howdah, tmp_path / "t", "--compress", codec, text=text)
    assert run(codec, "-dc", stdin=part.read_bytes()) == text


@pytest.mark.parametrize(
    "command", ["zstd", "zstd --no-check", "lzop", "lzop -9 --crc32", "lzop -F", "lz4"]
)
def test_we_read_what_the_tools_write_by_content(howdah, tmp_path, command):
    data = run(*command.split(), "-c", stdin=TEXT)
    (tmp_path / "a").write_bytes(data * 2)
    assert extract(howdah, tmp_path / "a") == TEXT * 2
    (tmp_path / "a").write_bytes(data[:-1])
    assert "cut short" in howdah("extract", "./a", status=1).stderr


def test_lzo_blocks_against_the_library(howdah, tmp_path):
    data, text = load(howdah, tmp_path / "t", "--compress", "lzo").read_bytes(), b""
    while data:
        size, stored = struct.unpack(">II", data[:8])
        assert max(size, stored) <= 65536
        text += lzo("lzo1x_decompress_safe", data[8 : 8 + stored], size)
        data = data[8 + stored :]
    assert text == TEXT

    step = 245_693
    pieces = (TEXT[at : at + step] for at in range(0, len(TEXT), step))
    chunks = [lzo("lzo1x_1_compress", piece, 2 * step) for piece in pieces]
    block = b"".join(struct.pack(">I", len(chunk)) + chunk for chunk in chunks)
    (tmp_path / "a.lzo_deflate").write_bytes(struct.pack(">I", len(TEXT)) + block + bytes(4))
    assert extract(howdah, tmp_path / "a.lzo_deflate") == TEXT


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("DEFAULT", "deflate"),
        ("org.apache.hadoop.io.compress.DeflateCodec", "deflate"),
        ("BZIP2", "bzip2"),
        ("org.apache.hadoop.io.compress.snappycodec", "snappy"),
        ("Lz4Codec", "lz4"),
        ("org.apache.hadoop.io.compress.ZStandardCodec", "zstd"),
        ("com.hadoop.compression.lzo.LzoCodec", "lzo"),
        ("com.hadoop.compression.lzo.LzopCodec", "lzop"),
    ],
)
def test_names(howdah, tmp_path, name, codec):
    assert load(howdah, tmp_path / "t", "--compress", name, text=b"1\n").suffix == EXTENSIONS[codec]


@pytest.mark.parametrize("extension", EXTENSIONS.values())
def test_output_and_input_go_by_extension(howdah, hdfs, tmp_path, extension):
    (tmp_path / "a").write_bytes(TEXT)
    howdah.ok("extract", "./a", "--output", "out" + extension)
    assert (tmp_path / f"out{extension}").stat().st_size < len(TEXT)
    howdah.ok("load", hdfs.url(), "--input", "out" + extension, "--parts", 2, "--compress", "lz4")
    first, second = (data for name, data in hdfs.files().items() if name.startswith("part-"))
    assert 0.5 < len(first) / len(second) < 2
    assert howdah.ok("extract", hdfs.url()).stdout == TEXT


def test_extract_takes_a_codec_for_files_that_tell_none(howdah, tmp_path):
    load(howdah, tmp_path / "t", "--compress", "snappy").rename(tmp_path / "t" / "000000_0")
    assert "--compress" in howdah("extract", "./t", status=1).stderr
    assert extract(howdah, tmp_path / "t", "--compress", "snappy") == TEXT


def test_an_lzo_index_is_no_data(howdah, tmp_path):
    part = load(howdah, tmp_path / "t", "--compress", "lzop")
    Path(f"{part}.index").write_bytes(struct.pack(">Q", 38))
    assert extract(howdah, part.parent) == TEXT


def python(code):
    """Options for a custom codec that runs `code`."""
    prelude = "import lzma, os, sys, time; i, o = sys.stdin.buffer, sys.stdout.buffer; "
    command = shlex.join([sys.executable, "-Sc", prelude + code])
    return ["--codec-command", command, "--codec-extension", ".xz"]


def test_a_custom_codec(howdah, tmp_path):
    options = python("o.write(lzma.compress(i.read(), preset=0))")
    part = load(howdah, tmp_path / "t", "--compress", "CUSTOM", *options)
    assert part.name.endswith(".csv.xz")
    assert lzma.decompress(part.read_bytes()) == TEXT
    howdah.ok("load", "./t", "--append", *options, stdin=b"a,b,c\n")
    (tmp_path / "t" / "z.gz").write_bytes(gzip.compress(b"d,e,f\n"))
    rows = extract(howdah, part.parent, *python("o.write(lzma.decompress(i.read()))"))
    assert sorted(rows.splitlines()) == sorted((TEXT + b"a,b,c\nd,e,f\n").splitlines())


def test_a_custom_command_streams_and_meets_no_shell(howdah, tmp_path):
    options = ["--codec-command", "tee '$HOME' >x a\\ b", "--codec-extension", "copy"]
    assert load(howdah, tmp_path / "t", *options).read_bytes() == TEXT
    assert [(tmp_path / name).read_bytes() for name in ("$HOME", ">x", "a b")] == [TEXT] * 3


@pytest.mark.parametrize("text", [TEXT, b"1,a\n2,b\n"], ids=["large", "small"])
@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("o.write(i.read()); sys.exit('out of cheese')", "failed with status 1: out of cheese"),
        ("o.write(os.read(0, 4))", "ended before it had read all of its input"),
        ("os.kill(os.getpid(), 9)", "was killed by signal 9"),
    ],
    ids=["fails", "early", "killed"],
)
def test_a_custom_codec_that_fails(howdah, tmp_path, code, cause, text):
    assert cause in howdah("load", "./t", *python(code), stdin=text, status=1).stderr
    assert not (tmp_path / "t").exists()
    (tmp_path / "a.xz").write_bytes(text)
    error = howdah("extract", "./a.xz", *python(code), status=1).stderr
    assert "a.xz" in error
    assert cause in error


def test_a_custom_codec_must_write_something(howdah):
    error = howdah("load", "./t", *python("i.read()"), stdin=b"1\n", status=1).stderr
    assert "wrote nothing" in error


def test_an_interrupt_ends_the_custom_command(howdah, tmp_path):
    code = "os.symlink(str(os.getpid()), 'pid'); time.sleep(100)"
    (tmp_path / "in").write_bytes(TEXT)
    running = howdah.popen("load", "./t", "--input", "in", *python(code))
    wait_until((tmp_path / "pid").is_symlink, "the command to start")
    running.process.send_signal(signal.SIGINT)
    assert running.finish(timeout=20).status in (128 + signal.SIGINT, -signal.SIGINT)
    assert not Path("/proc", (tmp_path / "pid").readlink()).exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--compress custom", "needs both --codec-command and --codec-extension"),
        ("--compress com.example.SnappyCodec", "is not supported"),
        ("--compress gzip --codec-command cat", "are for --compress custom"),
        ("--codec-command cat --codec-extension ../x", "may hold only"),
        ("--codec-command no-such-program --codec-extension x", "cannot run no-such-program"),
        ("--file-format sequence --compress lzop", "Hadoop cannot read"),
        ("--file-format sequence --sequence-compression record", "needs"),
    ],
)
def test_wrong_options(howdah, tmp_path, options, message):
    assert message in howdah("load", "./t", *options.split(), stdin=b"1\n", status=2).stderr
    assert not (tmp_path / "t").exists()


SEQUENCES = [("NONE", "none"), *((kind, each) for kind in ("BLOCK", "RECORD") for each in IN_JARS)]


def rows_for(kind):
    """Compressing each record is slow."""
    return ROWS[:210] if kind == "RECORD" else ROWS


@pytest.mark.parametrize(("kind", "codec"), SEQUENCES)
def test_hadoop_reads_our_sequence_files(howdah, hadoop, tmp_path, kind, codec):
    options = ["--file-format", "sequence", "--compress", codec]
    options += ["--sequence-compression", "record"] * (kind == "RECORD")
    rows = rows_for(kind)
    part = load(howdah, tmp_path / "t", *options, text=text_of(rows))
    layout = f"{'BytesWritable' if kind == 'RECORD' else 'Text'} {kind}"
    assert hadoop.read_sequence(part, 200_000) == (layout, rows)
    assert extract(howdah, part) == text_of(rows)
    empty = load(howdah, tmp_path / "empty", *options, text=b"")
    assert hadoop.read_sequence(empty) == (layout, [])
    assert extract(howdah, empty) == b""


@pytest.mark.parametrize(
    "classes", [("Text", "NullWritable"), ("BytesWritable", "Text")], ids="-".join
)
@pytest.mark.parametrize(("kind", "codec"), SEQUENCES)
def test_we_read_hadoops_sequence_files(howdah, hadoop, tmp_path, kind, codec, classes):
    rows = rows_for(kind)
    hadoop.write_sequence(tmp_path / "a", rows, kind, codec.replace("none", "deflate"), classes)
    assert extract(howdah, tmp_path / "a") == text_of(rows)


@pytest.mark.parametrize("key", ["NullWritable", "LongWritable", "IntWritable"])
def test_a_sequence_file_as_input(howdah, hadoop, tmp_path, key):
    hadoop.write_sequence(tmp_path / "a", ["1,a\n", "2,b"], classes=(key, "Text"))
    assert load(howdah, tmp_path / "t", "--input", "a").read_bytes() == b"1,a\n2,b\n"


@pytest.mark.parametrize(
    ("classes", "row", "cause"),
    [
        (("Text", "IntWritable"), "1", "org.apache.hadoop.io.IntWritable values"),
        (("Text", "Text"), "1", "data in both keys and values"),
        (("Text", "NullWritable"), "1\n2", "a line end outside quotes"),
        (("Text", "NullWritable"), '"1', "a quote that is not closed"),
    ],
)
def test_records_that_are_no_rows(howdah, hadoop, tmp_path, classes, row, cause):
    hadoop.write_sequence(tmp_path / "a", [row, row], classes=classes)
    result = howdah("extract", "./a", status=1)
    assert cause in result.stderr
    assert result.stdout == b""


def test_sequence_files_as_sqoop2_and_hive_write_them(howdah, hadoop, tmp_path):
    rows = b'1,"it\'s\n""here""",\n'
    record = r"""1,'it\'s\n\"here\"',NULL"""
    hadoop.write_sequence(tmp_path / "a", [record], "BLOCK")
    assert extract(howdah, tmp_path / "a", "--dialect", "sqoop2") == rows
    options = ["--file-format", "sequence", "--dialect", "sqoop2"]
    part = load(howdah, tmp_path / "t", *options, text=rows)
    assert hadoop.read_sequence(part) == ("Text NONE", [record])

    hadoop.write_sequence(tmp_path / "b", ['1\x01"a\x01\\N'], classes=("BytesWritable", "Text"))
    assert extract(howdah, tmp_path / "b", "--dialect", "hive") == b'1,"""a",\n'


def test_sequence_files_with_headers_among_text(howdah, place):
    options = ["--header", "--stored-header", "--append"]
    sequence = ["--file-format", "SEQUENCE_FILE", "--compress", "zstd", "--parts", 2]
    howdah.ok("load", place.url(), *options, *sequence, stdin='k\n1\n\n""\n4\n')
    place.write("z.csv", "k\n5\n")
    rows = howdah.ok("extract", place.url(), "--stored-header", "--header").text
    assert rows == 'k\n1\n\n""\n4\n5\n'


@pytest.mark.full
def test_hadoop_2_reads_what_it_can_without_native_code(howdah, tmp_path):
    codecs = ["gzip", "deflate", "bzip2"]
    parts = [load(howdah, tmp_path / each, "--compress", each) for each in codecs]
    sequence = ["--file-format", "sequence", "--compress"]
    records = [load(howdah, tmp_path / f"s-{each}", *sequence, each) for each in [*codecs, "none"]]
    (tmp_path / "core-site.xml").write_text("<configuration/>")
    shell = java.command("org.apache.hadoop.fs.FsShell", tmp_path, release="hadoop2")
    command = [*shell, "-text", *(path.as_uri() for path in parts + records)]
    text = subprocess.check_output(command, env={"LC_ALL": "C.UTF-8"})
    assert text.replace(b"\t(null)", b"") == TEXT * (len(parts) + len(records))
