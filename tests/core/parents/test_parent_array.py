import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from structures import round_trip

from herring import SqrtParentArray

PARENTS = [-1, 0, 1, 1, 3]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("SqrtParentArray([])", ValueError, "needs a root"),
        ("SqrtParentArray([0])", ValueError, "parents[0] is 0, but must be -1"),
        ("tree.__init__([-1, 0, 2])", ValueError, "parents[2] is 2, but must be between 0 and 1"),
        ("SqrtParentArray([-1, 0.0])", TypeError, "parents[1] must be an integer, not float"),
        ("SqrtParentArray(range(-1, 2**31))", OverflowError, "past the limit of 2147483647"),
        ("tree[-1]", IndexError, "node -1 is out of range: it must be between 0 and 4"),
        ("tree[2**70]", IndexError, f"node {2**70} is out of range"),
        ("tree[1.0]", TypeError, None),
        ("1 in tree", TypeError, "could mean a node or a parent"),
        ("del tree[1]", TypeError, "cannot be deleted"),
        ("tree[0] = 0", ValueError, "node 0 is the root"),
        ("tree[2] = 2", ValueError, "must be less than 2"),
        ("tree[2] = -1", IndexError, "parent -1 is out of range"),
        ("tree.append(5)", IndexError, "parent 5 is out of range"),
        ("tree.shift(0, 3, 1)", IndexError, "start 0 is out of range: it must be between 1 and 5"),
        ("tree.shift(1, 6, 1)", IndexError, "stop 6 is out of range"),
        ("tree.shift(1, 5, -1)", ValueError, "amount is -1"),
        ("tree.hoist(4, 2)", ValueError, "start 4 is past stop 2"),
        ("tree.hoist(True, 2)", TypeError, "True is a boolean"),
        ("tree.shift(1, True, 1)", TypeError, "True is a boolean"),
        ("SqrtParentArray([None, 0])", TypeError, "parents[0] is missing, but must be -1"),
        ("SqrtParentArray(np.array([np.nan, 0]))", TypeError, "parents[0] is missing, but must be -1"),
        ("SqrtParentArray(np.ma.masked_equal([9, 0], 9))", ValueError, "is missing, but must be -1"),
        ("tree.from_edges(['ab', 'bc'], 'a')", TypeError, "edges[0] must be a pair of labels, but is 'ab'"),
        ("tree.from_edges([{'u': 'a', 'v': 'b'}], 'u')", TypeError, "edges[0] must be a pair of labels"),
        ("tree.from_edges(pytest.importorskip('pandas').DataFrame(), 1)", TypeError, "pass zip(table['u'], "),
        ("tree.from_edges([(1, '2'), (2, '3')], 1)", ValueError, "edges[1] is 2, beside the id '2': give"),
        ("tree.from_edges([('1', 2), ('2', 3)], 3)", ValueError, "edges[1] is '2', beside the id 2: give"),
        ("tree.from_edges([(1, 2)], '1')", ValueError, "edges[0] is 1, beside the id '1': give"),
        ("tree.lca(9)", IndexError, "node 9 is out of range"),
        ("tree.lca(1, None)", TypeError, None),
        ("tree.lca(1, 2, 9)", IndexError, "node 9 is out of range"),
        ("tree.lca_many([1, 2], [1, 7])", IndexError, "vs[1] = 7 is out of range"),
        ("tree.lca_many([1, 2], [1])", ValueError, "have 2 and 1 items"),
        ("tree.ancestor(4, -1)", ValueError, "k is -1"),
        ("tree.jump(4, 5, 0)", IndexError, "node 5"),
        ("tree.to_dot(dict(enumerate('abcde')))", TypeError, "labels must be a column, not a dict"),
        ("tree.to_dot([*'abc'])", ValueError, "must have the same length, but have 3 and 5"),
    ],
)
def test_a_bad_call_names_its_cause_and_changes_nothing(call, error, message):
    tree = SqrtParentArray(PARENTS)
    with pytest.raises(error, match=message and re.escape(message)):
        exec(call, globals(), {"tree": tree})
    assert list(tree) == PARENTS


def test_one_node_is_its_own_lca():
    tree = SqrtParentArray(PARENTS)
    assert (tree.lca(*{3}), tree.lca(u=2), tree.lca(v=2, u=4)) == (3, 2, 1)


def test_a_path_of_a_million_nodes():
    tree = round_trip(SqrtParentArray(range(-1, 10**6 - 1)))
    assert (tree.depth(10**6 - 1), tree.ancestor(10**6 - 1, 10**6 - 8)) == (10**6 - 1, 7)
    assert repr(tree) == "<SqrtParentArray of 1000000 nodes: [-1, 0, 1, 2, 3, 4, 5, 6, 7, 8, ...]>"


def test_a_tree_grown_leaf_by_leaf_stays_right_and_small():
    tree = SqrtParentArray([-1])
    for node in range(1, 20_000):
        assert tree.append(node - 1) == tree.depth(node) == node
        tree[node] = node - 1  # an edit drops the LCA index, if there is one
        assert node < 3000 or sys.getsizeof(tree) <= 16 * node


def test_the_lca_index_comes_when_queries_have_paid_for_it_and_goes_with_an_edit():
    tree = SqrtParentArray([-1, *(max(0, node - 70) for node in range(1, 5000))])
    plain = sys.getsizeof(tree)
    for _ in range(2000):
        tree[4999] = 4929
        assert tree.lca(4999, 4998) == 0 and sys.getsizeof(tree) == plain
    assert set(tree.lca_many([4999] * 2000, [4859] * 2000)) == {4859}
    tree.lca_many([4999] * 2000, [4998] * 2000)
    assert plain < sys.getsizeof(tree) <= 48 * 5000
    tree.shift(4999, 5000, 1)
    assert sys.getsizeof(tree) == plain <= 16 * 5000


def test_from_edges_numbers_breadth_first_in_edge_order():
    tree, labels = SqrtParentArray.from_edges(iter([("d", "b"), ("a", "c"), (0, "c"), ("b", "a")]), "a")
    assert (list(tree), labels) == ([-1, 0, 0, 1, 2], ["a", "c", "b", 0, "d"])
    assert SqrtParentArray.from_edges([], "alone")[1] == ["alone"]


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        (["ab", "bc", "ca"], "the edge between 'b' and 'c' is on a cycle"),
        (["ab", "bb"], "the edge between 'b' and 'b' is on a cycle"),
        (["aa"], "is on a cycle"),
        (["ab", "ba"], "the edge between 'b' and 'a' is repeated"),
        (["bc"], "the root 'a' is in no edge"),
        (["ab", "cd"], "'c' is not connected to the root 'a'"),
        (["ab", "abc"], "edges[1] must be a pair of labels"),
    ],
)
def test_from_edges_names_the_cause(edges, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        SqrtParentArray.from_edges(map(tuple, edges), "a")


LABELS = ['"]; evil -> node ["', "back\\slash \\N\\", "two\nlines", "<b>&amp;</b>", "é"]


def test_a_missing_label_is_left_blank():
    tree = SqrtParentArray([-1, 0])
    for labels in ["x", np.nan], ["x", None], pytest.importorskip("pyarrow").array(["x", None]):
        assert tree.to_dot(labels) == tree.to_dot(["x", ""])


def test_to_dot():
    assert SqrtParentArray([-1, 0]).to_dot() == "digraph {\n  0;\n  1;\n  0 -> 1;\n}\n"
    assert r'0 [label="a\"b\\c\nd"]' in SqrtParentArray([-1]).to_dot(['a"b\\c\nd'])


def drawn(labels):
    if not shutil.which("dot"):
        pytest.skip("needs Graphviz")
    source = SqrtParentArray(PARENTS).to_dot(labels).encode()
    picture = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, check=True).stdout
    return [text.text for text in ElementTree.fromstring(picture).findall(".//{*}text")]


def test_graphviz_shows_labels_as_they_are():
    assert drawn(LABELS) == "\n".join(LABELS).split("\n")


@pytest.mark.parametrize("unit", ["W", '"', "\\", "&", "\N{FISH}", "line\n"])
def test_graphviz_shows_very_long_labels_whole(unit):
    assert "".join(drawn([unit * 17_000] * 5)) == unit.strip() * 17_000 * 5
