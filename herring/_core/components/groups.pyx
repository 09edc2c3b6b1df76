"""Columns that put ids in groups, and the edges that join each group."""

cimport cython
from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array, append_integer, new_integers
from herring._core.columns.column cimport OPTIONAL, PAIRED, Column, align, open_column
from herring._core.components.tag_sets cimport open_tag_sets, release_tag_sets
from herring._core.keys.batch cimport find_keys, load_keys, read_keys
from herring._core.keys.lookups cimport ADMIT
from herring._core.keys.table cimport ABSENT, KeyTable, commit_keys, new_key_table


@cython.final
cdef class Tags:
    def __dealloc__(self):
        release_tag_sets(&self.sets)


@cython.final
cdef class Memberships:
    pass


cdef Tags new_tags(int64_t keys):
    cdef Tags tags = Tags.__new__(Tags)
    open_tag_sets(&tags.sets, keys)
    return tags


cdef Memberships read_memberships(object ids, object groups, str name, object stored):
    """Groups have a table of their own, so they never clash with keys."""
    cdef Column members = open_column(ids, "ids", PAIRED), column = open_column(groups, name, OPTIONAL)
    align(members, column, None)
    cdef Memberships read = Memberships.__new__(Memberships)
    cdef KeyTable names = new_key_table()
    read.groups = load_keys(names, column).firsts
    read.ids, read.count = read_keys(members, None, stored), names.count
    return read


cdef tuple two_columns(object given, str name, str meaning):
    """A list of two pairs would pass for two columns, so only a tuple will do."""
    if not isinstance(given, tuple) or len(given) != 2:
        raise TypeError(f"{name} must be a tuple of two columns, as in {name}=({meaning})")
    return tuple(given)


def edges_of_groups(KeyTable table not None, groups, ids):
    """Adds the ids to a new graph's table. Returns the ends of an edge to each from its group's first."""
    cdef Memberships read = read_memberships(ids, groups, "groups", None)
    find_keys(table, read.ids, ADMIT)
    commit_keys(table)
    cdef Array numbers = read.ids.firsts, firsts = new_integers(read.count)
    cdef Array us = new_integers(0), vs = new_integers(0)
    cdef Tags tags = new_tags(table.count)
    cdef int64_t row
    for row in range(numbers.count - 1, -1, -1):
        if read.groups.items[row] != ABSENT:
            firsts.items[read.groups.items[row]] = numbers.items[row]
    for row in range(numbers.count):
        group, key = read.groups.items[row], numbers.items[row]
        if tag_row(&tags.sets, numbers, read.groups, row) and firsts.items[group] != key:
            append_integer(us, firsts.items[group])
            append_integer(vs, key)
    return us, vs
