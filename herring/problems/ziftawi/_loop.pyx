"""Ziftawi's Tree's query loop.

It reads every query first. A node's place in the final preorder then gives its position at any time:
the number of nodes so far that have an earlier place.
"""

from libc.stdint cimport INT64_MAX, INT64_MIN, int32_t, int64_t, uint64_t
from libc.string cimport memset

from herring._core.base.arguments cimport allow_interrupt
from herring._core.base.arrays cimport Array, Item, append_integer, new_integers, new_item
from herring._core.base.portable cimport count_ones
from herring._core.sequence.numbers cimport IntTreapCore
from herring.problems._reader cimport COUNT_LIMIT, Reader, announced_array, as_lines, read

cdef enum:
    ADD = 1
    REVERSE = 2
    ASK = 3


cdef struct Query:
    int32_t kind
    int32_t first
    int64_t second


def solve(source):
    """The answers to a whole input, one a line. `source` is what a `Reader` takes."""
    cdef Reader reader = Reader(source)
    cdef Item value
    value.integer = read(reader, "x", INT64_MIN, INT64_MAX)
    cdef Array parents = new_integers(0)
    cdef Array queries = read_queries(reader, parents)
    reader.finish()

    cdef Array places = preorder_places(parents)
    cdef Array taken = no_places(places.count)
    cdef IntTreapCore values = IntTreapCore.__new__(IntTreapCore)
    cdef Array answers = new_integers(0)
    cdef int64_t index, nodes = 1
    cdef Query query
    values.insert_row(take_place(taken, 0), &value, False)
    for index in range(queries.count):
        query = (<Query*>queries.items)[index]
        if query.kind == ADD:
            value.integer = query.second
            values.insert_row(take_place(taken, places.items[nodes]), &value, False)
            nodes += 1
        elif query.kind == REVERSE:
            values.flip_range(query.first - 1, <int32_t>query.second)
        else:
            position = taken_before(taken, places.items[query.first - 1])
            append_integer(answers, values.integer_at(position))
        allow_interrupt(index)
    return as_lines(answers)


cdef Array read_queries(Reader reader, Array parents):
    """`parents` gets each node's parent, counted from 0."""
    cdef int64_t number, q = read(reader, "q", 0, COUNT_LIMIT)
    cdef Array queries = announced_array(q, sizeof(Query))
    cdef Query query = Query(0, 0, 0)
    append_integer(parents, 0)
    for number in range(1, q + 1):
        reader.query = number
        query.kind = <int32_t>read(reader, "the query type", ADD, ASK)
        query.first = <int32_t>read(reader, "l" if query.kind == REVERSE else "u", 1, parents.count)
        if query.kind == ADD:
            query.second = read(reader, "y", INT64_MIN, INT64_MAX)
            append_integer(parents, query.first - 1)
        elif query.kind == REVERSE:
            query.second = read(reader, "r", query.first, parents.count)
        (<Query*>new_item(queries))[0] = query
        allow_interrupt(number)
    return queries


cdef Array preorder_places(Array parents):
    """Uses `parents` up."""
    cdef Array places = new_integers(parents.count)
    cdef int64_t node, parent, size
    cdef int64_t* sizes = places.items
    cdef int64_t* next_free = parents.items
    for node in range(parents.count):
        sizes[node] = 1
    for node in range(parents.count - 1, 0, -1):
        sizes[parents.items[node]] += sizes[node]
    places.items[0], next_free[0] = 0, 1
    for node in range(1, parents.count):
        parent, size = parents.items[node], sizes[node]
        places.items[node] = next_free[parent]
        next_free[parent] += size
        next_free[node] = places.items[node] + 1
    return places


cdef Array no_places(int64_t count):
    """A set of places: words of 64 bits, and after them a Fenwick tree of the words' counts."""
    cdef Array taken = new_integers(2 * (count // 64 + 1))
    memset(taken.items, 0, taken.count * sizeof(int64_t))
    return taken


cdef inline int32_t taken_before(Array taken, int64_t place) noexcept:
    cdef int64_t* counts = taken.items + taken.count // 2
    cdef int64_t word = place >> 6
    cdef int64_t total = count_ones(<uint64_t>taken.items[word] & ((<uint64_t>1 << (place & 63)) - 1))
    while word:
        total += counts[word]
        word &= word - 1
    return <int32_t>total


cdef inline int32_t take_place(Array taken, int64_t place) noexcept:
    """Returns the new node's position."""
    cdef int64_t* counts = taken.items + taken.count // 2
    cdef int64_t word = (place >> 6) + 1
    taken.items[place >> 6] |= <int64_t>(<uint64_t>1 << (place & 63))
    while word < taken.count // 2:
        counts[word] += 1
        word += word & -word
    return taken_before(taken, place)
