"""Forest against dictionaries of parents and children."""

import copy
import math
import pickle
import random
import re

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from herring import Forest
from herring._core.sequence.shared import _use_blocks_of


class Model:
    """The roots are the children of None."""

    def __init__(self):
        self.parents, self.children, self.lengths, self.values = {}, {None: []}, {}, {}

    def attach(self, v, parent, before=None):
        siblings, self.parents[v] = self.children[parent], parent
        siblings.insert(len(siblings) if before is None else siblings.index(before), v)

    def detach(self, v):
        self.children[self.parents.pop(v)].remove(v)

    def add(self, v, parent, *, before=None, length=1, value=0):
        self.children[v], self.lengths[v], self.values[v] = [], length, value
        self.attach(v, parent, before)

    def move(self, v, parent, *, before=None):
        if before != v:
            self.detach(v)
            self.attach(v, parent, before)

    def remove(self, v):
        for child in list(self.children[v]):
            self.move(child, self.parents[v], before=v)
        self.detach(v)

    def move_many(self, vs, parents):
        for v in vs:
            self.detach(v)
        for v, parent in zip(vs, parents, strict=True):
            self.attach(v, parent)

    def prune(self, v):
        for node in reversed([v, *self.below(v)]):
            self.detach(node)

    def reroot(self, v):
        path = self.above(v)
        lengths = [self.lengths[node] for node in path]
        self.move(v, None, before=path[-1])
        for step, node in enumerate(path):
            self.lengths[node] = lengths[step - 1]
            if step:
                self.move(node, path[step - 1])

    def set_length(self, v, x):
        self.lengths[v] = x

    def set_value(self, v, x):
        self.values[v] = x

    def above(self, v):
        path = [v]
        while self.parents[path[-1]] is not None:
            path.append(self.parents[path[-1]])
        return path

    def below(self, v):
        nodes, stack = [], self.children[v][::-1]
        while stack:
            nodes.append(stack.pop())
            stack += self.children[nodes[-1]][::-1]
        return nodes

    def lca(self, u, v):
        above = set(self.above(v))
        return next((node for node in self.above(u) if node in above), None)

    def path(self, u, v):
        if (top := self.lca(u, v)) is None:
            return None
        up, down = self.above(u), self.above(v)
        return up[: up.index(top) + 1] + down[: down.index(top)][::-1]

    def distance(self, u, v):
        top, path = self.lca(u, v), self.path(u, v)
        return path and sum(self.lengths[node] for node in path if node != top)

    def row(self, v):
        above, subtree = self.above(v), [v, *self.below(v)]
        own = v, above[:2][-1], len(above) - 1, self.lengths[v], self.distance(above[-1], v), self.values[v]
        return *own, len(subtree), sum(self.values[node] for node in subtree)


def built_from(model, rng):
    """Rows in any order that keeps siblings in theirs."""
    queues = [list(model.children[parent]) for parent in [None, *model.parents]]
    turns = [queue for queue in queues for _ in queue]
    rng.shuffle(turns)
    ids = [queue.pop(0) for queue in turns]
    parents, lengths, values = (map(each.get, ids) for each in (model.parents, model.lengths, model.values))
    return Forest(ids, parents, lengths=lengths, values=values)


def edit(forest, model, rng, name, new_id, amount):
    nodes = list(model.parents)
    v, parent = rng.choice(nodes or [None]), rng.choice([None, *nodes, *nodes[-3:] * (len(nodes) // 3)])
    before = rng.choice([None, *model.children[parent]])
    if name == "add" or not nodes:
        name, arguments, keywords = (
            "add",
            (new_id, parent),
            {"before": before, "length": amount, "value": -amount},
        )
    elif name == "move":
        arguments, keywords = (v, parent), {"before": before}
        if parent is not None and v in model.above(parent):
            with pytest.raises(ValueError, match="its own subtree"):
                forest.move(*arguments, **keywords)
            return
    else:
        arguments, keywords = (v, amount) if name.startswith("set") else (v,), {}
    assert getattr(forest, name)(*arguments, **keywords) is None
    getattr(model, name)(*arguments, **keywords)


def check_node(forest, model, v, k):
    _, _, depth, length, _, value, size, total = model.row(v)
    above, index = model.above(v), model.below(None).index(v)
    assert (forest.parent(v), forest.root(v), forest.depth(v)) == (model.parents[v], above[-1], depth)
    assert forest.ancestor(v, k) == (above[k] if k <= depth else None)
    assert forest.ancestor_at(v, k) == (above[::-1][k] if k <= depth else None)
    assert forest.leaves(v) == [node for node in [v, *model.below(v)] if not model.children[node]]
    assert (forest.children(v), forest.descendants(v)) == (model.children[v], model.below(v))
    assert (forest.length(v), forest.value(v), forest.size(v), forest.sum(v)) == (length, value, size, total)
    assert forest.index(v) == index and forest.node_at(index) == forest.node_at(index - len(forest)) == v


def check_pair(forest, model, u, v):
    path = model.path(u, v)
    assert (forest.lca(u, v), forest.distance(u, v)) == (model.lca(u, v), model.distance(u, v))
    assert forest.path(u, v) == path and forest.is_ancestor(u, v) is (u in model.above(v))
    assert forest.path_sum(u, v) == (path and sum(model.values[node] for node in path))


def check_columns(forest, model, us, vs):
    assert forest.lca_many(us, vs).tolist() == list(map(model.lca, us, vs))
    distances = [None if math.isnan(each) else each for each in forest.distance_many(us, vs)]
    assert distances == list(map(model.distance, us, vs))
    ways = [model.above(v)[::-1] for v in vs]
    assert forest.depth_many(vs).tolist() == [len(way) - 1 for way in ways]
    assert forest.value_many(vs).tolist() == [model.values[v] for v in vs]
    for depth in 0, 2:
        assert forest.ancestor_at_many(vs, depth).tolist() == [[*way, None, None][depth] for way in ways]
    for tops in us, [way[len(way) // 2] for way in ways]:
        assert forest.is_ancestor_many(tops, vs).tolist() == list(map(list.__contains__, ways, tops))


ROLLUPS = {"sum": sum, "min": min, "max": max, "count": len}
INHERITS = {"nearest": lambda found: found[-1], "sum": sum, "product": math.prod, "min": min, "max": max}
DEFAULT_FILLS = {"sum": 0, "count": 0, "product": 1}


def cells_of(column):
    return [None if cell != cell else cell for cell in column.tolist()]


def check_reports(forest, model, rng, count):
    """`rollup` and `inherit`: by node, and in the caller's own rows."""
    nodes, missing_ok = list(model.parents), rng.random() < 0.5
    pool = nodes + ["gone", None] * (missing_ok * (1 + len(nodes) // 9))
    ids, keys = rng.choices(pool, k=count), rng.choices(pool, k=rng.choice([0, 2, count]))
    values = rng.choices([None, 1, 1, -1, 2, rng.choice([0, 3, 0.25])], k=count)
    own, below = {}, {}
    for v, value in zip(ids, values, strict=True):
        if value is not None and v in model.parents:
            own.setdefault(v, []).append(value)
            for node in model.above(v):
                below.setdefault(node, []).append(value)
    above = {v: [value for node in model.above(v)[::-1] for value in own.get(node, ())] for v in nodes}
    for call, facts, folds in (forest.rollup, below, ROLLUPS), (forest.inherit, above, INHERITS):
        for how, fold in folds.items():
            right = {node: fold(facts[node]) for node in model.below(None) if facts.get(node)}
            table = call(ids, values, how, missing_ok=missing_ok)
            assert (table["id"].tolist(), table["value"].tolist()) == (list(right), list(right.values()))
            fill = rng.choice([None, -7, 0.5, "none"])
            table = call(ids, values, how, keys=keys, fill=fill, missing_ok=missing_ok)
            fill = DEFAULT_FILLS.get(how) if fill is None else fill
            assert table["id"].tolist() == keys
            assert cells_of(table["value"]) == [right.get(key, fill) for key in keys]


def check_levels(forest, model, vs, max_depth, fill):
    rows = model.below(None) if vs is None else vs
    ways = [model.above(v)[::-1] if v in model.parents else [] for v in rows]
    count = min(max([1, *map(len, ways)]), math.inf if max_depth is None else max_depth + 1)
    table = forest.levels(vs, max_depth=max_depth, fill=fill, missing_ok=True)
    assert list(table) == [f"level_{depth}" for depth in range(count)]
    for depth, column in enumerate(table.values()):
        assert column.tolist() == [way[depth] if depth < len(way) else fill for way in ways]
    assert forest.ancestor_at_many(rows, depth, fill=fill, missing_ok=True).tolist() == column.tolist()


def check_from_edges(model, rng):
    edges = [rng.sample([v, parent], 2) for v, parent in model.parents.items() if parent is not None]
    rng.shuffle(edges)
    lengths = rng.choices(AMOUNTS, k=len(edges))
    trees = {model.above(v)[-1]: v for v in rng.sample(list(model.parents), len(model.parents) // 2)}
    roots, hung = list(trees.values())[::2], Model()
    for root in [*roots, *(v for edge in edges for v in edge)]:
        if root not in hung.parents:
            hung.add(root, None, length=0)
            for node in (queue := [root]):
                for edge, length in zip(edges, lengths, strict=True):
                    if node in edge and (other := edge[edge[0] == node]) not in hung.parents:
                        hung.add(other, node, length=length)
                        queue.append(other)
    us, vs = [u for u, _ in edges], [v for _, v in edges]
    (forest := Forest.from_edges(us, vs, lengths=lengths, roots=roots))._check()
    check_whole(forest, hung)


def check_spanned(forest, model, ids):
    kept, part = {model.lca(u, v) for u in ids for v in ids} - {None}, Model()
    for node in filter(kept.__contains__, model.below(None)):
        parent = next(filter(kept.__contains__, model.above(node)[1:]), None)
        length = 0 if parent is None else model.distance(parent, node)
        part.add(node, parent, length=length, value=model.values[node])
    (spanned := forest.spanned(ids))._check()
    check_whole(spanned, part)


def move_many(forest, model, rng, count):
    """Half the rows stay near their places, or nearly every batch would have a cycle."""
    vs = rng.sample(list(model.parents), min(count, len(model.parents)))
    parents = [rng.choice([None, rng.choice(vs), *model.above(v)[1:3] * count]) for v in vs]
    parents, given = [None if p == v else p for v, p in zip(vs, parents, strict=True)], parents
    moved = model.parents | dict(zip(vs, parents, strict=True))

    def is_on_a_cycle(v):
        node = moved[v]
        for _ in moved:
            if node is None or node == v:
                break
            node = moved[node]
        return node == v

    if any(map(is_on_a_cycle, vs)):
        with pytest.raises(ValueError, match="its own new subtree") as caught:
            forest.move_many(vs, given)
        assert is_on_a_cycle(vs[int(re.match(r"vs\[(\d+)", str(caught.value))[1])])
    else:
        forest.move_many(vs, given)
        model.move_many(vs, parents)


def check_whole(forest, model):
    rows = list(zip(*(column.tolist() for column in forest.table().values()), strict=True))
    assert rows == list(map(model.row, model.below(None))) and forest.children() == model.children[None]
    assert forest.leaves() == [node for node in model.below(None) if not model.children[node]]


EDITS = ["add", "add", "move", "move", "move", "reroot", "remove", "prune", "set_length", "set_value"]
AMOUNTS = [0, 1, 7, -3, 2**40, 0.25]  # sums of these are exact
SEEDS = st.integers(0, 10**6).map(random.Random)


class Machine(RuleBasedStateMachine):
    def teardown(self):
        _use_blocks_of(0)

    @initialize(limit=st.sampled_from([2, 3, 5, 14, 0]), size=st.sampled_from([0, 5, 40, 150]), rng=SEEDS)
    def build(self, limit, size, rng):
        _use_blocks_of(limit)
        self.model, self.added = Model(), size
        for node in range(size):
            self.model.add(node, rng.choice([None, *range(node), *[*range(node)][-2:] * node]), value=node)
        self.forest = built_from(self.model, rng)

    has_nodes = precondition(lambda self: self.model.parents)

    @rule(names=st.lists(st.sampled_from(EDITS), min_size=1, max_size=4), rng=SEEDS)
    def edit(self, names, rng):
        for name in names:
            self.added += 1
            new_id = rng.choice([self.added, str(self.added), (self.added,)])
            edit(self.forest, self.model, rng, name, new_id, rng.choice(AMOUNTS))

    @has_nodes
    @rule(rng=SEEDS, k=st.integers(0, 12))
    def read(self, rng, k):
        u, v, w = rng.choices(list(self.model.parents), k=3)
        check_node(self.forest, self.model, u, k)
        check_pair(self.forest, self.model, u, v)
        top = self.model.lca(u, v)
        assert self.forest.lca(u) == u and self.forest.lca(u, v, w) == (
            None if top is None else self.model.lca(top, w)
        )

    @has_nodes
    @rule(rng=SEEDS, count=st.sampled_from([0, 2, 60]))
    def read_columns(self, rng, count):
        check_columns(
            self.forest, self.model, *(rng.choices(list(self.model.parents), k=count) for _ in "uv")
        )

    @has_nodes
    @rule(rng=SEEDS, count=st.sampled_from([0, 1, 4, 25]))
    def read_a_part(self, rng, count):
        ids = rng.choices(list(self.model.parents), k=count)
        check_reports(self.forest, self.model, rng, count)
        check_spanned(self.forest, self.model, ids[:12])

    @rule(rng=SEEDS, count=st.sampled_from([None, 0, 1, 40]), max_depth=st.sampled_from([None, 0, 3]))
    def read_levels(self, rng, count, max_depth):
        vs = None if count is None else rng.choices([*self.model.parents, "gone", None], k=count)
        check_levels(self.forest, self.model, vs, max_depth, rng.choice([None, -1, ""]))

    @rule(rng=SEEDS)
    def rebuild_from_edges(self, rng):
        check_from_edges(self.model, rng)

    @has_nodes
    @rule(rng=SEEDS, count=st.sampled_from([0, 1, 3, 60]), is_one_value=st.booleans())
    def set_value_many(self, rng, count, is_one_value):
        vs = rng.choices(list(self.model.parents), k=count)
        values = [rng.choice(AMOUNTS)] * count if is_one_value else rng.choices([None, *AMOUNTS], k=count)
        self.forest.set_value_many(vs, values[0] if is_one_value and count else values)
        self.model.values.update(zip(vs, [value or 0 for value in values], strict=True))

    @rule(rng=SEEDS, count=st.sampled_from([0, 1, 2, 3, 8, 40]))
    def move_many(self, rng, count):
        move_many(self.forest, self.model, rng, count)

    @rule(rng=SEEDS)
    def read_everything(self, rng):
        check_whole(self.forest, self.model)
        assert self.forest == built_from(self.model, rng)

    @rule(
        clone=st.sampled_from([copy.copy, copy.deepcopy, lambda forest: pickle.loads(pickle.dumps(forest))])
    )
    def replace_with_a_copy(self, clone):
        self.forest = clone(self.forest)

    @invariant()
    def agrees(self):
        """This works out no summary, so stale ones can pile up."""
        self.forest._check()
        assert list(self.forest) == self.model.below(None) and len(self.forest) == len(self.model.parents)


TestMachine = Machine.TestCase


@pytest.mark.parametrize("seed", range(6))
def test_long_runs_on_trees_of_many_real_blocks(seed):
    rng, model, indexed = random.Random(seed), Model(), set()
    for node in range(1200):
        model.add(
            node, rng.randrange(max(0, node - [3, 30, 1200][seed % 3]), node) if node else None, value=node
        )
    forest = built_from(model, rng)
    for step in range(300):
        edit(
            forest, model, rng, rng.choice(EDITS[: 7 if step % 8 else 10]), f"new {step}", rng.choice(AMOUNTS)
        )
        nodes = list(model.parents) or [forest.add(-step) or model.add(-step, None) or -step]
        if step % 30 == 0:
            check_columns(forest, model, rng.choices(nodes, k=100), rng.choices(nodes, k=100))
        if step % 30 == 15:
            move_many(forest, model, rng, rng.choice([2, 9, 200]))
            check_columns(forest, model, rng.choices(nodes, k=5), rng.choices(nodes, k=5))
            check_reports(forest, model, rng, rng.choice([2, 9]))
            check_levels(forest, model, rng.choices(nodes, k=5), 40, -1)
            check_spanned(forest, model, rng.choices(nodes, k=6))
        check_node(forest, model, rng.choice(nodes), rng.randrange(50))
        check_pair(forest, model, *rng.choices(nodes, k=2))
        indexed.add(forest._check())
    check_whole(forest, model)
    assert indexed == {False, True}
