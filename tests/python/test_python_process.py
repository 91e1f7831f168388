"""Living in a Python process: signals, threads, fork and exit."""

from contextlib import closing

import pytest

from harness.profiles import LOOPBACK
from harness.proxy import Proxy
from tools.workspace import ROOT


@pytest.fixture
def silent(cluster):
    """The URL of a NameNode that never answers."""
    with closing(Proxy(cluster.namenodes[0].port)) as proxy:
        proxy.hold()
        yield f"hdfs://{LOOPBACK}:{proxy.port}"


def test_ctrl_c_stops_every_kind_of_call_and_other_threads_run_meanwhile(python, hdfs, silent):
    program = """
        import os, signal, sys, threading, howdah
        from howdah.fs import HowdahFileSystem
        silent, working = sys.argv[1:]
        signal.signal(signal.SIGINT, signal.default_int_handler)
        calls = [
            lambda: next(howdah.list(f"{silent}/")),
            lambda: howdah.info(f"{silent}/"),
            lambda: howdah.load(f"{silent}/t", "1\\n"),
            lambda: HowdahFileSystem(fs=silent).cat(["/a", "/b"]),
        ]
        for call in calls:
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                call()
            except KeyboardInterrupt:
                print("stopped")
        print(howdah.info(working)["files"])
    """
    assert python(program, silent, hdfs.url()).split() == ["stopped"] * 4 + ["0"]


def test_a_call_that_hangs_after_quick_ones_ends_well_or_by_ctrl_c(python, cluster, hdfs):
    hdfs.write("f", "abc")
    program = """
        import os, signal, sys, threading
        tests, root, port, path = sys.argv[1:]
        sys.path += [tests, root]
        from harness.proxy import Proxy
        from howdah.fs import HowdahFileSystem
        signal.signal(signal.SIGINT, signal.default_int_handler)
        proxy = Proxy(int(port))
        fs = HowdahFileSystem("127.0.0.1", proxy.port)
        for end in proxy.release, lambda: os.kill(os.getpid(), signal.SIGINT):
            assert {fs.cat_file(path) for _ in range(30)} == {b"abc"}
            proxy.hold()
            threading.Timer(0.3, end).start()
            try:
                print(fs.cat_file(path).decode())
            except KeyboardInterrupt:
                print("stopped")
        proxy.close()
    """
    port = str(cluster.namenodes[0].port)
    assert python(program, ROOT / "tests", ROOT, port, hdfs.path("f")) == "abc\nstopped\n"


def test_a_signal_that_does_not_raise_cancels_nothing(python, hdfs):
    program = """
        import signal, sys, howdah
        signal.signal(signal.SIGALRM, lambda *_: None)
        signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
        print(howdah.load(sys.argv[1], "1,2\\n" * 2_000_000)["rows"])
        signal.setitimer(signal.ITIMER_REAL, 0)
    """
    assert python(program, hdfs.url("t")) == "2000000\n"


def test_python_ends_with_calls_and_iterators_under_way(python, hdfs, silent):
    hdfs.touch(map(str, range(300)))
    program = """
        import sys, threading, time, howdah
        def look(url):
            while True:
                howdah.info(url, content=False)
        for url in sys.argv[1:]:
            threading.Thread(target=look, args=[url + "/"], daemon=True).start()
        entries = howdah.list(sys.argv[1])
        print(next(entries)["name"])
        time.sleep(0.2)
    """
    assert python(program, hdfs.url(), silent) == "0\n"


def test_a_child_of_fork_starts_afresh_and_leaves_its_parents_work_alone(python, hdfs):
    hdfs.touch((f"many/{number}" for number in range(300)), b"")
    hdfs.write("input", "abc")
    program = """
        import os, sys, warnings, howdah
        from howdah.fs import HowdahFileSystem
        warnings.simplefilter("ignore", DeprecationWarning)  # Of fork with threads.
        root, fs = sys.argv[1], HowdahFileSystem()
        entries = howdah.list(f"{root}/many")
        next(entries)
        reading, writing = fs.open(f"{root}/input"), fs.open(f"{root}/parent", "wb")
        writing.write(b"p" * 500_000)
        if os.fork() == 0:
            fs.pipe_file(f"{root}/child", reading.read())
            howdah.write(f"{root}/child", "d")
            sys.exit(0)  # With all its destructors.
        assert os.wait()[1] == 0
        writing.close()
        print(len(list(entries)))
    """
    assert python(program, hdfs.path()) == "299\n"
    assert (hdfs.read("child"), hdfs.read("parent")) == (b"abcd", b"p" * 500_000)
