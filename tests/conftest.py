import pytest
from hypothesis import HealthCheck, settings

from herring._core.base.gil import _use_limits
from herring._core.sequence.shared import _use_blocks_of

# The same examples on every run. `pytest --hypothesis-profile=long` searches further, and at random.
COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", derandomize=True, max_examples=100, stateful_step_count=40, **COMMON)
settings.register_profile("long", max_examples=3000, stateful_step_count=80, **COMMON)
settings.load_profile("quick")


@pytest.fixture
def tiny_blocks():
    """Treaps of a few elements then have many nodes."""
    usual = _use_blocks_of(4)
    yield
    _use_blocks_of(usual)


@pytest.fixture
def long_loops():
    """Every loop that can release the GIL then does, and takes it back at each chance to look for signals."""
    usual = _use_limits(0, 0)
    yield
    _use_limits(*usual)


@pytest.fixture(params=["short", "long"])
def loops(request):
    """Runs a test with the GIL held in its loops, and again with it released."""
    if request.param == "long":
        request.getfixturevalue("long_loops")
