"""The rows of the benchmark. A new one is a Workload and a line here."""

from collections.abc import Mapping

from bench.workload import Row
from bench.workloads import (
    buckets,
    databases,
    deleting,
    listing,
    memory,
    messages,
    production,
    python,
    rows,
    scale,
    tables,
    transfers,
    web,
    wide,
    wide_rows,
)

#: In running order. Neighbours with the same profile share a cluster.
ROWS: Mapping[str, Row] = {
    "1": Row([listing.ShortList]),
    "2": Row([listing.Walk]),
    "3": Row([listing.DistantWalk], probes={"probe-small"}),
    "4": Row([deleting.DeleteByGlob]),
    "5": Row([transfers.Read, transfers.Get]),
    "6": Row([transfers.Put, transfers.Pipe]),
    "7": Row([transfers.PutFiles, transfers.GetFiles], probes={"probe-small"}),
    "8": Row([rows.Extract]),
    "9": Row([rows.Load]),
    "10": tables.ROW,
    "wide-rows": wide_rows.ROW,
    "11": databases.ROW,
    "14": python.ROW,
    "15-webhdfs": web.ROW,
    "15-s3": buckets.S3,
    "15-azure": buckets.AZURE,
    "12": messages.ROW,
    "scale": scale.ROW,
    "memory": memory.ROW,
    "wide-hdfs": wide.SHAPES,
    "wide-network": wide.NETWORK,
    "13-secure": production.SECURED,
    "13-striped": production.STRIPED,
}
