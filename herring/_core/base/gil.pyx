"""Whether this thread has released the GIL, and when it next takes it back to look for signals."""

from cpython.pystate cimport PyThreadState
from cpython.time cimport monotonic
from libc.stdint cimport int64_t

from herring._core.base.arguments cimport SIGNAL_INTERVAL

from herring._core import base


cdef extern from "Python.h":
    PyThreadState* PyEval_SaveThread() noexcept nogil
    void PyEval_RestoreThread(PyThreadState* released) noexcept nogil
    int PyErr_CheckSignals() except -1 nogil
    void* PyInterpreterState_Get()
    void* PyInterpreterState_Main()


cdef extern from "portable.h":
    """
    static HERRING_THREAD_LOCAL PyThreadState* herring_saved;
    static HERRING_THREAD_LOCAL double herring_next_look;
    """
    # NULL while this thread holds the GIL.
    PyThreadState* saved "herring_saved"
    # In seconds.
    double next_look "herring_next_look"


cdef enum:
    # A loop that needs the GIL offers it to other threads at one look in this many.
    LOOKS_PER_OFFER = 16

# Unlike a module's global, it is still there for a __del__ that runs as Python exits.
cdef object run_bytecode = base.run_bytecode
cdef double seconds_between_looks = 0.1
long_loop = 1 << 18

if PyInterpreterState_Get() != PyInterpreterState_Main():  # there, taking the GIL back could deadlock
    raise ImportError("herring does not support subinterpreters: import it in the main interpreter")


cdef PyThreadState* release_if_held() noexcept nogil:
    global next_look, saved
    if saved != NULL:
        return NULL
    next_look = monotonic() + seconds_between_looks
    saved = PyEval_SaveThread()
    return saved


cdef void restore(PyThreadState* released) noexcept nogil:
    global saved
    PyEval_RestoreThread(released)
    saved = NULL


cdef int attend(int64_t done) except -1 nogil:
    if saved == NULL:
        with gil:
            return look_with_gil(done)
    if monotonic() >= next_look:
        restore(saved)  # `with gil` would crash a daemon thread once Python has exited
        try:
            PyErr_CheckSignals()
        finally:
            release_if_held()
    return 0


cdef int look_with_gil(int64_t done) except -1:
    PyErr_CheckSignals()
    if (done + 1) // SIGNAL_INTERVAL % LOOKS_PER_OFFER == 0:
        run_bytecode()
    return 0


def _use_limits(int64_t steps, double seconds):
    """For tests: sets which loops are long, and how often those look for signals. Returns the old limits."""
    global long_loop, seconds_between_looks
    old = long_loop, seconds_between_looks
    long_loop, seconds_between_looks = steps, seconds
    return old
