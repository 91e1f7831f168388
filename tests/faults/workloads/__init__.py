"""The operations of the campaign."""

from faults.workloads import appending, loading, reading, removal, transfer
from faults.workloads.base import Workload

WORKLOADS: tuple[type[Workload], ...] = (
    *reading.WORKLOADS,
    *removal.WORKLOADS,
    *transfer.WORKLOADS,
    *appending.WORKLOADS,
    *loading.WORKLOADS,
)
