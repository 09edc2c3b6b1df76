import csv
import io
import math
import random
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from commands import run
from structures import round_trip

from herring import Components, Forest, IntTreap
from herring.problems._generating import generate


def staff():
    return Forest(["ann", "cto", "ceo", "cfo"], ["cto", "ceo", None, "ceo"], values=[5, 8, 9, 7])


READS = "parent root children descendants depth lca size sum index value length render remove prune reroot"


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        *((f"forest.{name}('typo')", KeyError, "typo") for name in READS.split()),
        *(
            (f"forest.{name}('ann', 'typo')", KeyError, "typo")
            for name in ("lca", "path", "distance", "path_sum", "is_ancestor", "move")
        ),
        ("forest.lca_many(['ann'], ['typo'])", KeyError, "vs[0] is not known"),
        ("forest.lca('typo')", KeyError, "nodes[0] is not known"),
        ("forest.distance_many(['ann'], [])", ValueError, "have 1 and 0 items"),
        ("forest.parent(None)", ValueError, "v is missing"),
        ("forest.lca('ann', None)", ValueError, "is missing"),
        ("forest.ancestor('ann', -1)", ValueError, "k is -1"),
        ("forest.node_at(4)", IndexError, "index 4 is out of range: it must be between -4 and 3"),
        ("forest.node_at(2**70)", IndexError, f"index {2**70} is out of range"),
        ("forest.render(max_depth=-1)", ValueError, "max_depth is -1"),
        ("forest.add('ann')", ValueError, "'ann' is in the forest already"),
        ("forest.add('new', 'new')", KeyError, "new"),
        (
            "forest.add('new', 'ceo', before='ann')",
            ValueError,
            "before is 'ann', which is not a child of 'ceo'",
        ),
        ("forest.add('new', before='ann')", ValueError, "which is not a root"),
        ("forest.add('new', 'ceo', length=None, value=0.5)", ValueError, "the length of 'new' is missing"),
        ("forest.add('new', length=0.5, value='7')", TypeError, "value must be a real number, not str"),
        (
            "forest.move('cto', 'ann')",
            ValueError,
            "'cto' cannot move under 'ann', in its own subtree",
        ),
        ("forest.move('cto', 'cto')", ValueError, "its own subtree"),
        ("forest.move('cto', 'cto', before='ann')", ValueError, "its own subtree"),
        ("forest.move('ann', 'ceo', before='ann')", ValueError, "not a child of 'ceo'"),
        ("forest.set_length('ann', math.nan)", ValueError, "which only a root's may be"),
        ("forest.set_value('ann', math.inf)", ValueError, "the value is inf, but must be finite"),
        ("forest.set_value('ann', 2**53 + 1)", OverflowError, "exact only to 2^53"),
        ("forest.__init__([7, 8, 7], [None] * 3)", ValueError, "ids[2] is 7, a repeat: it is ids[0] too"),
        ("forest.__init__([7], [None], roots=[7])", ValueError, "ids[0] is 7, a repeat: it is in roots too"),
        ("forest.__init__([7, None], [None, 7])", ValueError, "ids[1] is missing"),
        (
            "forest.__init__([7, 8], [None, -1])",
            ValueError,
            "parents[1] is -1, the parent of 8, but it has no row",
        ),
        (
            "forest.__init__([6, 7, 8, 9], [8, 7, 9, 8], roots=[0])",
            ValueError,
            "ids[2] is 8, which is on a cycle of parents: 8 -> 9 -> 8",
        ),
        (
            "forest.__init__(['1', '2'], [None, 1])",
            ValueError,
            "parents[1] is 1, beside the id '1': give all such ids one type",
        ),
        ("forest.__init__([1], ['-1'], roots=[-1])", ValueError, "is '-1', beside the id -1"),
        ("forest.__init__([7, 8], [None])", ValueError, "ids and parents must have the same length"),
        (
            "forest.__init__([7], [None], values=[1, 2])",
            ValueError,
            "ids and values must have the same length",
        ),
        (
            "forest.__init__([7, 8], [7, 7], lengths=[1, None])",
            ValueError,
            "lengths[1] is missing, but the id 8 is not",
        ),
        (
            "forest.__init__([7, 8], [7, 7], values=np.array([1, np.inf]))",
            ValueError,
            "values[1] is inf, but must be finite",
        ),
        (
            "forest.__init__([7], [7], values=np.array([2**53 + 1]))",
            OverflowError,
            "values[0] is 9007199254740993",
        ),
        ("forest.__init__([7], [7], values=['1'])", TypeError, "values[0] must be a real number"),
        ("forest.__init__([7], [7], values={7: 1})", TypeError, "values must be a column"),
        ("forest.__init__({7: None})", TypeError, "ids must be a column"),
    ],
)
def test_a_bad_call_names_its_cause_and_changes_nothing(call, error, message):
    forest = staff()
    with pytest.raises(error, match=re.escape(message)):
        exec(call, {"forest": forest, "math": math, "np": np})
    assert forest._payload() == staff()._payload()


BIG = 2**62 + 1
TABLES = {
    "an empty parent": (f"id,parent,pay\n{BIG + 2},{BIG},3\n{BIG},,\n{BIG + 1},{BIG},4\n", ()),
    "its own parent": (f"id,parent,pay\n{BIG + 2},{BIG},3\n{BIG},{BIG},0\n{BIG + 1},{BIG},4\n", ()),
    "the parent -1": (f"id,parent,pay\n{BIG + 2},{BIG},3\n{BIG},-1,0\n{BIG + 1},{BIG},4\n", [-1]),
}


def read_table(library, text):
    if library == "csv":
        rows = list(csv.DictReader(io.StringIO(text)))
        return {name: [row[name] and int(row[name]) for row in rows] for name in rows[0]}
    keywords = {"dtype": "Int64"} if library == "pandas" else {}
    return pytest.importorskip(library).read_csv(io.BytesIO(text.encode()), **keywords)


@pytest.mark.parametrize("library", ["csv", "pandas", "polars", "pyarrow.csv"])
@pytest.mark.parametrize("name", TABLES)
def test_one_table_gives_one_forest(name, library):
    text, roots = TABLES[name]
    table = read_table(library, text)
    forest = Forest(table["id"], table["parent"], values=table["pay"], roots=roots)
    assert list(forest) == [*roots, BIG, BIG + 2, BIG + 1] and repr(forest.sum(BIG)) == "7"
    assert forest == Forest(
        [BIG, BIG + 2, BIG + 1], [*(roots or [None]), BIG, BIG], values=[0, 3, 4], roots=roots
    )
    assert forest.table()["parent"].dtype == "int64"


def test_the_floats_that_pandas_makes_of_a_parent_column():
    pd = pytest.importorskip("pandas")
    small = pd.read_csv(io.StringIO("id,parent\n2,1\n1,\n"))
    assert repr(Forest(small.id, small.parent).path(2, 1)) == "[2, 1]"
    large = pd.read_csv(io.StringIO(TABLES["an empty parent"][0]))
    with pytest.raises(ValueError, match=r"parents\[0\] has .* a float too large"):
        Forest(large.id, large.parent)


def test_a_table_goes_through_pandas_and_polars_and_back():
    for library in map(pytest.importorskip, ["pandas", "polars"]):
        frame = library.DataFrame(staff().table())
        assert Forest(frame["id"], frame["parent"], lengths=frame["length"], values=frame["value"]) == staff()


def test_roots_without_a_row_come_first_and_may_be_named_twice():
    forest = Forest([1, 2, 3], [None, "x", "y"], lengths=[None, 2, 3], roots=["y", "x", "y"])
    assert forest.children() == ["y", "x", 1] and list(map(forest.length, forest)) == [0, 3, 0, 2, 0]


def test_results_are_integers_until_a_float_is_given():
    forest = Forest([1, 2], [None, 1], lengths=np.array([True, True]), values=np.array([2**53 - 1, 1]))
    assert repr([forest.distance(1, 2), forest.sum(1)]) == f"[1, {2**53}]"
    forest.set_length(2, 2.0)
    forest.set_length(2, 3)
    for subject in forest, round_trip(forest):
        assert repr([subject.distance(1, 2), subject.distance(2, 2), subject.value(2)]) == "[3.0, 0.0, 1]"
        assert [subject.table()[name].dtype for name in ("root_distance", "subtree_sum")] == [
            "float64",
            "int64",
        ]


def test_rounding_does_not_build_up_over_edits():
    rng, forest = random.Random(1), Forest(range(300), [None, *range(299)])
    for amount in [1e18, 0.1, 1e-9, 0.5]:
        for node in rng.sample(range(300), 300):
            forest.set_length(node, amount)
            forest.set_value(node, amount)
            forest.sum(0)
    assert (forest.distance(0, 299), forest.sum(100), forest.path_sum(5, 8)) == (149.5, 100, 2)


def test_rounding_makes_no_total_negative_unless_an_amount_is():
    amounts = [0, 0.2, 0.3, 0.2, 0]
    forest = Forest(range(5), [None, 0, 1, 2, 0], lengths=amounts, values=amounts)
    assert (
        repr([forest.distance(4, 0), forest.distance_many([4], [0]).item(), forest.path_sum(4, 0)])
        == "[0.0, 0.0, 0.0]"
    )
    forest.set_length(4, -1)
    assert forest.distance(4, 0) == pytest.approx(-1)


def test_nulls_do_not_hide_what_a_column_is():
    pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])
    encoded = pa.array([None, 2**60 + 1]).dictionary_encode(null_encoding="encode")
    assert Forest([2**60 + 1, 2], encoded).parent(2) == 2**60 + 1
    narrow = pd.Series([None, 2**24], dtype="float32")
    for parents in (
        narrow.astype("Float32"),
        narrow.astype("category"),
        pl.from_pandas(narrow),
        pa.array(narrow),
    ):
        with pytest.raises(ValueError, match=r"parents\[1\] has .* a float too large"):
            Forest([2**24, 5], parents)


def test_a_sum_past_the_floats_is_refused():
    forest = Forest([1, 2, 3], [None, 1, 2], lengths=[1e308] * 3, values=[1e308] * 3)
    for call in "forest.sum(1)", "forest.distance(1, 3)", "forest.distance_many([1], [3])", "forest.table()":
        with pytest.raises(OverflowError, match="too large"):
            exec(call, {"forest": forest})


def test_a_path_of_a_million_nodes_builds_pickles_reroots_and_frees():
    last = 10**6 - 1
    forest = round_trip(Forest(np.arange(last + 1), np.arange(-1, last).clip(0)))
    forest.reroot(last)
    assert (forest.depth(0), forest.root(0), forest.distance(7, last), forest.lca(5, 9)) == (
        last,
        last,
        last - 7,
        9,
    )
    assert sys.getsizeof(forest) <= 160 * len(forest)
    forest.prune(last - 1)
    assert list(forest) == [last] and sys.getsizeof(forest) < 2000


def test_the_lca_index_comes_when_queries_have_paid_for_it_and_goes_with_an_edit():
    forest = Forest(range(5000), [node // 2 for node in range(5000)])
    for _ in range(1000):
        forest.move(4999, 2499)
        assert forest.lca(4999, 4998) == 2499
    assert not forest._check()
    assert set(forest.lca_many([4999] * 1000, [4998] * 1000)) == {2499} and forest._check()
    assert sys.getsizeof(forest) <= 160 * 5000
    forest.set_value(7, 1)
    assert forest._check()
    forest.set_length(4999, 5)
    assert not forest._check() and forest.distance(4999, 4998) == 6


def test_render():
    forest = staff()
    forest.add("two\nlines")
    assert forest.render() == "ceo\n├── cto\n│   └── ann\n└── cfo\ntwo\\nlines"
    assert forest.render("ceo", max_depth=1) == "ceo\n├── cto\n└── cfo"
    assert (forest.render("cto"), forest.render("cto", max_depth=0), Forest().render()) == (
        "cto\n└── ann",
        "cto",
        "",
    )


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_ids_stay_text_in_graphviz():
    ids = ['"]; evil -> node ["', "back\\slash \\N\\", "two\nlines", "<b>&amp;</b>"]
    source = Forest(ids, [None, ids[0], ids[0], None]).to_dot().encode()
    picture = ElementTree.fromstring(
        subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True).stdout
    )
    assert [text.text for text in picture.findall(".//{*}text")] == "\n".join(ids).split("\n")
    assert len(picture.findall(".//{*}g[@class='edge']")) == 2


@pytest.mark.parametrize("shape", ["random", "path", "reversals"])
def test_ziftawis_tree_solved_online(shape):
    data = generate("ziftawi", shape, 3000)
    numbers = map(int, data.split())
    forest, values, answers = Forest([1], [None]), IntTreap([next(numbers)]), []
    for _ in range(next(numbers)):
        kind, first = next(numbers), next(numbers)
        if kind == 1:
            forest.add(node := len(forest) + 1, first)
            values.insert(forest.index(node), next(numbers))
        elif kind == 2:
            values.reverse(first - 1, next(numbers))
        else:
            answers.append(str(values[forest.index(first)]))
    assert answers and answers == run("herring-ziftawi", data=data)[1].split()


def test_no_class_can_be_a_components_too():
    with pytest.raises(TypeError):
        type("Both", (Forest, Components), {})
