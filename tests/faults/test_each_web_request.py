"""Each HTTP request of a run goes wrong in turn, on every store that is reached by HTTP."""

import itertools
from contextlib import closing

import pytest

from harness.fake_server import page_reply
from harness.s3_front import first, lose_reply
from harness.web_gateway import PREFIX, Gateway
from harness.web_places import web_address

A, B, NEW = b"a line that is longer than the page\n", b"b\n", b"new\n"
LARGE = NEW * (9 << 18)
BEFORE = {"t/a": A, "t/b": B, "local/c": NEW}
#: Its arguments, its input, and how a success changes BEFORE. None is a file that is gone.
RUNS = {
    "append": (["write", "t/a"], NEW, {"t/a": A + NEW}),
    "overwrite": (["write", "t/a", "--mode=overwrite"], NEW, {"t/a": NEW}),
    "large": (["write", "t/c", "--mode=create"], LARGE, {"t/c": LARGE}),
    "delete": (["delete", "t/a"], b"", {"t/a": None}),
    "delete-tree": (["delete", "t", "--recursive", "--permanent"], b"", {"t/a": None, "t/b": None}),
    "extract": (["extract", "t"], b"", {}),
    "load": (["load", "t", "--overwrite"], NEW, {"t/a": None, "t/b": None, "t/part": NEW}),
    "move-up": (["copy", "local/c", "t/c", "--move"], b"", {"local/c": None, "t/c": NEW}),
    "move-down": (["copy", "t/a", "local/a", "--move"], b"", {"t/a": None, "local/a": A}),
}
FAULTS = {"page": lambda _: page_reply(), "lost-reply": lose_reply}


@pytest.fixture(params=["s3", "gcs", "data_lake", "webhdfs"])
def site(request, howdah):
    """A place, the server in front of it, its URL through that, and its flags."""
    place = request.getfixturevalue(request.param)
    if request.param != "webhdfs":
        server = request.getfixturevalue("s3_front") if request.param == "s3" else place.server
        yield place, server, place.url(), []
        return
    with closing(Gateway(web_address(place.cluster))) as gateway:
        gateway.is_open = True
        yield place, gateway, gateway.origin + place.path(), [f"-Dhowdah.webhdfs.prefix={PREFIX}"]


def visible_files(place, top):
    """All parts of a load count as one file, "t/part"."""
    found = {}
    for name in place.tree(top):
        if all(step and step[0] not in "._" for step in name.split("/")):
            key = name.partition("-")[0]
            found[key] = found.get(key, b"") + place.read(f"{top}/{name}")
    return found


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("run", RUNS)
def test_nothing_is_lost_and_status_0_is_true(howdah, local, site, run, fault):
    place, server, root, flags = site
    words, stdin, changes = RUNS[run]
    after = {name: data for name, data in (BEFORE | changes).items() if data is not None}
    for spared in itertools.count():
        top = str(spared)
        for name, data in BEFORE.items():
            (local if name.startswith("local") else place).write(f"{top}/{name}", data)
        urls = {"t": f"{root}/{top}", "local": local.url(top)}
        arguments = [
            f"{url}/{word}" if (url := urls.get(word.split("/")[0])) else word for word in words
        ]
        server.requests.clear()
        server.intercept = first(1, lambda _, n=spared: len(server.requests) > n, FAULTS[fault])
        result = howdah(*arguments, *flags, stdin=stdin)
        found = visible_files(place, top) | visible_files(local, top)
        case = f"request {spared + 1}: {result.stderr}"
        if result.status == 0:
            assert found == after and (run != "extract" or result.stdout == A + B), case
        else:
            assert b"<html>" not in result.stdout, case
            for name in found.keys() | BEFORE.keys():
                assert found.get(name) in (BEFORE.get(name), after.get(name)), case
            assert {*BEFORE.values()} & {*after.values()} <= {*found.values()}, case
        if len(server.requests) <= spared:
            break
    assert result.status == 0 and spared > 0


def test_an_object_may_be_a_page(howdah, s3, s3_front):
    def as_page(request, serve):
        reply = serve()
        if request.method in ("GET", "HEAD") and request.path.endswith("/f"):
            reply.headers["Content-Type"] = "text/html"
        return reply

    s3.write("f", A)
    s3_front.intercept = as_page
    assert howdah.ok("extract", s3.url("f")).stdout == A
