"""What the fsspec file system promises beyond fsspec's suite."""

import gc
import gzip
import io
import pickle
import random

import fsspec
import pytest

import howdah
from howdah.fs import HowdahFileSystem


@pytest.fixture
def fs(client_options):
    return HowdahFileSystem(**client_options)


@pytest.mark.parametrize("size", [0, 1000, 3_000_000])
def test_reads_and_seeks_agree_with_pythons(fs, hdfs, size):
    rng = random.Random(size)
    content = rng.randbytes(size)
    hdfs.write("f", content)
    with fs.open(hdfs.path("f")) as file:
        model = io.BytesIO(content)
        for _ in range(300):
            count = rng.choice([0, 1, 100, 5000, 70_000, 400_000])
            match rng.randrange(5):
                case 0:
                    position = rng.randrange(size + 10)
                    assert file.seek(position) == model.seek(position)
                case 1:
                    ours, theirs = bytearray(count), bytearray(count)
                    assert (file.readinto(ours), ours) == (model.readinto(theirs), theirs)
                case 2:
                    assert file.readline() == model.readline()
                case _:
                    assert file.read(count) == model.read(count)
        assert pickle.loads(pickle.dumps(file)).read() == model.read()


def test_a_file_of_many_blocks_is_read_whole(client_options, hdfs):
    fs = HowdahFileSystem(settings={"dfs.blocksize": 8 << 20}, **client_options)
    content = random.Random(1).randbytes(35 << 20)
    fs.pipe_file(hdfs.path("f"), content)
    assert fs.cat_file(hdfs.path("f"), 5) == content[5:]


def test_ranges_are_slices_and_a_failure_stays_with_its_file(fs, hdfs):
    content = bytes(range(200))
    hdfs.write("f", content)
    bounds = [(a, b) for a in (None, 0, 7, -3, -900, 900) for b in (None, 0, 9, -1, 900)]
    starts, ends = map(list, zip(*bounds, (0, 1), strict=True))
    *read, missing = fs.cat_ranges([hdfs.path("f")] * len(bounds) + [hdfs.path("x")], starts, ends)
    assert read == [content[a:b] for a, b in bounds]
    assert read == [fs.cat_file(hdfs.path("f"), a, b) for a, b in bounds]
    assert isinstance(missing, FileNotFoundError)
    both = [hdfs.path("f"), hdfs.path("x")]
    assert fs.cat(both, on_error="omit") == {hdfs.path("f"): content}
    with pytest.raises(FileNotFoundError):
        fs.cat(both)


def test_many_files_are_read_as_they_are_now(fs, hdfs):
    files = {hdfs.path(str(size)): random.Random(size).randbytes(size) for size in range(70)}
    files[hdfs.path("large")] = bytes(100_000)
    for path, data in files.items():
        hdfs.oracle.write(path, data)
    assert fs.cat(list(files)) == files
    hdfs.oracle.append(hdfs.path("9"), b"more")
    files[hdfs.path("9")] += b"more"
    assert fs.cat(list(files)) == files
    assert {path: fs.cat_file(path) for path in files} == files


@pytest.mark.parametrize("size", [0, 1000, 100_000, 600_000])
def test_a_buffer_outlives_its_file(fs, hdfs, size):
    data = random.Random(size).randbytes(size)
    hdfs.write("f", data)
    with fs.open(hdfs.path("f")) as file:
        parts = [file.read_buffer(10), file.read(5), file.read_buffer(), file.read_buffer(1)]
        assert file.tell() == size
    gc.collect()
    assert b"".join(parts) == data


def test_find_and_ls(fs, hdfs):
    hdfs.populate({"a/b/c": "123", "a.b": "", "a/d e%41#?": "1"})
    paths = lambda *names: [hdfs.path(name) for name in names]  # noqa: E731
    assert fs.find(hdfs.path()) == paths("a.b", "a/b/c", "a/d e%41#?")
    assert fs.find(hdfs.path("a"), 1, withdirs=True) == paths("a", "a/b", "a/d e%41#?")
    assert fs.find(hdfs.path("a.b")) == fs.ls(hdfs.path("a.b"), detail=False) == paths("a.b")
    assert fs.ls(hdfs.path("a/b")) == [fs.info(hdfs.url("a/b/c"))]
    assert fs.find(hdfs.path("missing")) == []
    assert fs.du(hdfs.path()) == 4


def test_what_cannot_be_read_is_not_taken_for_missing(fs, hdfs):
    hdfs.populate({"open": "", "closed/f": ""})
    hdfs.chmod("closed", 0)
    for look in (fs.exists, fs.isfile, fs.isdir, lambda _: fs.find(hdfs.path())):
        with pytest.raises(PermissionError):
            look(hdfs.path("closed/f"))
    hdfs.chmod("closed", 0o755)


@pytest.mark.parametrize("compression", [None, "gzip"])
@pytest.mark.parametrize("mode", ["wb", "w"])
def test_a_write_commits_or_aborts(fs, hdfs, mode, compression):
    text = random.Random(2).randbytes(400_000).hex()
    data = text if mode == "w" else text.encode()
    hdfs.write("f", "old")
    with pytest.raises(KeyError), fs.open(hdfs.path("f"), mode, compression=compression) as file:
        file.write(data)
        raise KeyError
    with pytest.warns(UserWarning, match="was not closed"):
        fs.open(hdfs.path("f"), mode, compression=compression).write(data)
        gc.collect()
    assert hdfs.files() == {"f": b"old"}
    with fs.open(hdfs.path("f"), mode, compression=compression) as file:
        file.write(data)
        assert hdfs.read("f") == b"old"
    file.close()
    assert hdfs.tree() == ["f"]
    assert (gzip.decompress if compression else bytes)(hdfs.read("f")) == text.encode()


def test_a_failed_write_is_never_committed(fs, hdfs):
    file = fs.open(hdfs.path("d/f"), "wb")
    hdfs.remove("d")
    with pytest.raises(OSError):
        file.write(bytes(20 << 20))
    with pytest.raises(howdah.Error, match="a write has failed"):
        file.close()
    assert hdfs.tree() == []


def test_a_transaction(fs, hdfs):
    with pytest.raises(KeyError), fs.transaction:
        fs.pipe_file(hdfs.path("lost"), b"1")
        raise KeyError
    with fs.transaction:
        fs.pipe_file(hdfs.path("kept"), b"2")
        assert not hdfs.exists("kept")
    assert hdfs.files() == {"kept": b"2"}


def test_an_append_shows_at_each_flush(fs, hdfs):
    hdfs.write("log", "1")
    with fs.open(hdfs.path("log"), "ab") as file:
        file.write(b"2")
        file.flush()
        assert hdfs.read("log") == b"12"


def test_rm_uses_the_trash(fs, hdfs):
    hdfs.populate({"a/b/c": "1", "a/d": "", "e.tmp": "", "f": ""})
    with pytest.raises(IsADirectoryError):
        fs.rm(hdfs.path("a"))
    fs.rm([hdfs.path("a/**"), hdfs.path("*.tmp")], recursive=True)
    fs.rm(hdfs.path("f"), permanent=True)
    assert hdfs.tree() == []
    assert fs.cat_file(hdfs.trash("a/b/c")) == b"1" and not fs.exists(hdfs.trash("f"))
    with pytest.raises(FileNotFoundError):
        fs.rm(hdfs.path("f"))


def test_a_name_that_exists_is_no_pattern(fs, hdfs):
    hdfs.populate({"k=*/f": "", "k=1/f": "1"})
    fs.rm(hdfs.path("k=*"), recursive=True)
    assert hdfs.files() == {"k=1/f": b"1"}


def test_mv_renames_and_loses_nothing(fs, hdfs):
    hdfs.populate({"a/x": "1", "b/x": "2", "c": "3"})
    with pytest.raises(ValueError, match="a target of its own"):
        fs.mv(hdfs.path("*/x"), hdfs.path("d/"))
    fs.mv(hdfs.path("c"), hdfs.path("c"))
    fs.mv(hdfs.path("c"), hdfs.path("b"))
    fs.mv(hdfs.path("a"), hdfs.path("new/a2"))
    assert hdfs.files() == {"new/a2/x": b"1", "b/x": b"2", "b/c": b"3"}


def test_a_path_is_never_taken_for_another(fs, hdfs, tmp_path):
    hdfs.write("f", "1")
    with pytest.raises(ValueError, match="this file system is"):
        fs.rm(f"hdfs://127.0.0.1:1{hdfs.path('f')}")
    with pytest.raises(ValueError, match="starts with /"):
        fs.rm(hdfs.path("f").lstrip("/"))
    assert hdfs.exists("f")
    (tmp_path / "core-site.xml").write_text("<configuration/>")
    with pytest.raises(ValueError, match="no default file system"):
        HowdahFileSystem(conf=tmp_path).ls(f"hdfs://{tmp_path}")


@pytest.mark.every_store
def test_any_store_can_be_the_file_system(python, place):
    program = """
        import sys
        from howdah.fs import HowdahFileSystem
        url, path = sys.argv[1:]
        fs = HowdahFileSystem(fs=url.removesuffix(path) + "/")
        fs.pipe({f"{path}/a/1": b"one", f"{path}/a/2": b"two"})
        fs.rm(f"{path}/a/1")
        assert fs.cat(fs.find(path)) == {f"{path}/a/2": b"two"}
    """
    python(program, place.url(), place.path())
    assert place.files() == {"a/2": b"two"}


@pytest.mark.parametrize("mode", ["wb", "wt"])
def test_a_file_that_a_library_closes_after_its_failure_is_not_written(client_options, hdfs, mode):
    hdfs.write("f", "old")
    opened = fsspec.core.OpenFile(HowdahFileSystem(**client_options), hdfs.path("f"), mode)
    with pytest.raises(KeyError, match="it was not written"), opened as file:  # noqa: PT012
        file.write(b"half" if mode == "wb" else "half")
        raise KeyError
    assert hdfs.files() == {"f": b"old"}


def test_a_handler_can_write_a_file_of_its_own(fs, hdfs):
    try:
        raise KeyError
    except KeyError:
        fs.pipe_file(hdfs.path("f"), b"report")
    assert hdfs.read("f") == b"report"


def test_a_transaction_commits_what_an_unclosed_file_held_back(fs, hdfs):
    with fs.transaction:
        file = fs.open(hdfs.path("f.gz"), "w", compression="gzip")
        file.write("text")
    assert gzip.decompress(hdfs.read("f.gz")) == b"text"


def test_mv_replaces_no_file_that_is_yet_to_be_moved(fs, hdfs):
    hdfs.populate({"a": "1", "b": "2"})
    a, b, c = map(hdfs.path, "abc")
    with pytest.raises(ValueError, match="before it is moved"):
        fs.mv([a, b], [b, c])
    fs.mv([b, a], [c, b])
    assert hdfs.files() == {"b": b"1", "c": b"2"}
