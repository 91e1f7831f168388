"""The floors of large transfers and of streams of messages."""

from bench.jobs import Kind
from bench.probe import WarmProbe


class ReadProbe(WarmProbe):
    name = "probe-read"
    program = "blocks"
    kinds = frozenset({Kind.READ})


class WriteProbe(WarmProbe):
    """It writes one replica, and cannot stripe."""

    name = "probe-write"
    program = "blocks"
    kinds = frozenset({Kind.PUT, Kind.MESSAGES})
