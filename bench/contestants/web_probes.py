"""The floors of the stores that speak HTTP."""

from bench.jobs import Kind
from bench.probe import CommandProbe


class WebHdfsProbe(CommandProbe):
    name = "probe-webhdfs"
    program = "webhdfs"
    must_be_named = True
    kinds = frozenset({Kind.PUT, Kind.GET, Kind.PUT_FILES, Kind.GET_FILES})


class BucketProbe(CommandProbe):
    name = "probe-buckets"
    program = "buckets"
    must_be_named = True
    kinds = frozenset({Kind.WALK, Kind.DELETE, Kind.PUT_FILES, Kind.GET_FILES})
