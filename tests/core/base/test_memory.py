"""Large arrays, which on Linux have mappings of their own."""

import os
import sys
import sysconfig
import tracemalloc
from pathlib import Path

import pytest
from commands import not_under_qemu, run

from herring import PersistentDSU

COUNTS_MARKS = """
def marked():
    return sum(line.startswith("VmFlags") and " hg" in line for line in open("/proc/self/smaps"))
"""

WITHOUT_HERRING = """
kept = [bytearray(30 << 20), *range(10**6)]
print(marked(), end="")
"""

WITH_HERRING = """
import herring
bytearray(30 << 20)  # after this, glibc serves large blocks from its heap
before, size = marked(), 10**6
built = [herring.PersistentDSU(size), herring.IntTreap(range(size)), herring.KeyedDSU(range(size))]
built.append(herring.SqrtParentArray(range(-1, size)))
forest = herring.Forest(range(200_000), [None, *range(199_999)])
during = marked()
del built
forest.prune(1)
print(during > before, marked() - before, end="")
"""


@not_under_qemu
@pytest.mark.skipif(
    sys.platform != "linux" or not Path("/sys/kernel/mm/transparent_hugepage").exists(),
    reason="needs Linux's huge pages",
)
def test_no_memory_stays_marked_for_huge_pages(monkeypatch):
    if not sysconfig.get_config_var("Py_GIL_DISABLED"):  # which has no choice of allocator
        monkeypatch.setenv("PYTHONMALLOC", "malloc")
    if int(run("python", "-c", COUNTS_MARKS + WITHOUT_HERRING)[1]):
        pytest.skip("this allocator marks huge pages itself, and its marks look like herring's")
    assert run("python", "-c", COUNTS_MARKS + WITH_HERRING) == (0, "True 0", "")


REFUSED = """
import resource, herring
dsu = herring.PersistentDSU(10**6)
dsu.union(0, 1)
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
usual = resource.getrlimit(resource.RLIMIT_AS)
for call in dsu.add, dsu.labels:  # one grows its mappings, and the other needs a new one
    resource.setrlimit(resource.RLIMIT_AS, (in_use + (1 << 20), usual[1]))
    try:
        call()
    except MemoryError:
        resource.setrlimit(resource.RLIMIT_AS, usual)
        print("refused", len(dsu), dsu.size(0))
"""


@not_under_qemu
@pytest.mark.skipif(
    sys.platform != "linux" or "LD_PRELOAD" in os.environ, reason="needs a plain Linux process"
)
def test_a_mapping_that_the_system_refuses_is_a_memory_error():
    assert run("python", "-c", REFUSED) == (0, "refused 1000000 2\n" * 2, "")


def test_an_array_keeps_its_items_as_it_grows_large_and_tracemalloc_follows_it():
    size = 700_000
    tracemalloc.start()
    try:
        dsu = PersistentDSU(1)
        for element in range(1, size):
            dsu.union(dsu.add(), element // 2)
        assert tracemalloc.get_traced_memory()[0] == pytest.approx(sys.getsizeof(dsu), rel=0.02)
        assert (dsu._check(), dsu.size(0, at=size // 2)) == (1, size // 2 + 1)
        del dsu
        assert tracemalloc.get_traced_memory()[0] < 100_000
    finally:
        tracemalloc.stop()
