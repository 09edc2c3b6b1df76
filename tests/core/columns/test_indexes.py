"""A Series is read by position, so one whose index holds the call's ids in another order is refused."""

from datetime import date

import numpy as np
import pytest
from batches import IDS, places
from holders import held, holders_of, pd

from herring import Components, Forest, KeyedDSU

REFUSAL = r"^{0} has an index that holds the ids in another order: .* {0}.to_numpy\(\); .* {0}.loc\[ids\]"


def ids_beside(place):
    """The columns of ids in the same call, other than those that need not be as long."""
    roles = place.batch.columns
    return [
        place.lists[name]
        for name, role in roles.items()
        if name != place.name and role.name == "id" and role.is_paired and role.null
    ]


@pytest.mark.parametrize(
    "place", [p for p in places(samples=["int"]) if p.role.is_paired and ids_beside(p)], ids=str
)
def test_every_column_that_goes_beside_ids(place):
    for ids in ids_beside(place):
        assert place.outcome(pd.Series(place.cells, ids)) == place.from_a_list
        if (rotated := [*ids[1:], ids[0]]) not in ids_beside(place):
            with pytest.raises(ValueError, match=REFUSAL.format(place.name)):
                place.outcome(pd.Series(place.cells, rotated))


@pytest.mark.parametrize(
    ("sample", "holder"),
    [
        (sample, holder)
        for sample in ("text", "large", "naive", "tuple")
        for holder in holders_of(IDS[sample])
    ],
)
def test_ids_in_every_kind_of_column(sample, holder):
    ids = IDS[sample][:3]
    assert len(KeyedDSU(held(holder, ids), values=pd.Series([1, 2, 3], pd.Index(ids)))) == 3
    with pytest.raises(ValueError, match=REFUSAL.format("values")):
        KeyedDSU(held(holder, ids), values=pd.Series([1, 2, 3], pd.Index(ids[::-1])))


def test_weights_whose_index_holds_the_pairs():
    scores = pd.Series({("a", "b"): 0.5, ("a", "c"): 0.9})
    assert Components(["a", "a"], ["b", "c"], scores).joined_at("a", "c") == 0.9
    with pytest.raises(ValueError, match=REFUSAL.format("weights")):
        Components(["a", "a"], ["c", "b"], scores)


@pytest.mark.parametrize(
    ("ids", "index"),
    [
        (["a", "b", "c"], "[7, 8, 9]"),
        (["a", "b", "c"], "['b', 'a', 'x']"),
        ([2, 1, 0], "pd.RangeIndex(3)"),
        ([0, 0, 1], "[1, 2, 0]"),
        ([1, 2, 3], "[2.0, 1e300, None]"),
        ([1, 2, 3], "pd.to_datetime([1, 2, 3])"),
        ([1, 2, 3], "pd.Index([2, [1], [3]])"),
    ],
)
def test_an_index_that_holds_something_else_is_passed_over(ids, index):
    forest = Forest(roots=dict.fromkeys(ids).keys())
    totals = forest.rollup(ids, pd.Series([1, 2, 4], eval(index)))["value"]
    assert np.array_equal(totals, forest.rollup(ids, [1, 2, 4])["value"])


@pytest.mark.parametrize(
    ("ids", "index"),
    [
        (["a", "a", "b"], "['b', 'b', 'a']"),
        (["b", "b", "c"], "['c', 'a', 'b']"),
        ([1, 1, 2], "pd.Index([2, 0, 1], name='id')"),
        ([1, 2, 3], "['3', '2', '1']"),
        ([date(2026, 3, day) for day in (1, 2, 3)], "pd.to_datetime(ids[::-1])"),
        ([("a", 1), ("a", 2), ("b", 1)], "pd.MultiIndex([['a', 'b'], [1, 2, None]], [[1, 0, 0], [0, 1, 0]])"),
    ],
)
def test_an_index_that_holds_the_ids_in_other_ways(ids, index):
    with pytest.raises(ValueError, match=REFUSAL.format("values")):
        Forest(roots=dict.fromkeys(ids).keys()).rollup(ids, pd.Series([1, 2, 4], eval(index)))


def test_an_index_that_is_one_column_of_ids_may_hold_the_other_too():
    best = pd.DataFrame({"match": [*"badc"], "score": [0.9, 0.9, 0.5, 0.5]}, index=[*"abcd"])
    assert Components(best.index, best["match"].to_numpy(), best["score"]).count() == 2


def test_two_columns_of_one_frame_go_by_position():
    frame = pd.DataFrame({"key": [0, 1, 2], "value": [1, 2, 4]}, index=[2, 0, 1])
    expected = KeyedDSU([0, 1, 2], values=[1, 2, 4])._payload()
    assert KeyedDSU(frame["key"], values=frame["value"])._payload() == expected


@pytest.mark.parametrize(
    "index", ["pd.RangeIndex(10, 30, 10, name='key')", "pd.RangeIndex(20, 0, -10)", "pd.RangeIndex(1, 3)"]
)
def test_a_range_index_that_was_made_of_ids(index):
    values = pd.Series([1, 2], eval(index))
    with pytest.raises(ValueError, match="another order"):
        KeyedDSU(values.index[::-1], values=values)
