"""pandas, pyarrow, Polars and DuckDB, from their own wheels."""

from functools import partial

import pytest

from harness.pythons import python_with_data_libraries


@pytest.fixture
def run(python):
    return partial(python, python=python_with_data_libraries())


def extracted(howdah, url):
    return sorted(howdah.ok("extract", url, "--recursive").text.splitlines())


def test_pandas(run, howdah, hdfs):
    program = """
        import sys, pandas, howdah
        howdah.register()
        url = sys.argv[1]
        frame = pandas.DataFrame({"n": [1, 2, 3], "day": ["a", "a", "b"]})
        frame.to_parquet(url.replace("hdfs:", "howdah:") + "/t", partition_cols=["day"])
        back = pandas.read_parquet(url.replace("hdfs:", "howdah:") + "/t")
        assert back.astype({"day": str}).values.tolist() == frame.values.tolist()
        for name, write, read in [
            ("f.csv.gz", frame.to_csv, pandas.read_csv),
            ("f.parquet", frame.to_parquet, pandas.read_parquet),
        ]:
            write(f"{url}/{name}", index=False, storage_options={"retries": 0})
            assert read(f"{url}/{name}", storage_options={"retries": 0}).equals(frame)
        assert pandas.read_csv(f"{url}/f.csv.gz").equals(frame)
    """
    run(program, hdfs.url())
    assert extracted(howdah, hdfs.url("t")) == ["1,a", "2,a", "3,b"]


def test_a_script_may_end_right_after_pyarrow_has_read(run, hdfs):
    program = """
        import sys, howdah.fs, pyarrow, pyarrow.parquet as pq
        fs = howdah.fs.HowdahFileSystem()
        pq.write_table(pyarrow.table({"n": [1.5]}), sys.argv[1], filesystem=fs)
        pq.read_table(fs.open(sys.argv[1]))
    """
    for _ in range(5):
        assert run(program, hdfs.path("f")) == ""


def test_pyarrow(run, howdah, hdfs):
    program = """
        import pickle, sys, pyarrow, pyarrow.dataset as ds
        from howdah.fs import HowdahFileSystem
        table = pyarrow.table({"n": range(30_000), "part": [f"p{n % 5}" for n in range(30_000)]})
        where = {"format": "parquet", "filesystem": HowdahFileSystem()}
        for _ in range(2):
            ds.write_dataset(table, sys.argv[1], partitioning=["part"], partitioning_flavor="hive",
                             existing_data_behavior="delete_matching", **where)
        dataset = pickle.loads(pickle.dumps(ds.dataset(sys.argv[1], partitioning="hive", **where)))
        assert dataset.to_table().sort_by("n").equals(table)
        assert dataset.count_rows(ds.field("part") == "p1") == 6000
    """
    run(program, hdfs.path("t"))
    assert extracted(howdah, hdfs.url("t")) == sorted(f"{n},p{n % 5}" for n in range(30_000))


def test_polars(run, howdah, hdfs):
    program = """
        import sys, polars, pyarrow.dataset as ds
        from howdah.fs import HowdahFileSystem
        fs, path, frame = HowdahFileSystem(), sys.argv[1], polars.DataFrame({"n": [1, 2]})
        with fs.open(f"{path}/f.parquet", "wb") as file:
            frame.write_parquet(file)
        with fs.open(f"{path}/f.parquet") as file:
            assert polars.read_parquet(file).equals(frame)
        assert polars.scan_pyarrow_dataset(ds.dataset(path, filesystem=fs)).collect().equals(frame)
    """
    run(program, hdfs.path("t"))
    assert extracted(howdah, hdfs.url("t")) == ["1", "2"]


def test_duckdb(run, howdah, hdfs):
    program = """
        import sys, duckdb, fsspec, howdah
        howdah.register()
        db = duckdb.connect(config={"autoinstall_known_extensions": False})
        db.register_filesystem(fsspec.filesystem("hdfs"))
        rows, url = "select range n, range % 2 odd from range(3)", sys.argv[1]
        db.sql(f"copy ({rows}) to '{url}' (format parquet, partition_by odd)")
        print(db.sql(f"select n, odd from '{url}/*/*.parquet' order by n").fetchall())
    """
    assert run(program, hdfs.url("t")) == "[(0, 0), (1, 1), (2, 0)]\n"
    assert extracted(howdah, hdfs.url("t")) == ["0,0", "1,1", "2,0"]
