"""Components of more edges than one machine holds, on Dask. Needs dask[distributed] and pandas.

An edge that merges nothing within its partition merges nothing in the whole graph. So each partition reduces
to its `merges()`, which are fewer than its keys, and so do those in turn.

It needs the keys, with a few edges for each, to fit on one worker. It gives up removals, since the edges that
would stand in for a removed one are gone. For the same reason `path` may be longer than it would have been.
"""

from typing import Any

import numpy as np
import pandas as pd
from dask.delayed import delayed
from distributed import Client, LocalCluster

from herring import Components

PARTITIONS, FAN_IN = 9, 3


def read_partition(number: int) -> pd.DataFrame:
    """Stands in for reading one file. For a Dask DataFrame, `to_delayed()` gives the partitions."""
    rng = np.random.default_rng(number)
    us, vs = rng.integers(20_000, size=(2, 50_000))
    return pd.DataFrame({"u": us, "v": vs, "weight": rng.random(50_000)})


def reduced(graph: Components[int]) -> Components[int]:
    """The same components at every threshold. The keys go along, or those with only loops would be lost."""
    merges = graph.merges()
    return Components(merges["u"], merges["v"], merges["weight"], keys=graph)


def reduce_partition(edges: pd.DataFrame) -> Components[int]:
    return reduced(Components(edges.u, edges.v, edges.weight))


def combine(*parts: Components[int]) -> Components[int]:
    """Parts in order give the labels, and break the ties, that one process would."""
    graph = Components[int](keys=(key for part in parts for key in part))
    for part in parts:
        graph.add_edges(*part.edges().values())
    return reduced(graph)


def on_dask(partitions: list[Any]) -> Components[int]:
    parts = [delayed(reduce_partition)(partition) for partition in partitions]
    while len(parts) > 1:
        parts = [delayed(combine)(*parts[start : start + FAN_IN]) for start in range(0, len(parts), FAN_IN)]
    return parts[0].compute()


def main() -> None:
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster, Client(cluster):
        graph = on_dask([delayed(read_partition)(number) for number in range(PARTITIONS)])
    print(f"{len(graph.edges()['u'])} edges kept; {graph.count(0.02)} components at 0.02")


if __name__ == "__main__":
    main()
