"""herring stress, on programs with planted bugs."""

import inspect
import re
import subprocess
import sys
import time
from importlib import import_module

import pytest
from commands import PROBLEMS, run, script

from herring.problems._problem import load
from herring.problems._reader import Reader

MAIN = "\nimport sys\nsys.stdout.buffer.write(solve(sys.stdin.buffer.read()))\n"
# Each replaces the first text with the second in the problem's naive solver.
LOGIC_BUGS = {
    "a shift is one short": ("fallacy", "a[i] - x)", "a[i] - x * (i < second))"),
    "a hoist is simultaneous": ("fallacy", "a.copy() if self.simultaneous else a", "a.copy()"),
    "only the first case is read": ("fallacy", "for _ in range(read()):", "for _ in range(min(1, read())):"),
    "the time is one early": ("osama", "self.component(u, other)", "self.component(u, other - 1)"),
    "the key is ignored": ("osama", "self.keys[x]", "1"),
    "distinct values are counted": ("osama", "value - 1 not in present", "1"),
    "children are in reverse order": ("ziftawi", "reversed(self.children", "iter(self.children"),
    "a reversal starts one late": ("ziftawi", "[first - 1 : second]", "[first:second]"),
    "the order is breadth-first": ("ziftawi", "stack.extend(", "stack[:0] = ("),
}


def naive_source(problem):
    return inspect.getsource(import_module(f"herring.problems.{problem}._naive")) + MAIN


def stress(folder, problem, source, *options):
    (folder / "my program.py").write_text(source)
    options = "--time-limit", 120, *options
    status, output, errors = run(
        "herring", "stress", problem, *options, "--", sys.executable, "-S", "my program.py", cwd=folder
    )
    assert errors == ""  # no progress bar in a pipe
    return status, output


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_right_program_passes_whatever_its_spacing(problem, tmp_path):
    source = naive_source(problem).replace('b"%d\\n"', 'b" %d\\r\\n\\n"')
    assert stress(tmp_path, problem, source, "--runs", 12, "--max-size", 60) == (0, "all 12 runs passed\n")


@pytest.mark.parametrize("bug", LOGIC_BUGS)
def test_a_logic_bug_is_caught_and_shrunk(bug, tmp_path):
    problem, right, wrong = LOGIC_BUGS[bug]
    source = naive_source(problem).replace(right, wrong)
    status, output = stress(tmp_path, problem, source, "--runs", 40, "--max-size", 100, "--save", "small.in")
    data = (tmp_path / "small.in").read_bytes()
    assert status == 1 and data.decode() in output and len(data.split()) <= 40
    assert re.search(r"Answer \d+, to (case \d, )?query \d+ \(.+\): expected \d+, but", output)
    load(problem).check(Reader(data))
    assert (
        run("python", tmp_path / "my program.py", data=data)[1] != load(problem).solver.solve(data).decode()
    )
    assert ("try again with --simultaneous" in output) == (bug == "a hoist is simultaneous")


def test_the_usual_reading_is_recognised_too(tmp_path):
    status, output = stress(tmp_path, "fallacy", naive_source("fallacy"), "--runs", 40, "--simultaneous")
    assert status == 1 and "try again without --simultaneous" in output


WRAPS_AT_32_BITS = """
import sys
from herring import PersistentDSU
read = map(int, sys.stdin.buffer.read().split()).__next__
n, q, keys = read(), read(), [1]
graph = PersistentDSU(n, values=[read() for _ in range(n)])
for i in range(1, q + 1):
    kind, first, second, key = read(), read(), read(), keys[read()]
    u, other = first * key % 2**32 % n, second * key % 2**32
    keys.append(graph.runs(u, other % i + 1) if kind == 2 else graph.union(u, other % n, i) * 0 + 1)
    if kind == 2:
        print(keys[-1])
"""
WITHOUT_SHRINKING = (
    "from herring.cli import _shrinking, main; _shrinking.SECONDS = 0; raise SystemExit(main())"
)


def test_a_32_bit_product_is_caught(tmp_path):
    arguments = (
        "stress",
        "osama",
        "--runs",
        10,
        "--time-limit",
        120,
        "--",
        sys.executable,
        "-c",
        WRAPS_AT_32_BITS,
    )
    status, output, _ = run("python", "-c", WITHOUT_SHRINKING, *arguments, cwd=tmp_path)
    assert status == 1 and output.startswith("wrong answer") and "--shape big-products" in output


def test_a_quadratic_loop_times_out_and_the_command_given_makes_its_input(tmp_path):
    status, output = stress(tmp_path, "ziftawi", naive_source("ziftawi"), "--runs", 2, "--time-limit", 2)
    assert status == 1 and output.startswith("time-out") and "still running after 2 s" in output
    arguments = re.search(r"herring (gen .*)", output)[1].split()
    assert run("herring", *arguments)[1] == (tmp_path / "ziftawi-failure.in").read_text()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("raise KeyError('lost')", "exited with status 1.*KeyError: 'lost'"),
        ("while True: print('x' * 99999)", "printed more than 32 MB"),
        ("", "but the output ends"),
        (naive_source("ziftawi") + "print('done\\x1b')", r"the output goes on with done\\x1b"),
    ],
    ids=["crash", "flood", "silence", "extra output"],
)
def test_other_failures_are_named(source, message, tmp_path):
    status, output = stress(tmp_path, "ziftawi", source, "--runs", 5)
    assert status == 1 and re.search(message, output, re.DOTALL)


LEAVES_A_CHILD = """
import os, subprocess, sys, time
beat = "import time\\nfor _ in range(6000): print(file=open('beats', 'a'), flush=True); time.sleep(0.01)"
subprocess.Popen([sys.executable, "-S", "-c", beat])
while not os.path.exists("beats"):
    time.sleep(0.01)
"""


def assert_the_child_is_gone(folder):
    time.sleep(0.2)
    size = (folder / "beats").stat().st_size
    time.sleep(0.3)
    assert (folder / "beats").stat().st_size == size


def test_children_that_are_left_behind_are_ended(tmp_path):
    assert stress(tmp_path, "ziftawi", LEAVES_A_CHILD + naive_source("ziftawi"), "--runs", 1)[0] == 0
    assert_the_child_is_gone(tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ending_stress_ends_the_program(tmp_path):
    program = [sys.executable, "-c", LEAVES_A_CHILD + "time.sleep(60)"]
    command = [script("herring"), "stress", "osama", "--time-limit", "60", "--", *program]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        while not (tmp_path / "beats").exists() and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        assert process.stderr.read() == b""
    assert_the_child_is_gone(tmp_path)
