"""Osama-utiful Components' query loop. It is online: each query is answered before the next is read."""

from libc.stdint cimport INT64_MAX, INT64_MIN, UINT32_MAX, int32_t, int64_t

from herring._core.arguments cimport Integers, allow_interrupt, new_integers
from herring._core.dsu cimport DSUCore, new_dsu
from herring._core.history cimport tally_at, unite
from herring._core.moments cimport integer_moment
from herring.problems._reader cimport COUNT_LIMIT, Answers, Reader, read, read_entry

cdef enum:
    EDGE = 1
    ASK = 2


def solve(bytes data not None):
    """The answers to a whole input, one a line."""
    cdef Reader reader = Reader(data)
    cdef Answers answers = Answers()
    cdef int64_t n = read(reader, "n", 1, COUNT_LIMIT)
    cdef int64_t q = read(reader, "q", 0, COUNT_LIMIT)
    cdef DSUCore graph = read_graph(reader, n)
    cdef Integers keys = new_integers(0)
    cdef int64_t query, kind, first, second, key
    cdef int32_t u
    keys.append(1)
    for query in range(1, q + 1):
        reader.query = query
        kind = read(reader, "the query type", EDGE, ASK)
        first = read(reader, "u'", 0, UINT32_MAX)
        second = read(reader, "v'" if kind == EDGE else "t'", 0, UINT32_MAX)
        key = keys.items[read(reader, "x", 0, query - 1)]
        u = <int32_t>(first * key % n)
        if kind == EDGE:
            unite(&graph.history, u, <int32_t>(second * key % n), integer_moment(query))
            keys.append(1)
        else:
            keys.append(tally_at(&graph.history, u, integer_moment(second * key % query + 1)).runs)
            answers.write(keys.items[query])
        allow_interrupt(query)
    reader.finish()
    return answers.finish()


cdef DSUCore read_graph(Reader reader, int64_t n):
    reader.require_room("n", n, 1)
    cdef Integers values = new_integers(n)
    cdef int64_t vertex
    for vertex in range(n):
        values.items[vertex] = read_entry(reader, "a", vertex + 1, INT64_MIN, INT64_MAX)
    return new_dsu(n, values)
