"""Compiles brackets.pyx against the checkout, and holds the tree to the laws of a kind."""

import importlib.util
import random
import subprocess
import sys
from itertools import accumulate
from pathlib import Path

import pytest

from herring._core.sequence.shared import _use_blocks_of

ROOT = Path(__file__).parents[3]
SETUP = f"""
from Cython.Build import cythonize
from setuptools import Extension, setup

headers = {str(ROOT / "herring/_core/base")!r}
module = Extension("brackets", ["brackets.pyx"], include_dirs=[headers], extra_compile_args=["-O0"])
setup(ext_modules=cythonize([module], include_path=[{str(ROOT)!r}], language_level=3))
"""


@pytest.fixture(scope="module")
def brackets(tmp_path_factory):
    if sys.platform == "win32" or not all(map(importlib.util.find_spec, ["Cython", "setuptools"])):
        pytest.skip("needs Cython, setuptools and a Unix compiler")
    folder = tmp_path_factory.mktemp("brackets")
    source = Path(__file__).with_name("brackets.pyx").read_text("utf-8")
    (folder / "brackets.pyx").write_text(source, "utf-8")
    subprocess.run([sys.executable, "-c", SETUP, "-q", "build_ext", "-i"], cwd=folder, check=True)
    spec = importlib.util.spec_from_file_location("brackets", next(folder.glob("brackets.*.so")))
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.fixture(params=[2, 5, 9, 0])
def any_blocks(request):
    usual = _use_blocks_of(request.param)
    yield
    _use_blocks_of(usual)


@pytest.mark.parametrize("seed", range(4))
def test_summaries_are_in_order_and_elements_know_their_blocks(brackets, any_blocks, seed):
    rng, seq, model = random.Random(seed), brackets.Brackets(), []
    for number in range(2500):
        start, middle, stop = sorted(rng.choices(range(len(model) + 1), k=3))
        action = rng.randrange(7)
        if action < 2:
            model.insert(middle, (rng.choice([-1, 1]), number))
            assert seq.insert(middle, *model[middle])
        elif action == 2 and start < stop:
            assert seq.delete(start) and model.pop(start)
        elif action in (3, 4):
            assert seq.swap(start, middle, stop)
            model[start:stop] = model[middle:stop] + model[start:middle]
        elif action == 5:
            start = rng.choice([0, start])
            heights = [0, *accumulate(step for step, _ in model[start:stop])]
            assert seq.profile(start, stop) == (heights[-1], min(heights), max(heights))
        else:
            depth, is_from_end = rng.randint(1, 9), rng.random() < 0.5
            indices = range(start, stop)[:: -1 if is_from_end else 1]
            heights = list(accumulate(model[index][0] for index in indices))
            expected = indices[heights.index(-depth)] if -depth in heights else -1
            assert seq.descend(start, stop, depth, is_from_end) == expected
        assert all(seq.index(model[index][1]) == index for index in range(number % 5, len(model), 5))
