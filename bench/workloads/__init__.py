"""The rows of the benchmark. A new one is a Workload and a line here."""

from collections.abc import Callable, Mapping, Sequence

from bench.stage import Stage
from bench.workload import Workload
from bench.workloads import deleting, listing, memory, rows, transfers

#: In running order. Memory is last because it restarts the NameNode.
ROWS: Mapping[str, Sequence[Callable[[Stage], Workload]]] = {
    "1": [listing.ShortList],
    "2": [listing.Walk],
    "3": [listing.DistantWalk],
    "4": [deleting.DeleteByGlob],
    "5": [transfers.Read, transfers.Get],
    "6": [transfers.Put, transfers.Pipe],
    "7": [transfers.PutFiles, transfers.GetFiles],
    "8": [rows.Extract],
    "9": [rows.Load],
    "memory": memory.WORKLOADS,
}
