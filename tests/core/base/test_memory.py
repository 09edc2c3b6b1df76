"""Large arrays, which on Linux have mappings of their own."""

import os
import sys
import tracemalloc
from pathlib import Path

import pytest
from commands import run

from herring import PersistentDSU

MARKED = """
import herring

def marked():
    return sum(line.startswith("VmFlags") and " hg" in line for line in open("/proc/self/smaps"))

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


@pytest.mark.skipif(not Path("/sys/kernel/mm/transparent_hugepage").exists(), reason="needs huge pages")
def test_no_memory_stays_marked_for_huge_pages():
    assert run("python", "-c", MARKED) == (0, "True 0", "")


REFUSED = """
import resource, herring
dsu = herring.PersistentDSU(10**6)
dsu.union(0, 1)
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + (1 << 20), -1))
for call in dsu.add, dsu.labels:  # one grows its mappings, and the other needs a new one
    try:
        call()
    except MemoryError:
        print("refused", len(dsu), dsu.size(0))
"""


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
