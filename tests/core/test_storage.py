"""Pickles, copies and subclasses, for every structure."""

import copy
import inspect
import pickle
import random
import sys
import tracemalloc
import weakref
from pathlib import Path

import pytest
from structures import EXAMPLES, observe, round_trip

from herring import (
    Components,
    FloatTreap,
    Forest,
    ImplicitTreap,
    IntTreap,
    KeyedDSU,
    PersistentDSU,
    SortedTreap,
    SqrtParentArray,
    WeightedTreap,
)
from herring._stored import FORMAT_VERSION

pytestmark = pytest.mark.parametrize("kind", EXAMPLES)


def options(kind):
    return {"weight": abs} if kind is WeightedTreap else {}


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_pickle_of_every_released_format_loads(kind, version):
    """Never rewrite these files: add new ones for a new format."""
    if kind is SortedTreap and version < 3:
        pytest.skip("it is newer than that format")
    stored = (Path(__file__).parent.with_name("pickles") / f"{kind.__name__}-{version}.pickle").read_bytes()
    assert type(pickle.loads(stored)) is kind and b"_core" not in stored
    expected = EXAMPLES[kind]()
    if (kind, version) == (KeyedDSU, 1):  # its last key is one that is now refused
        keys, *others = expected._payload()
        expected._restore(([*keys[:-1], None], *others))
    assert observe(pickle.loads(stored)) == observe(expected)


def test_copies_are_whole_and_independent(kind):
    original = EXAMPLES[kind]()
    twins = [original.copy(), copy.copy(original), copy.deepcopy(original)]
    twins += [
        pickle.loads(pickle.dumps(original, protocol)) for protocol in range(pickle.HIGHEST_PROTOCOL + 1)
    ]
    original.__init__(
        *{PersistentDSU: [3], Components: [[0, 1], [1, 2]], Forest: [[0, 1, 2], [0] * 3]}.get(
            kind, [[-1, 0, 1]]
        ),
        **options(kind),
    )
    assert len(original) == 3 and weakref.ref(original)() is original
    for twin in twins:
        assert type(twin) is kind and observe(twin) == observe(EXAMPLES[kind]())


def test_a_subclass_keeps_its_type_and_attributes(kind, monkeypatch):
    class Named(kind):
        __slots__ = ("__dict__", "slot")
        __qualname__ = "Named"

        def __init__(self, name):
            self.name = self.slot = name
            self._restore(EXAMPLES[kind]()._payload())

    monkeypatch.setitem(globals(), "Named", Named)
    original = Named("mine")
    assert type(original.copy()) is Named and "Named" in repr(original)
    for twin in copy.copy(original), copy.deepcopy(original), round_trip(original):
        assert (type(twin), twin.name, twin.slot, observe(twin)) == (Named, "mine", "mine", observe(original))


@pytest.mark.parametrize("hook", ["__getnewargs__", "__getnewargs_ex__"])
def test_a_subclass_whose_new_takes_arguments(kind, hook, monkeypatch):
    class Tagged(kind):
        __qualname__ = "Tagged"

        def __new__(cls, tag):
            made = super().__new__(cls)
            made.tag = tag
            return made

    Tagged.__new__.__qualname__ = "Tagged.__new__"
    setattr(Tagged, hook, lambda self: (self.tag,) if hook == "__getnewargs__" else ((), {"tag": self.tag}))
    monkeypatch.setitem(globals(), "Tagged", Tagged)
    original = Tagged.__new__(Tagged, "mine")
    original._restore(EXAMPLES[kind]()._payload())
    twins = [pickle.loads(pickle.dumps(original, protocol)) for protocol in (0, 2, 5)]
    for twin in copy.copy(original), copy.deepcopy(original), *twins:
        assert (type(twin), twin.tag, observe(twin)) == (Tagged, "mine", observe(original))


def test_a_subclass_whose_copy_calls_copy_copy(kind):
    class Copying(kind):
        def copy(self):
            return copy.copy(self)

    original = Copying.__new__(Copying)
    original._restore(EXAMPLES[kind]()._payload())
    original.name = "mine"
    twin = original.copy()
    assert (type(twin), twin.name, observe(twin)) == (Copying, "mine", observe(original))


ANSWERS_WHEN_EMPTY = {
    SqrtParentArray: "__iter__",
    PersistentDSU: "add count groups labels rollback",
    KeyedDSU: "add count groups labels rollback union union_many",
    Components: "add add_edge add_edges count groups labels",
    Forest: "add table",
    ImplicitTreap: "append insert reverse split",
    WeightedTreap: "reverse split sum",
    IntTreap: "append insert reverse split sum",
    FloatTreap: "append insert reverse split sum",
    SortedTreap: "add bisect count discard irange islice",
}


def test_every_method_is_safe_without_init(kind):
    """It is an empty structure then: a call may be refused, but reading it and copying it must work."""
    public = [name for name in dir(kind) if not name.startswith("_") and name not in ("time", "key")]
    answered = set()
    for name in [*public, "__repr__", "__iter__", "__sizeof__", "__getitem__", "__setitem__", "__copy__"]:
        for arguments in (), (0,), (0, 0), (1, 1), (0, 0, 0), ([0], [0]):
            bare = kind.__new__(kind)
            try:
                getattr(bare, name)(*arguments)
            except (AttributeError, LookupError, NotImplementedError, TypeError, ValueError):
                assert observe(bare) == observe(kind.__new__(kind)), (name, arguments)
            else:
                answered.add(name)
                assert len(bare) <= 2
                observe(bare)
    assert answered >= {"copy", "__copy__", "__repr__", "__sizeof__", *ANSWERS_WHEN_EMPTY[kind].split()}


def test_the_class_and_its_methods_have_signatures_and_docstrings(kind):
    first = next(iter(inspect.signature(kind).parameters))
    assert first in ("parents", "n", "keys", "items", "iterable", "us", "ids")
    for name in dir(kind):
        if not name.startswith("_") and name not in ("time", "key", "from_edges", "from_groups"):
            assert "self" in inspect.signature(getattr(kind, name)).parameters and getattr(kind, name).__doc__


def test_a_newer_or_cut_short_pickle_is_a_clear_error(kind):
    _, *rest = EXAMPLES[kind]().__getstate__()
    with pytest.raises(ValueError, match="upgrade herring"):
        kind.__new__(kind).__setstate__((FORMAT_VERSION + 1, *rest))
    stored = pickle.dumps(EXAMPLES[kind]())
    for length in range(len(stored)):
        with pytest.raises((pickle.UnpicklingError, EOFError)):
            pickle.loads(stored[:length])


def altered(part, rng):
    if isinstance(part, tuple | list) and part and rng.random() < 0.95:
        index = rng.randrange(len(part))
        return type(part)([*part[:index], altered(part[index], rng), *part[index + 1 :]])
    if isinstance(part, bytes) and part and rng.random() < 0.9:
        index = rng.randrange(len(part))
        return part[:index] + bytes([rng.choice([0, 1, 2, 5, 127, 255])]) + part[index + 1 :]
    return rng.choice([None, -1, 2**70, float("nan"), float("inf"), b"", b"\xff" * 8, "a", (), [], {1: 2}])


def test_an_altered_pickle_is_sound_or_refused(kind):
    rng, refusals = random.Random(1), 0
    state, expected = EXAMPLES[kind]().__getstate__(), observe(EXAMPLES[kind]())
    for _ in range(1500):
        subject = EXAMPLES[kind]()
        try:
            subject.__setstate__(altered(state, rng))
        except ValueError as error:
            assert f"this pickle of {kind.__name__}" in str(error) and observe(subject) == expected
            refusals += 1
        else:
            assert len(subject.copy()) == len(subject)
            observe(subject)
    assert refusals > 100


def test_getsizeof_tells_what_was_allocated(kind):
    keys = list(range(-1, 50_000))
    arguments = {
        PersistentDSU: len(keys),
        SortedTreap: keys,
        **dict.fromkeys(
            [SqrtParentArray, KeyedDSU, ImplicitTreap, WeightedTreap, IntTreap, FloatTreap], keys
        ),
    }
    tracemalloc.start()
    try:
        structure = (
            kind(keys, keys) if kind in (Components, Forest) else kind(arguments[kind], **options(kind))
        )
        allocated = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert sys.getsizeof(structure) == pytest.approx(allocated, rel=0.02)
