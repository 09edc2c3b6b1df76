from herring._core.unions.timeline cimport Timeline

cdef int check_timeline(Timeline* timeline) except -1
