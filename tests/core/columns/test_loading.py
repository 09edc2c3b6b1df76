"""NumPy and narwhals are loaded by the first call that needs them, and no table library ever is."""

import pytest
from commands import PROBLEMS, run, sample

REPORT = """
import atexit, sys
names = ["numpy", "narwhals", "pandas", "polars", "pyarrow"]
atexit.register(lambda: print(*(name for name in names if name in sys.modules), end="", file=sys.stderr))
"""
SINGLE_CALLS = """
import pickle
from herring import *
graph, keyed = Components([1], [2], [0.5]), KeyedDSU(["a"])
forest, dsu = Forest([1], [None]), PersistentDSU(3)
graph.add_edge(2, "x", 1), graph.add(2.5), graph.add(2**70), graph.add(True), graph.remove_edge(1, 2)
graph.groups(0.5), graph.path(2, "x"), graph.joined_at(2, "x"), graph.label(1), graph.count(), graph.remove(1)
keyed.union("a", 2.0, 0.5), keyed.union(("b", 1), b"c"), keyed.find("a", 2**70), keyed.members(2), keyed.time
dsu.union(0, 1, 7), dsu.connected(0, 1, float("inf")), dsu.joined_at(0, 1), dsu.rollback(0), dsu.groups()
forest.add("a", 1, length=0.5, value=2), forest.distance(1, "a"), forest.sum(1), forest.move("a", None)
tree = SqrtParentArray([-1, 0])
tree.append(1), tree.lca(0, 1, 2), tree.path(0, 2)
for seq in IntTreap([1]), FloatTreap([0.5]), WeightedTreap([1], weight=abs):
    seq.append(2), seq.insert(0, True), seq.sum(), seq.bisect_sum(1), seq.extend(range(3))
for structure in graph, keyed, forest, dsu, tree, seq:
    pickle.loads(pickle.dumps(structure)), repr(structure)
try:
    keyed.union(None, "")
except ValueError:
    pass
"""
LISTS = """
from datetime import datetime
from decimal import Decimal
from herring import *
Components([1], ["a"], [Decimal(1)]).labels(keys=(1,)), Components([(1, 2.0)], [2], [datetime.now()]).merges()
KeyedDSU(iter([1])).find_many([1], [0]), PersistentDSU(2).connected_many([0], range(1))
Forest([1], [None]).lca_many([1], [1]), SqrtParentArray([-1]).lca_many([0], [0])
IntTreap().bisect_sum_many([1])
"""
ARRAYS = """
import numpy as np
from herring import *
Components(np.arange(2), np.ma.array([1, 2]), np.ones(2, "f4")).label(np.int64(1), np.float32(1))
"""


@pytest.mark.parametrize(
    ("program", "loaded"),
    [("import herring", ""), (SINGLE_CALLS, ""), (LISTS, "numpy"), (ARRAYS, "numpy")],
    ids=["import", "single calls", "lists", "arrays"],
)
def test_what_a_program_loads(program, loaded):
    assert run("python", "-c", REPORT + program) == (0, "", loaded)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_solver_loads_none_of_them(problem):
    data, answer = sample(problem)
    status, output, imports = run(
        "python", "-X", "importtime", "-m", f"herring.problems.{problem}", data=data
    )
    assert (status, output) == (0, answer) and "herring" in imports
    assert "numpy" not in imports and "narwhals" not in imports
