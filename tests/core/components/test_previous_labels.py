"""`labels(previous=)` against its rule, written out."""

import random

import numpy as np
import pytest

from herring import Components


def expected_names(groups, keys, previous):
    names, taken = {}, set()
    for group in groups:
        name = next((previous[key] for key in group if previous.get(key) is not None), None)
        is_kept = name in group or (name is not None and name not in keys and name not in taken)
        taken.add(name if is_kept else None)
        names |= dict.fromkeys(group, name if is_kept else group[0])
    return names


@pytest.mark.parametrize("seed", range(60))
def test_names_last_by_the_rule(seed):
    rng = random.Random(seed)
    pool = [*range(-5, 25), *rng.choice([[], ["x", "y"], [2**64 - 1]])]
    keys = rng.sample(pool, 20)
    graph = Components(*(rng.choices(keys, k=14) for _ in range(2)), rng.choices(range(4), k=14), keys=keys)
    graph.remove(keys.pop(rng.randrange(20)))
    previous = {
        key: rng.choice([None, *pool[-8:], *keys[:6]]) for key in rng.sample(pool, rng.choice([0, 9, 30]))
    }
    at, max_size, asked = rng.choice([None, 1]), rng.choice([None, 3]), rng.choice([None, keys[::-2]])
    oldest = graph.labels(at, max_size=max_size).tolist()
    groups = [
        [key for key, own in zip(keys, oldest, strict=True) if own == name] for name in dict.fromkeys(oldest)
    ]
    names = expected_names(groups, keys, previous)
    labels = graph.labels(at, keys=asked, max_size=max_size, previous=([*previous], [*previous.values()]))
    graph._check()
    assert labels.tolist() == [names[key] for key in asked or keys] and list(graph) == keys


def test_a_cluster_keeps_its_name_when_its_oldest_key_leaves():
    graph = Components([1, 2, 3], [2, 3, 4])
    before = np.array(list(graph)), graph.labels()
    graph.remove(1), graph.remove_edge(3, 4)
    after = graph.labels(previous=before)
    assert after.tolist() == [1, 1, 4] and after.dtype == "int64"


def test_what_previous_does_not_take():
    graph = Components([1], [2])
    with pytest.raises(ValueError, match="does not go with codes"):
        graph.labels(previous=([1], [1]), codes=True)
    with pytest.raises(TypeError, match="tuple of two columns"):
        graph.labels(previous={1: 1, 2: 1})
    with pytest.raises(ValueError, match="beside the id 1"):
        graph.labels(previous=([2], ["1"]))
