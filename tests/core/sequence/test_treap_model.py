"""Every kind of treap against `list`, with handles and cursors."""

import copy
import pickle
import random
import sys
from bisect import bisect_left, bisect_right
from collections import deque
from itertools import accumulate

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from herring import FloatTreap, ImplicitTreap, IntTreap, WeightedTreap
from herring._core.sequence.shared import _use_blocks_of

LOW, HIGH = -(2**63), 2**63 - 1
VALUES = st.integers(0, 50) | st.sampled_from([LOW, LOW + 1, -1, 2**32 - 1, 2**32, HIGH - 1, HIGH])
LISTS = st.lists(VALUES, max_size=25) | st.integers(0, 60).map(lambda count: list(range(count)))
NUMBERS = st.integers(0, 1000)
ENDS = st.none() | st.integers(-70, 70)
SLICES = st.builds(slice, ENDS, ENDS, st.sampled_from([None, None, None, 1, -1, 2, -3]))


class Cell:
    """The model's element: its identity is what a handle follows."""

    def __init__(self, value):
        self.value, self.handle = value, None


class Place:
    """The model's cursor, which follows the manual's table."""

    def __init__(self, seq, index, gravity):
        self.cursor, self.index, self.gravity = seq.cursor(index, gravity=gravity), index, gravity

    def delete(self, start, stop):
        self.index -= min(max(self.index, start), stop) - start

    def insert(self, index, count):
        if self.index > index or (self.index == index and self.gravity == "right"):
            self.index += count

    def assign(self, start, stop, count):
        if start == stop or self.index not in (start, stop):
            self.delete(start, stop)
            self.insert(start, count)
        elif self.index == stop:
            self.index = start + count


def tell(places, edit, *arguments):
    for place in places:
        getattr(place, edit)(*arguments)


def cells(values):
    return [Cell(value) for value in values]


def values_of(model):
    return [cell.value for cell in model]


class ObjectMachine(RuleBasedStateMachine):
    kind = ImplicitTreap

    def __init__(self):
        super().__init__()
        self.usual_limit = _use_blocks_of(4)

    def element(self, number):
        return number

    def elements(self, numbers):
        return [self.element(number) for number in numbers]

    def teardown(self):
        _use_blocks_of(self.usual_limit)

    @initialize(values=LISTS, limit=st.sampled_from([2, 4, 5, 9, 14]))
    def build(self, values, limit):
        _use_blocks_of(limit)
        self.limit, self.followed, self.places, self.other_places = limit, [], [], []
        values = self.elements(values)
        self.seq, self.model = self.kind(values), cells(values)
        self.other, self.other_model = self.kind(), []

    def place(self, number):
        return number % (len(self.model) + 1)

    def span(self, first, second):
        return sorted([self.place(first), self.place(second)])

    @rule(index=st.integers(-70, 70), value=VALUES)
    def insert(self, index, value):
        self.seq.insert(index, value := self.element(value))
        tell(self.places, "insert", len(self.model[:index]), 1)
        self.model.insert(index, Cell(value))

    @rule(values=LISTS, one_by_one=st.booleans())
    def extend(self, values, one_by_one):
        values = self.elements(values)
        tell(self.places, "insert", len(self.model), len(values))
        if one_by_one:
            for value in values:
                self.seq.append(value)
        else:
            self.seq.extend(values)
        self.model += cells(values)

    @rule(number=NUMBERS, count=st.integers(1, 6))
    def pop(self, number, count):
        for _ in range(min(count, len(self.model))):
            index = number % len(self.model)
            assert self.seq.pop(index) == self.model.pop(index).value
            tell(self.places, "delete", index, index + 1)

    @precondition(lambda self: self.model)
    @rule(number=NUMBERS, value=VALUES)
    def overwrite(self, number, value):
        index = number % (2 * len(self.model)) - len(self.model)
        assert self.seq[index] == self.model[index].value
        self.seq[index] = self.model[index].value = self.element(value)

    @rule(part=SLICES)
    def read_slice(self, part):
        assert list(self.seq[part]) == values_of(self.model[part])
        assert list(reversed(self.seq)) == values_of(self.model[::-1])

    @rule(part=SLICES, values=LISTS)
    def assign_slice(self, part, values):
        if part.step in (None, 1):
            start, values = part.indices(len(self.model))[0], self.elements(values)
            tell(self.places, "assign", start, start + len(self.model[part]), len(values))
            self.seq[part], self.model[part] = values, cells(values)
        else:
            self.seq[part] = values = self.elements(range(len(self.model[part])))
            for value, cell in zip(values, self.model[part], strict=True):
                cell.value = value

    @rule(part=SLICES)
    def delete_slice(self, part):
        for index in sorted(range(len(self.model))[part], reverse=True):
            tell(self.places, "delete", index, index + 1)
        del self.seq[part], self.model[part]

    @precondition(lambda self: len(self.model) < 40)
    @rule(times=st.integers(0, 3))
    def repeat(self, times):
        self.seq *= times
        if times:
            tell(self.places, "insert", len(self.model), len(self.model) * (times - 1))
            self.model += cells(values_of(self.model) * (times - 1))
        else:
            tell(self.places, "delete", 0, len(self.model))
            self.model = []

    @rule(first=NUMBERS, second=NUMBERS)
    def reverse(self, first, second):
        start, stop = self.span(first, second)
        self.seq.reverse(start, stop)
        self.model[start:stop] = self.model[start:stop][::-1]

    @rule(steps=st.integers(-100, 100))
    def rotate(self, steps):
        self.seq.rotate(steps)
        rotated = deque(self.model)
        rotated.rotate(steps)
        self.model = list(rotated)

    @rule(first=NUMBERS, second=NUMBERS, third=NUMBERS)
    def move(self, first, second, third):
        start, stop = self.span(first, second)
        moved = self.model[start:stop]
        del self.model[start:stop]
        to = self.place(third)
        self.model[to:to] = moved
        self.seq.move(start, stop, to)
        if to != start:
            tell(self.places, "delete", start, stop)
            tell(self.places, "insert", to, stop - start)

    @rule(first=NUMBERS, second=NUMBERS)
    def cut(self, first, second):
        start, stop = self.span(first, second)
        self.other.join(self.seq.split(start) if stop == len(self.model) else self.seq.cut(start, stop))
        tell(self.places, "delete", start, stop)
        tell(self.other_places, "insert", len(self.other_model), stop - start)
        self.other_model += self.model[start:stop]
        del self.model[start:stop]

    @rule(number=NUMBERS)
    def splice(self, number):
        index = self.place(number)
        self.seq.splice(index, self.other)
        tell(self.places, "insert", index, len(self.other_model))
        tell(self.other_places, "delete", 0, len(self.other_model))
        self.model[index:index], self.other_model = self.other_model, []

    @rule(reverse=st.booleans(), key=st.sampled_from([None, lambda value: value % 3]))
    def sort(self, reverse, key):
        self.seq.sort(key=key, reverse=reverse)
        self.model.sort(key=lambda cell: key(cell.value) if key else cell.value, reverse=reverse)

    @rule(number=NUMBERS, step=st.integers(1, 9))
    def take_handles(self, number, step):
        for index in range(self.place(number), len(self.model), step):
            cell, handle = self.model[index], self.seq.handle(index)
            if cell.handle is None:
                cell.handle = handle
                self.followed.append(cell)
            assert cell.handle is handle

    @rule(number=NUMBERS, step=st.integers(1, 9), gravity=st.sampled_from(["left", "right"]))
    def take_cursors(self, number, step, gravity):
        indices = range(self.place(number), len(self.model) + 1, step)
        self.places += [Place(self.seq, index, gravity) for index in indices]
        self.other_places.append(Place(self.other, number % (len(self.other_model) + 1), gravity))

    @rule(number=NUMBERS, step=st.integers(1, 4))
    def set_and_drop_cursors(self, number, step):
        for place in self.places[number % 3 :: 5]:
            place.cursor.index = place.index = self.place(number)
        del self.places[::step]

    @rule(number=NUMBERS)
    def read_through_handles(self, number):
        for cell in self.followed[number % 3 :: 3]:
            if cell.handle.alive:
                assert cell.handle.value == cell.value

    @rule(clone=st.sampled_from([copy.copy, copy.deepcopy, lambda seq: pickle.loads(pickle.dumps(seq))]))
    def copies_are_equal(self, clone):
        assert clone(self.seq) == self.seq == values_of(self.model)

    @rule()
    def read_everything(self):
        assert list(self.seq) == values_of(self.model)
        assert list(self.other) == values_of(self.other_model)

    @invariant()
    def agrees(self):
        """Reading elements pushes lazy state down, so that is left to the rules."""
        for seq, model in (self.seq, self.model), (self.other, self.other_model):
            _, counts = seq._check()
            assert len(seq) == len(model)
            assert all(self.limit <= 4 * count <= 4 * self.limit for count in counts[1:-1])
            for index, cell in enumerate(model):
                assert cell.handle is None or (
                    seq.position(cell.handle) == index and cell.handle.owner is seq
                )
        present = set(self.model + self.other_model)
        assert all(cell.handle.alive == (cell in present) for cell in self.followed)
        assert all(place.cursor.index == place.index for place in self.places + self.other_places)


class SumMachine(ObjectMachine):
    def amounts(self):
        return values_of(self.model)

    @rule(first=NUMBERS, second=NUMBERS)
    def add_up(self, first, second):
        start, stop = self.span(first, second)
        assert self.seq.sum(start, stop) == sum(self.amounts()[start:stop])
        assert self.seq.sum(0, stop) == sum(self.amounts()[:stop])

    @rule(number=NUMBERS)
    def bisect_sum(self, number):
        if min(self.amounts(), default=0) < 0:
            with pytest.raises(ValueError, match="not negative"):
                self.seq.bisect_sum(0)
            return
        sums = [0, *accumulate(self.amounts())]
        totals = [max(0, sums[self.place(number)] + offset) for offset in (-1, 0, 1)]
        expected = [bisect_right(sums, total) - 1 for total in totals]
        assert [*map(self.seq.bisect_sum, totals)] == [*self.seq.bisect_sum_many(totals)] == expected


def weigh(number):
    return number % 5


class WeightedMachine(SumMachine):
    def kind(self, values=()):
        return WeightedTreap(values, weight=weigh)

    def amounts(self):
        return [weigh(cell.value) for cell in self.model]

    @rule()
    def read_weights(self):
        assert [self.seq.weight(index) for index in range(len(self.model))] == self.amounts()


class NumberMachine(SumMachine):
    @rule(first=NUMBERS, second=NUMBERS, value=VALUES)
    def fill(self, first, second, value):
        start, stop = self.span(first, second)
        self.seq.fill(start, stop, value := self.element(value))
        for cell in self.model[start:stop]:
            cell.value = value

    @rule(first=NUMBERS, second=NUMBERS)
    def find_extremes(self, first, second):
        start, stop = self.span(first, second)
        if values := values_of(self.model[start:stop]):
            assert (self.seq.min(start, stop), self.seq.max(start, stop)) == (min(values), max(values))
            assert self.seq.argmin(start, stop) == start + values.index(min(values))
            assert self.seq.argmax(start, stop) == start + values.index(max(values))

    @rule(value=VALUES)
    def bisect(self, value):
        self.sort(True, None)
        self.reverse(0, len(self.model))
        values = values_of(self.model)
        for x in self.element(value), 0, *values[::7]:
            assert self.seq.bisect_left(x) == bisect_left(values, x)
            assert self.seq.bisect_right(x) == bisect_right(values, x)


class FloatMachine(NumberMachine):
    kind = FloatTreap

    def element(self, number):
        """Quarters, whose sums are exact."""
        return {1: -0.0, -1: -2.25, LOW: -0.25}.get(number, number % 101 / 4)


class IntMachine(NumberMachine):
    kind = IntTreap

    @rule(first=NUMBERS, second=NUMBERS, delta=VALUES | st.sampled_from([-5, 2**64 - 1, 1 - 2**64, 2**64]))
    def add(self, first, second, delta):
        start, stop = self.span(first, second)
        if all(LOW <= cell.value + delta <= HIGH for cell in self.model[start:stop]):
            self.seq.add(start, stop, delta)
            for cell in self.model[start:stop]:
                cell.value += delta
        else:
            with pytest.raises(OverflowError):
                self.seq.add(start, stop, delta)


TestObjectMachine = ObjectMachine.TestCase
TestWeightedMachine = WeightedMachine.TestCase
TestFloatMachine = FloatMachine.TestCase
TestIntMachine = IntMachine.TestCase


@pytest.mark.parametrize("seed", range(40))
def test_lazy_updates_pile_up_between_reads(seed, tiny_blocks):
    rng = random.Random(seed)
    model = [rng.randrange(100) for _ in range(120)]
    seq = IntTreap(model)
    for _ in range(400):
        start, stop = sorted(rng.sample(range(len(model) + 1), 2))
        action, value, part = rng.randrange(7), rng.randrange(2 ** rng.choice([3, 50])), model[start:stop]
        if action == 0:
            seq.add(start, stop, value)
            model[start:stop] = [element + value for element in part]
        elif action == 1:
            seq.fill(start, stop, value)
            model[start:stop] = [value] * len(part)
        elif action == 2:
            seq.reverse(start, stop)
            model[start:stop] = part[::-1]
        elif action == 3:
            seq.insert(start, value)
            model.insert(start, value)
            assert seq.pop(stop) == model.pop(stop)
        elif action == 4:
            seq[start] = model[start] = value
        elif action == 5:
            assert seq.bisect_sum(sum(model[:stop])) == bisect_right(
                list(accumulate(model)), sum(model[:stop])
            )
        else:
            assert (seq.sum(start, stop), seq.min(start, stop)) == (sum(part), min(part))
    assert seq == model


@pytest.mark.parametrize("limit", [32, 64, 512])
@pytest.mark.parametrize("machine_class", [ObjectMachine, WeightedMachine, FloatMachine, IntMachine])
def test_real_blocks(machine_class, limit):
    """The same rules on sequences of many blocks, which are large enough to shrink."""
    rng, machine = random.Random(limit), machine_class()
    try:
        machine.build(range(8 * limit), limit)
        for _ in range(150):
            take_a_step(machine, rng, limit)
            machine.agrees()
        machine.read_everything()
    finally:
        machine.teardown()


def take_a_step(machine, rng, limit):
    first, second, third = (rng.randrange(10**6) for _ in range(3))
    start, values = machine.place(first), range(rng.choice([1, 3, limit // 2, 2 * limit]))
    part = slice(start, start + rng.choice([2, 17, limit, 2 * limit]), rng.choice([None, None, 2]))
    steps = [
        (machine.insert, start, 7),
        (machine.extend, values, third % 2),
        (machine.pop, first, rng.randrange(limit)),
        (machine.read_slice, part),
        (machine.assign_slice, part, values),
        (machine.delete_slice, part),
        (machine.reverse, first, second),
        (machine.rotate, first),
        (machine.move, first, second, third),
        (machine.cut, first, second),
        (machine.splice, first),
        (machine.sort, third % 2, lambda value: value % 3),
        (machine.take_handles, first, rng.choice([3, limit])),
        (machine.take_cursors, first, rng.choice([5, limit]), rng.choice(["left", "right"])),
        (machine.set_and_drop_cursors, first, rng.randint(1, 3)),
        (machine.read_through_handles, first),
    ]
    for name, *arguments in (
        ("add_up", first, second),
        ("bisect_sum", first),
        ("read_weights",),
        ("fill", first, second, third),
        ("find_extremes", first, second),
        ("bisect", first),
        ("add", first, second, third),
    ):
        steps += [(getattr(machine, name), *arguments)] if hasattr(machine, name) else []
    step, *arguments = rng.choice(steps)
    step(*arguments)


@pytest.mark.parametrize("limit", [32, 64, 512])
def test_a_block_shrinks_around_its_handles(limit):
    usual = _use_blocks_of(limit)
    try:
        seq = IntTreap(range(limit * 7 // 8))
        handle, full = seq.handle(-2), sys.getsizeof(seq)
        while len(seq) > 3:
            del seq[0]
        assert seq._check() == (1, [3]) and sys.getsizeof(seq) <= full - 16 * (limit - 24)
        assert seq[seq.position(handle)] == limit * 7 // 8 - 2
    finally:
        _use_blocks_of(usual)


@pytest.mark.parametrize("seed", range(20))
def test_cursors_follow_runs_of_keystrokes(seed, tiny_blocks):
    """Edits next to each other leave a shift owed to the cursors."""
    rng, text, caret = random.Random(seed), ImplicitTreap("x" * 60), 30
    places = [Place(text, rng.randrange(61), rng.choice(["left", "right"])) for _ in range(seed + 1)]
    for _ in range(400):
        caret = rng.randint(0, len(text)) if rng.random() < 0.1 else caret
        start, typed = max(0, caret - rng.choice([0, 0, 0, 1, 1, 2])), "y" * rng.choice([0, 0, 1, 1, 2])
        text[start:caret] = typed
        tell(places, "assign", start, caret, len(typed))
        caret = start + len(typed)
        assert [place.cursor.index for place in places] == [place.index for place in places]
