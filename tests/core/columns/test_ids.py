"""What an id comes back as, and the columns of ids that the matrix's holders do not make."""

import copy
import pickle
from collections import namedtuple
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal

import numpy as np
import pytest
from batches import IDS, NOON
from holders import pa, pd, pl, typed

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
        ("[7, 'x7']", [7, "x7"]),
        ("[bytearray(b'a'), memoryview(b'b')]", [b"a", b"b"]),
        ("[{'source': 'crm', 'id': {'year': 1, 'n': 2.0}}]", [("crm", (1, 2))]),
        ("[Decimal('7.00'), Decimal('7.50'), Decimal('1E+2')]", [7, Decimal("7.50"), 100]),
        ("pa.StructArray.from_arrays([[1], [2], [3]], ['.id', 'id', ''])", [(1, 2, 3)]),
        ("pa.StructArray.from_arrays([[1], [2]], ['a', 'a'])", [(1, 2)]),
        ("pl.Series('^x.*$', [{'^a.*$': 1, 'ab': 2, '*': 'c'}])", [(1, 2, "c")]),
        ("pa.RunEndEncodedArray.from_arrays([2, 3], pa.array([5, 6]).dictionary_encode())[1:]", [5, 6]),
        ("pl.Series(['b', 'a'] * 30_000, dtype=pl.Categorical)", ["b", "a"]),
        ("pl.Series(['b', 'a'] * 30_000, dtype=pl.Enum(['a', 'b', 'c']))", ["b", "a"]),
        ("np.arange(20_000).astype('M8[D]')", np.arange(20_000).astype("M8[D]").tolist()),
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
    assert repr(list(make(eval(column)))) == repr(expected)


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


def test_arrows_structs_are_the_keys_of_a_mapping_of_values():
    cells = pa.array([{"a": 1, "b": 2}, {"a": 3, "b": 4}])
    assert list(KeyedDSU(cells, values=dict.fromkeys(cells, 1))) == [(1, 2), (3, 4)]


def test_a_first_date_that_python_cannot_hold_is_still_a_weight():
    dates = pl.Series([-(10**17), 1]).cast(pl.Datetime("us"))
    assert Components([1, 2], [2, 3], dates).joined_at(1, 2) == np.datetime64(-(10**17), "us")


def test_arrows_scalars_are_the_keys_of_a_mapping_of_values():
    names = pa.array(["a", "b"])
    dsu = KeyedDSU(names, values=dict.fromkeys(names, 1))
    assert dsu.union(*names) and (list(dsu), dsu.distinct("a")) == (["a", "b"], 1) and names[1] in dsu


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
        "list(pd.DataFrame(table).itertuples(index=False))",
        "[dict(zip(table, row)) for row in zip(*table.values())]",
        "list(np.rec.fromarrays(list(table.values()), names=list(table)))",
        "list(pa.StructArray.from_arrays(list(table.values()), list(table)))",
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


@pytest.mark.parametrize(
    "twin_of", [lambda it: it.copy(), copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))]
)
def test_the_fields_travel_with_every_copy(records, twin_of):
    straight, swapped = records(x=[1, 2], y=[2, 1]), records(y=[2, 1], x=[1, 2])
    first = (
        [{"x": 1, "y": 2}, {"x": 2, "y": 1}] if type(straight) is list else straight
    )  # which can be pickled
    forest, graph = Forest(first, [None, (1, 2)]), Components(keys=first)
    for read in (
        twin_of(forest).depth_many,
        twin_of(forest.spanned(straight)).depth_many,
        twin_of(graph).edges,
        twin_of(graph.constrained()).edges,
        twin_of(KeyedDSU(first)).find_many,
    ):
        read(straight)
        with pytest.raises(ValueError, match="one order"):
            read(swapped)


def test_every_struct_has_its_order_kept_at_every_level(records):
    dsu = KeyedDSU(records(a=[1], b=[2]))
    dsu.union_many(records(x=[3], y=[4]), [{"p": {"m": 1, "n": 2}, "q": {"n": 1, "m": 2}}])
    for swapped in records(y=[4], x=[3]), pa.array([{"p": {"n": 2, "m": 1}, "q": {"n": 1, "m": 2}}]):
        with pytest.raises(ValueError, match="one order"):
            dsu.find_many(swapped)


@every_class
def test_a_single_dict_sets_the_order_only_if_its_call_succeeds(make):
    keyed = make([(1, 2)])
    assert {"y": 2, "x": 1} not in keyed and {"x": 1, "y": 2} in keyed
    with pytest.raises(KeyError):
        keyed.size({"y": 2, "x": 1})
    keyed.add({"x": 3, "y": 4})
    with pytest.raises(ValueError, match="one order"):
        keyed.size({"y": 2, "x": 1})
    assert list(keyed) == [(1, 2), (3, 4)]


@every_class
@pytest.mark.parametrize("second", [{"y": 1, "x": 2}, {"user": 1, "y": 2}, {"x": 1}])
def test_the_dicts_of_a_column_have_the_same_fields(second, make):
    with pytest.raises(ValueError, match=r"\[1\] has the fields .* an earlier row has \('x', 'y'\)"):
        make([{"x": 1, "y": 2}, second])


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
