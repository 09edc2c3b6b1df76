"""Clusters more pairs than memory holds, from one Parquet file to another. Needs pyarrow.

    python examples/stream_parquet.py PAIRS.parquet LABELS.parquet

The pairs are the columns `u` and `v`. Without arguments, it makes up some. A `KeyedDSU` keeps no edges, so
memory goes by the ids alone: under 90 bytes for each 64-bit integer.
"""

import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from herring import KeyedDSU

BATCH = 1 << 16


def cluster(pairs: Path) -> KeyedDSU[int]:
    clusters = KeyedDSU[int]()
    with pq.ParquetFile(pairs, pre_buffer=False) as file:
        for batch in file.iter_batches(BATCH, columns=["u", "v"], use_threads=False):
            clusters.union_many(batch["u"], batch["v"])
    return clusters


def write_labels(clusters: KeyedDSU[int], labels: Path) -> None:
    """A batch at a time too: `clusters.labels()` would be a dict, with objects for every id."""
    kind = pa.array(clusters.find_many(list(islice(clusters, 1)))).type  # one that suits all the ids
    keys = iter(clusters)
    with pq.ParquetWriter(labels, pa.schema({"id": kind, "label": kind})) as writer:
        while ids := list(islice(keys, BATCH)):
            writer.write(pa.table([ids, clusters.find_many(ids)], schema=writer.schema))


def invent_pairs(pairs: Path, ids: int = 40_000) -> None:
    """Ten for each id, within groups of eight."""
    rng = np.random.default_rng(1)
    hashes = rng.integers(-(2**63), 2**63, ids)
    with pq.ParquetWriter(pairs, pa.schema({"u": pa.int64(), "v": pa.int64()})) as writer:
        for _ in range(10):
            us = rng.integers(ids, size=ids)
            writer.write(pa.table({"u": hashes[us], "v": hashes[us ^ rng.integers(8, size=ids)]}))


def main(pairs: Path, labels: Path) -> None:
    clusters = cluster(pairs)
    write_labels(clusters, labels)
    print(f"{pq.read_metadata(labels).num_rows} ids in {clusters.count()} clusters")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        main(Path(sys.argv[1]), Path(sys.argv[2]))
    elif len(sys.argv) > 1:
        sys.exit(__doc__)
    else:
        with TemporaryDirectory() as folder:
            invent_pairs(Path(folder, "pairs.parquet"))
            main(Path(folder, "pairs.parquet"), Path(folder, "labels.parquet"))
