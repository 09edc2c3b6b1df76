"""A read of the whole graph gives the same result before and after the edges are sorted."""

import numpy as np
import pytest

from herring import Components


def is_sorted(graph):
    return graph._check()[2]


def reads(graph, at):
    return graph.labels(at).tolist(), graph.groups(at), graph.sizes(at).tolist()


WEIGHTS = {
    "floats": lambda levels: levels / 7,
    "float32": lambda levels: np.float32(levels / 7),
    "integers that a float cannot tell apart": lambda levels: levels + 2**62,
    "dates": lambda levels: np.datetime64("2026-03-01", "ns") + levels.astype("m8[ns]"),
}


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("kind", WEIGHTS)
@pytest.mark.parametrize("seed", range(3))
def test_before_and_after_sorting(seed, kind, descending):
    rng = np.random.default_rng(seed)
    us, vs = rng.integers(4000, size=(2, 5000))
    weights = WEIGHTS[kind](rng.integers(9, size=5000))
    graph = Components(us, vs, weights, descending=descending)
    for row in range(6):
        at, twin = None if row == 5 else weights[row], graph.copy()
        twin.merges()
        assert reads(graph, at) == reads(twin, at) and is_sorted(twin) and not is_sorted(graph)
        assert graph.count(at) == twin.count(at)
        graph.merges()  # which finds the redundant edges that the removals bring back
        graph.remove_edges(us[row::50], vs[row::50])
        graph.add_edge(f"key {row}", us[row], weights[row])
        graph.add("alone"), graph.remove("alone")


def test_enough_thresholds_pay_for_sorting():
    graph = Components(range(999), range(1, 1000), range(999))
    states = [(graph.count(at), is_sorted(graph)) for at in range(100)]
    assert [count for count, _ in states] == list(range(999, 899, -1))
    assert not states[9][1] and states[-1][1]


def test_no_read_of_one_key_sorts_while_edges_change():
    graph = Components(range(999), range(1, 1000), range(999))
    for at in range(500, 600):
        graph.set_weight(0, 1, at % 2)
        assert (graph.label(400, at), graph.size(400, at), is_sorted(graph)) == (0, at + 2, False)
