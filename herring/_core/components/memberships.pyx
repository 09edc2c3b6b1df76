"""Columns that give ids the groups of a rule, or their true classes."""

cimport cython
from libc.stdint cimport int64_t

from herring._core.columns.column cimport OPTIONAL, PAIRED, Column, align, open_column
from herring._core.components.tag_sets cimport open_tag_sets, release_tag_sets
from herring._core.keys.batch cimport load_keys, read_keys
from herring._core.keys.table cimport KeyTable, new_key_table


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
