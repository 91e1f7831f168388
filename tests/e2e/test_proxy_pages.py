"""A proxy answers one request to an object store with a web page of its own, and the status 200."""

import itertools

import pytest

from harness.fake_server import page_reply
from harness.s3_front import first

OLD = b"an old line, longer than the page\n"
#: The arguments after the file's URL; then the files and the output that a success must give.
RUNS = {
    "append": ("write", [], {"f": OLD + b"new\n"}, None),
    "overwrite": ("write", ["--mode=overwrite"], {"f": b"new\n"}, None),
    "delete": ("delete", [], {}, None),
    "read": ("extract", [], {"f": OLD}, OLD),
}


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("store", ["s3", "gcs", "data_lake"])
def test_a_page_is_no_proof_of_anything(request, howdah, store, run):
    place = request.getfixturevalue(store)
    server = request.getfixturevalue("s3_front") if store == "s3" else place.server
    command, options, files, output = RUNS[run]
    for spared in itertools.count():
        place.write("f", OLD)
        server.requests.clear()
        server.intercept = first(
            1, lambda _, spared=spared: len(server.requests) > spared, lambda _: page_reply()
        )
        result = howdah(command, place.url("f"), *options, stdin="new\n")
        found = {name: data for name, data in place.files().items() if name[0] != "."}
        if result.status == 0:
            assert found == files and output in (None, result.stdout), f"after {spared} requests"
        else:
            assert found in ({"f": OLD}, files) and b"<html>" not in result.stdout
        if len(server.requests) <= spared:
            break
    assert result.status == 0 and spared > 0


def test_an_object_may_be_a_page(howdah, s3, s3_front):
    def as_page(request, serve):
        reply = serve()
        if request.method in ("GET", "HEAD") and request.path.endswith("/f"):
            reply.headers["Content-Type"] = "text/html"
        return reply

    s3.write("f", OLD)
    s3_front.intercept = as_page
    assert howdah.ok("extract", s3.url("f")).stdout == OLD
