"""The Red Herring Fallacy's query loop."""

from libc.stdint cimport INT64_MAX, int32_t, int64_t

from herring._core.base.arguments cimport allow_interrupt
from herring._core.base.arrays cimport Array, append_integer, new_integers
from herring._core.parents.parent_array cimport ParentArrayCore
from herring.problems._reader cimport COUNT_LIMIT, Reader, announced_array, as_lines, read, read_entry

cdef enum:
    HOIST = 1
    SHIFT = 2
    ASK = 3


def solve(source, *, bint simultaneous=False):
    """The answers to a whole input, one a line. `source` is what a `Reader` takes."""
    cdef Reader reader = Reader(source)
    cdef Array answers = new_integers(0)
    cdef int64_t case, cases = read(reader, "the number of cases", 0, COUNT_LIMIT)
    for case in range(1, cases + 1):
        reader.case, reader.query = case if cases > 1 else 0, 0
        solve_case(reader, answers, simultaneous)
        allow_interrupt(case)
    reader.finish()
    return as_lines(answers)


cdef int solve_case(Reader reader, Array answers, bint simultaneous) except -1:
    cdef int64_t n = read(reader, "n", 1, COUNT_LIMIT)
    cdef int64_t q = read(reader, "q", 0, COUNT_LIMIT)
    cdef int64_t query, kind, first, second
    cdef ParentArrayCore tree = read_tree(reader, n)
    for query in range(1, q + 1):
        reader.query = query
        kind = read(reader, "the query type", HOIST, ASK)
        if kind == ASK:
            first, second = read(reader, "u", 1, n), read(reader, "v", 1, n)
            append_integer(answers, tree.lca_of(<int32_t>first - 1, <int32_t>second - 1) + 1)
        else:
            first = read(reader, "l", 2, n)
            second = read(reader, "r", first, n)
            if kind == HOIST:
                tree.hoist_range(<int32_t>first - 1, <int32_t>second, simultaneous)
            else:
                tree.shift_range(<int32_t>first - 1, <int32_t>second, read(reader, "x", 0, INT64_MAX))
        allow_interrupt(query)
    return 0


cdef ParentArrayCore read_tree(Reader reader, int64_t n):
    reader.expect_integers("n", n)
    cdef Array parents = announced_array(n, sizeof(int64_t))
    cdef ParentArrayCore tree = ParentArrayCore.__new__(ParentArrayCore)
    cdef int64_t node
    append_integer(parents, read_entry(reader, "a", 1, -1, -1))
    for node in range(1, n):
        append_integer(parents, read_entry(reader, "a", node + 1, 1, node) - 1)
    tree.load(parents)
    return tree
