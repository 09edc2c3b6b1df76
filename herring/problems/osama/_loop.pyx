"""Osama-utiful Components' query loop.

It is online: queries are decoded and answered in turn, and no answer depends on a later query. They
are read a few at a time only so that the memory which they need can be fetched early.
"""

from libc.stdint cimport INT64_MAX, INT64_MIN, UINT32_MAX, int32_t, int64_t

from herring._core.base.arguments cimport allow_interrupt
from herring._core.base.arrays cimport Array, append_integer, new_integers
from herring._core.base.ordered cimport ordered_integer
from herring._core.base.portable cimport prefetch
from herring._core.unions.history cimport (
    History,
    element_count,
    open_with_elements,
    prefetch_element,
    release_history,
    runs_at,
    unite,
    update_values,
)
from herring.problems._reader cimport COUNT_LIMIT, Reader, announced_array, as_lines, read, read_entry

cdef enum:
    EDGE = 1
    ASK = 2
    GROUP = 16


cdef struct Query:
    int64_t kind
    int64_t first
    int64_t second
    int64_t x


def solve(source):
    """The answers to a whole input, one a line. `source` is what a `Reader` takes."""
    cdef Reader reader = Reader(source)
    cdef int64_t n = read(reader, "n", 1, COUNT_LIMIT)
    cdef int64_t q = read(reader, "q", 0, COUNT_LIMIT)
    cdef Array values = read_values(reader, n)
    cdef History graph
    try:
        open_with_elements(&graph, n, values.items)
        del values
        answers = answer_queries(reader, &graph, q)
    finally:
        release_history(&graph)
    reader.finish()
    return as_lines(answers)


cdef Array answer_queries(Reader reader, History* graph, int64_t q):
    cdef Array answers = new_integers(0), keys = announced_array(q + 1, sizeof(int64_t))
    cdef Query group[GROUP]
    cdef int64_t index, count
    append_integer(keys, 1)
    while keys.count <= q:
        count = min(<int64_t>GROUP, q + 1 - keys.count)
        for index in range(count):
            group[index] = read_query(reader, keys.count + index)
            prefetch(&keys.items[min(group[index].x, keys.count)])
        for index in range(count):
            prefetch_query(graph, group[index], keys)
        for index in range(count):
            append_integer(keys, apply_query(graph, group[index], keys, answers))
            allow_interrupt(keys.count)
    return answers


cdef inline Query read_query(Reader reader, int64_t number) except *:
    cdef Query query
    reader.query = number
    query.kind = read(reader, "the query type", EDGE, ASK)
    query.first = read(reader, "u'", 0, UINT32_MAX)
    query.second = read(reader, "v'" if query.kind == EDGE else "t'", 0, UINT32_MAX)
    query.x = read(reader, "x", 0, number - 1)
    return query


cdef inline int32_t vertex(History* graph, int64_t written, int64_t key) noexcept:
    return <int32_t>(written * key % element_count(graph))


cdef inline void prefetch_query(History* graph, Query query, Array keys) noexcept:
    if query.x < keys.count:
        prefetch_element(graph, vertex(graph, query.first, keys.items[query.x]))
        if query.kind == EDGE:
            prefetch_element(graph, vertex(graph, query.second, keys.items[query.x]))


cdef inline int64_t apply_query(History* graph, Query query, Array keys, Array answers) except -1:
    """Returns the query's key."""
    cdef int64_t runs, number = keys.count, key = keys.items[query.x]
    cdef int32_t u = vertex(graph, query.first, key)
    if query.kind == EDGE:
        unite(graph, u, vertex(graph, query.second, key), ordered_integer(number))
        update_values(graph)
        return 1
    runs = runs_at(graph, u, ordered_integer(query.second * key % number + 1))
    append_integer(answers, runs)
    return runs


cdef Array read_values(Reader reader, int64_t n):
    reader.expect_integers("n", n)
    cdef Array values = announced_array(n, sizeof(int64_t))
    cdef int64_t index
    for index in range(n):
        append_integer(values, read_entry(reader, "a", index + 1, INT64_MIN, INT64_MAX))
    return values
