"""What an id comes back as, and the columns of ids that the matrix's holders do not make."""

import re
from collections import namedtuple
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal

import numpy as np
import pytest
from batches import IDS, NOON
from holders import held, holders_of, pa, pd, pl, typed

from herring import Components, Forest, KeyedDSU

every_class = pytest.mark.parametrize(
    "make", [KeyedDSU, lambda keys: Components(keys=keys), lambda keys: Forest(roots=keys)]
)


@every_class
@pytest.mark.parametrize("sample", IDS)
def test_ids_come_back_as_pythons_own(sample, make):
    expected = IDS[sample]
    if sample.startswith("float"):
        expected = [int(cell) if cell % 1 == 0 else float(cell) for cell in expected]
    assert typed(make(IDS[sample])) == typed(expected)
    assert sample != "zoned" or {key.tzinfo for key in make(IDS[sample])} == {UTC}


@every_class
@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("np.array(['a', 'b'], 'T' if hasattr(np.dtypes, 'StringDType') else 'U')", ["a", "b"]),
        ("np.array(['2026-03-01T12'], 'M8[ns]')", [NOON]),
        ("np.array(['2026-03-01T12'], 'M8[s]')", [NOON]),
        ("np.array([2047, 0.5], 'f2')", [2047, 0.5]),
        ("[np.str_('a'), np.bytes_(b'b'), np.int8(1), np.array(2)]", ["a", b"b", 1, 2]),
        ("range(2)", [0, 1]),
        ("{'a': 0, 'b': 0}.keys()", ["a", "b"]),
        ("[7, '7']", [7, "7"]),
        ("pd.Series(['a'], ['columns'])", ["a"]),
        ("pd.Series(['b', 'a'], [1, 0], dtype='str')", ["b", "a"]),
        ("pd.RangeIndex(2)", [0, 1]),
        ("pl.Series([2**100], dtype=pl.Int128)", [2**100]),
        ("pl.Series([{'source': 'crm', 'id': {'year': 1, 'n': 2.0}}])", [("crm", (1, 2))]),
        ("pa.array(map(str, range(20_000))).dictionary_encode()", list(map(str, range(20_000)))),
        ("pa.table(pl.DataFrame({'a': pl.Series(['b', 'a'], dtype=pl.Categorical)}))['a']", ["b", "a"]),
    ],
    ids=lambda value: value if type(value) is str else "",
)
def test_other_columns_of_keys(column, expected, make):
    assert repr(list(make(eval(column, {"np": np, "pa": pa, "pd": pd, "pl": pl})))) == repr(expected)


@every_class
@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ("np.int64(1)", 1),
        ("np.str_('a')", "a"),
        ("np.float64(0.5)", 0.5),
        ("np.float32(2)", 2),
        ("np.datetime64(NOON, 'ns')", NOON),
        ("pa.scalar(1)", 1),
        ("(2.0, np.uint8(3))", (2, 3)),
    ],
)
def test_the_parts_of_a_tuple_become_pythons_own(part, expected, make):
    key = ("crm", eval(part, {"np": np, "pa": pa, "NOON": NOON}))
    keyed = make([key])
    assert repr(list(keyed)) == repr([("crm", expected)]) and key in keyed and ("crm", expected) in keyed


@every_class
def test_a_named_tuple_stays_one(make):
    Id = namedtuple("Id", "source number")
    assert repr(list(make([Id("crm", np.int64(1))]))) == "[Id(source='crm', number=1)]"


@every_class
def test_a_float16_id_that_may_have_been_rounded(make):
    with pytest.raises(ValueError, match=r"\[0\] has 2048.0, a float too large"):
        make(np.array([2048], "f2"))


@every_class
@pytest.mark.parametrize(
    "column",
    [
        "pa.array([1000, 1001], pa.time64('ns'))",
        "pa.array([1000, 1001], pa.duration('ns'))",
        "pa.array([1000, 1001], pa.timestamp('ns', 'UTC'))",
        "pl.Series([1000, 1001]).cast(pl.Time)",
        "pd.Series(pd.to_datetime([1000, 1001], utc=True))",
        "list(pd.to_datetime([1000, 1001], utc=True))",
        "list(pd.to_timedelta([1000, 1001]))",
        "np.array([0, 2**62], 'M8[s]')",
    ],
)
def test_an_id_that_pythons_dates_cannot_hold(column, make):
    with pytest.raises(ValueError, match=r"\[1\] is .* cannot hold: round such ids"):
        make(eval(column, {"np": np, "pa": pa, "pd": pd, "pl": pl}))


@every_class
def test_the_two_passes_of_a_repeated_hour_are_two_ids(make):
    class Autumn(tzinfo):
        def utcoffset(self, moment):
            return timedelta(hours=2 - moment.fold)

    first, second = (datetime(2026, 10, 25, 2, 30, tzinfo=Autumn(), fold=fold) for fold in (0, 1))
    keyed = make([first, second])
    assert [key.hour for key in keyed] == [0, 1] and first in keyed and second in keyed


@every_class
@pytest.mark.parametrize("missing", [None, float("nan"), "", b"", ("erp", None), np.ma.masked], ids=repr)
def test_what_is_missing_is_in_no_structure(missing, make):
    assert missing not in make([1, "a"])


def test_an_integer_and_its_string_may_be_two_keys_among_keys_of_both_sorts():
    graph = Components(keys=[7, "a"])
    graph.add_edge("7", "a")
    assert graph.groups() == [[7], ["a", "7"]]
    assert Components([1, 2], ["3", "x"]).count() == 2


@pytest.mark.parametrize(
    "call",
    [
        "Components().add_edge(7, '7')",
        "KeyedDSU().union('007', 7)",
        "KeyedDSU([-7]).add('-7')",
        "Components(keys=['7']).add(7)",
        "Components(keys=[7]).size('7')",
        "Forest(roots=[7]).add('7')",
        "Forest(roots=['7']).add('a', 7)",
        "Forest([1], ['7'], roots=[7])",
        "Components([1, 2, 3], ['2', '3', 'X4'])",
        "Components([1], [2], keys=['1.0'])",
        "Components(['1.0'], ['x'], keys=[1])",
        "Components(['1'], ['2'], keys=[Decimal(1)])",
        "Components([1], ['a']).add_edges([1], ['1'])",
        "Components(['1'], [2]).add_edges([1], ['1'])",
        "Components([1], ['a']).add_edge(1, '1')",
        "Components([1], ['a']).add_edge('1', 1)",
    ],
)
def test_an_integer_that_meets_its_string(call):
    with pytest.raises(ValueError, match=r"beside the id .* one type"):
        eval(call, {**globals(), "Decimal": Decimal})


@pytest.mark.parametrize("holder", holders_of(["a"]))
def test_values_whose_index_holds_the_keys_in_another_order(holder):
    with pytest.raises(ValueError, match=re.escape("to_dict()") + ".*" + re.escape("to_numpy()")):
        KeyedDSU(held(holder, ["a", "b"]), values=pd.Series({"b": 1, "a": 2}))


@pytest.mark.parametrize(
    ("keys", "index"),
    [
        (["a", "b", "c"], lambda: ["a", "b", "c"]),
        (["a", "b", "c"], lambda: [7, 8, 9]),
        ([2, 1, 0], lambda: pd.RangeIndex(3)),
    ],
)
def test_values_whose_index_says_nothing_else_go_by_position(keys, index):
    expected = KeyedDSU(keys, values=[1, 2, 4])._payload()
    assert KeyedDSU(keys, values=pd.Series([1, 2, 4], index()))._payload() == expected


def test_two_columns_of_one_frame_go_by_position():
    frame = pd.DataFrame({"key": [0, 1, 2], "value": [1, 2, 4]}, index=[2, 0, 1])
    expected = KeyedDSU([0, 1, 2], values=[1, 2, 4])._payload()
    assert KeyedDSU(frame["key"], values=frame["value"])._payload() == expected


def test_arrows_scalars_are_the_keys_of_a_mapping_of_values():
    names = pa.array(["a", "b"])
    dsu = KeyedDSU(names, values=dict.fromkeys(names, 1))
    assert dsu.union(*names) and (list(dsu), dsu.distinct("a")) == (["a", "b"], 1) and names[1] in dsu


@pytest.mark.parametrize("index", ["pd.RangeIndex(10, 30, 10, name='key')", "pd.RangeIndex(20, 0, -10)"])
def test_a_range_index_that_was_made_of_ids(index):
    values = pd.Series([1, 2], eval(index))
    with pytest.raises(ValueError, match="another order"):
        KeyedDSU(values.index[::-1], values=values)


@every_class
def test_a_level_of_a_multiindex_keeps_its_width(make):
    with pytest.raises(ValueError, match="a float too large"):
        make(pd.MultiIndex.from_arrays([["a", "a"], np.float32([2**24, 2**24 + 1])]))
    with pytest.raises(ValueError, match=r"\[1\] is missing"):
        make(pd.MultiIndex.from_arrays([["a", "b"], pd.array([2**60, None], "Int64")]))


@pytest.fixture(
    params=[
        "pl.DataFrame(table).to_struct()",
        "pa.StructArray.from_arrays(list(table.values()), list(table))",
        "pd.MultiIndex.from_frame(pd.DataFrame(table))",
        "np.rec.fromarrays(list(table.values()), names=list(table))",
    ]
)
def records(request):
    """Makes a column of ids from its fields."""
    return lambda **table: eval(request.param, {**globals(), "table": table})


@pytest.mark.parametrize(
    ("call", "name"),
    [
        ("Components(straight, swapped)", "vs"),
        ("Components(swapped, swapped, keys=straight)", "us"),
        ("Components(straight, straight).copy().add_edges(swapped, swapped)", "us"),
        ("KeyedDSU().union_many(straight, swapped)", "vs"),
        ("KeyedDSU(straight).copy().union_many(swapped, swapped)", "us"),
        ("Forest(swapped, [None], roots=straight)", "ids"),
    ],
)
def test_fields_in_another_order_are_refused(records, call, name):
    columns = {"straight": records(source=["crm"], row=[1]), "swapped": records(row=[1], source=["crm"])}
    with pytest.raises(ValueError, match=rf"{name} has the fields \('row', 'source'\).* one order"):
        eval(call, {**globals(), **columns})


@pytest.mark.parametrize(("kind", "join"), [(Components, "add_edges"), (KeyedDSU, "union_many")])
def test_the_first_batch_that_is_taken_sets_the_order_of_the_fields(records, kind, join):
    straight, swapped = records(source=["crm"], row=[1]), records(row=[1], source=["crm"])
    structure = kind()
    add = getattr(structure, join)
    with pytest.raises(ValueError, match="is missing"):
        add(swapped, [None])
    add(straight, records(right_source=["erp"], right_row=[2]))
    with pytest.raises(ValueError, match="one order"):
        add(swapped, swapped)
    assert list(structure) == [("crm", 1), ("erp", 2)]


@pytest.mark.parametrize(
    "call",
    [
        "Components([0], [1]).labels(keys=mask)",
        "Components([0], [1]).remove_edges(mask, ~mask)",
        "KeyedDSU([0, 1]).find_many(mask)",
        "Forest([0, 1], [None, 0]).lca_many([0, 1], mask)",
    ],
)
def test_a_mask_is_not_taken_for_the_ids_0_and_1(call):
    with pytest.raises(TypeError, match=r"has booleans, not ids"):
        eval(call, {**globals(), "mask": np.array([True, False])})
    assert KeyedDSU([0, 1]).find_many([True, 0]).tolist() == [1, 0]


def test_a_copy_refuses_what_its_original_does():
    with pytest.raises(ValueError, match="a float too large"):
        Components([0.5], [2**53]).copy().connected(0.5, float(2**53 + 1))


def test_a_stored_key_that_the_rules_cannot_read():
    class Opaque:
        def __array__(self, *_, **__):
            raise TypeError

    graph, key = Components(), Opaque()
    direction, _, *edges = graph._payload()
    graph._restore((direction, [key], *edges))
    assert graph.label(key) is key


@every_class
def test_a_duration_in_months_is_refused_by_its_row(make):
    with pytest.raises(ValueError, match=r"\[0\] is .* cannot hold"):
        make(np.array([1], "m8[M]"))
