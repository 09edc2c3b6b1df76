"""herring stress, on programs with planted bugs."""

import inspect
import re
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from importlib import import_module
from pathlib import Path

import pytest
from commands import PROBLEMS, SAMPLES, limit, posix_only, run, script

from herring.problems._generating import generate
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
    status, output = stress(tmp_path, problem, source, "--runs", 12, "--max-size", 60)
    assert status == 0 and output.startswith("all 12 runs passed\nSlowest run: ")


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


def test_a_32_bit_product_is_caught_and_its_query_is_decoded(tmp_path):
    options = "--shape", "big-products", "--runs", 2, "--time-limit", 120
    arguments = "stress", "osama", *options, "--", sys.executable, "-c", WRAPS_AT_32_BITS
    status, output, _ = run("python", "-c", WITHOUT_SHRINKING, *arguments, cwd=tmp_path)
    assert status == 1 and output.startswith("wrong answer") and "--shape big-products" in output
    assert "Nothing could be cut from its 900002 integers" in output and "shrinks" not in output

    number, u, t = map(int, re.search(r"query (\d+) \(.* of (\d+) after query (\d+)\)", output).groups())
    written = (tmp_path / "osama-failure.in").read_text().splitlines()[number + 1]
    _, first, second, x = written.split()
    assert f"That query is on line {number + 2}: {written}\n    k = 49999, from x = {x}\n" in output
    assert f"u = {first} * 49999 mod 100000 + 1 = {u}" in output
    assert f"t = {second} * 49999 mod {number} + 1 = {t}" in output and "is past 2^32" in output


KEEPS_ITS_INPUTS = "sys.stdin.seek(0); open('seen', 'ab').write(sys.stdin.buffer.read() + b';')"


@pytest.mark.parametrize("problem", PROBLEMS)
def test_every_shape_reaches_full_size_within_the_first_half(problem, tmp_path):
    shapes, source = load(problem).shapes, naive_source(problem) + KEEPS_ITS_INPUTS
    runs = 2 * len(shapes) + 6
    assert stress(tmp_path, problem, source, "--runs", runs, "--max-size", 50)[0] == 0
    *seen, _ = (tmp_path / "seen").read_bytes().split(b";")
    assert len(seen) == runs
    for shape in shapes:
        assert any(
            data == generate(problem, shape, 50, seed) for seed, data in enumerate(seen[: runs // 2], 1)
        )


def test_one_shape_can_be_chosen(tmp_path):
    status, output = stress(tmp_path, "ziftawi", "raise SystemExit(3)", "--shape", "comb")
    assert status == 1 and "--shape comb" in output and "Slowest run: " in output
    assert "Nothing could be cut from these " in output and "stack" not in output


def test_a_given_input_is_tested_and_shrunk(tmp_path):
    typed, source = "\ufeff1\r\n5\xa03  -1 1 2 3 4\r\n3 4 5  1 3 4  3 2 4".encode(), naive_source("fallacy")
    (tmp_path / "typed.in").write_bytes(typed)
    status, output = stress(tmp_path, "fallacy", source, "--input", "typed.in")
    assert status == 0 and re.match(r"typed.in passed\nSlowest run: [\d.]+ s, on typed.in\.", output)

    status, output = stress(tmp_path, "fallacy", source, "--input", "typed.in", "--simultaneous")
    assert status == 1 and output.startswith("wrong answer on typed.in\n\nIt shrinks to these 13 integers")
    assert (tmp_path / "fallacy-failure.in").read_text() == "1\n4 2\n-1 1 2 3\n1 3 4\n3 2 4\n"
    assert (tmp_path / "typed.in").read_bytes() == typed


def test_a_given_input_must_be_within_the_statements_bounds():
    call = "stress", "ziftawi", "--input", "-", "--", "x"
    message = "herring stress: <stdin>:1: query 1: y is 0, but must be between 1 and 100000\n"
    assert run("herring", *call, data=b"1 1 1 1 0") == (2, "", message)


def test_a_large_crash_is_cut_down_to_the_query_that_causes_it(tmp_path):
    (tmp_path / "asks.in").write_text("7 400" + " 3 1" * 300 + " 1 1 5" + " 3 1" * 99)
    source = "import sys; sys.exit('1 1 5\\n' in sys.stdin.readlines()[301:])"
    status, output = stress(tmp_path, "ziftawi", source, "--input", "asks.in")
    assert status == 1 and "It shrinks to 605 integers" in output
    assert "without the last query, query 301 (add a child with the value 5 under node 1)" in output
    assert "That query is on line 302: 1 1 5\n" in output


def test_the_manuals_example(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "commands.md").read_text("utf-8")
    line, expected = re.search(r"\$ herring (stress .*?)\n(.*?)```", page, re.DOTALL).groups()
    status, output, _ = run("herring", *line.split(), cwd=tmp_path)
    got, expected = (text.partition("Slowest run: ")[0].splitlines() for text in (output, expected))
    # How far an input shrinks depends on the machine's speed.
    assert (status, got[:2], got[-2:]) == (1, expected[:2], expected[-2:])


ZIFTAWI_SAMPLE = "--input", SAMPLES / "ziftawi-1.in"


def test_a_slow_program_passes_but_is_told_so(tmp_path):
    source = naive_source("ziftawi") + "import time; time.sleep(1.05)"
    status, output = stress(tmp_path, "ziftawi", source, "--shape", "path", "--runs", 1, "--max-size", 30)
    slowest = r"Slowest run: ([\d.]+) s, on the shape path at size 30 \(seed 1\)\. "
    assert status == 0 and float(re.search(slowest + "That is over .* limit of 1 s", output)[1]) > 1


@posix_only
def test_a_large_program_passes_but_is_told_so(tmp_path):
    source = naive_source("ziftawi") + "b'x' * (270 << 20 * (sys.stdin.tell() > 1000))"
    status, output = stress(tmp_path, "ziftawi", source, "--shape", "path", "--runs", 4, "--max-size", 300)
    peak = r"Peak memory: (\d+) MB, on the shape path at size 300 \(seed 2\)\. "
    assert status == 0 and 270 <= int(re.search(peak + "That is over .* of 256 MB.\n$", output)[1]) < 330


@posix_only
def test_the_peak_memory_is_not_that_of_stress_itself(tmp_path):
    large = "from herring.cli import main; ballast = b'x' * (150 << 20); raise SystemExit(main())"
    output = run("python", "-c", large, "stress", "ziftawi", *ZIFTAWI_SAMPLE, "--", "true", cwd=tmp_path)[1]
    assert int(re.search(r"Peak memory: (?:under )?(\d+) MB", output)[1]) < 100


RECURSES = r"""
#include <stdio.h>
int walk(int depth) {
    volatile char frame[400];
    frame[0] = 0;
    return depth ? walk(depth - 1) + frame[0] : 0;
}
int main(void) {
    int x, q;
    if (scanf("%d %d", &x, &q) != 2 || walk(q)) return 1;
    while (q--) printf("%d\n", x);
    return 0;
}
"""


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and a C compiler")
def test_a_deep_recursion_gets_a_judges_stack_or_else_a_hint(tmp_path):
    import resource

    subprocess.run(["cc", "-x", "c", "-o", tmp_path / "deep", "-"], input=RECURSES.encode(), check=True)
    (tmp_path / "deep.in").write_text("7 100000" + " 3 1" * 100_000)
    call = "stress", "ziftawi", "--input", "deep.in", "--time-limit", 120, "--", "./deep"
    small_stack = limit("STACK", 2**22, 2**22)
    status, output, _ = run("python", "-c", WITHOUT_SHRINKING, *call, cwd=tmp_path, before=small_stack)
    assert status == 1 and output.startswith("crash") and "run out of stack" in output
    if resource.getrlimit(resource.RLIMIT_STACK)[1] == resource.RLIM_INFINITY:
        assert run("herring", *call, cwd=tmp_path, before=limit("STACK", 2**23))[0] == 0


@posix_only
@pytest.mark.parametrize(
    ("name", "mode", "advice"),
    [
        ("o1", 0o755, "; try ./o1 fast\n"),
        ("o 1", 0o755, "; try './o 1' fast\n"),
        ("sol.py", 0o644, "; try python sol.py fast\n"),
        ("./sol.py", 0o644, "; try python ./sol.py fast\n"),
        ("sol.cpp", 0o644, "compile it or put its interpreter first\n"),
    ],
)
def test_a_file_in_this_folder_gets_advice(name, mode, advice, tmp_path):
    (tmp_path / name).touch(mode)
    status, output, errors = run("herring", "stress", "osama", "--", name, "fast", cwd=tmp_path)
    assert (status, output, errors.count("\n")) == (2, "", 1) and errors.endswith(advice)


@posix_only
@pytest.mark.parametrize("most", [0, 1000, 5000], ids=["nothing fits", "no input fits", "no output fits"])
def test_a_limit_on_file_sizes_is_not_the_programs_fault(most, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # or the limit could leave a cached module cut short
    (tmp_path / "asks.in").write_text("100000 1000" + " 3 1" * 1000)
    call = "stress", "ziftawi", "--input", "asks.in", "--", "herring-ziftawi"
    status, output, errors = run("herring", *call, cwd=tmp_path, before=limit("FSIZE", most))
    assert (status, output, errors.count("\n")) == (2, "", 1) and "temporary files" in errors


@posix_only
def test_a_closed_pipe_is_quiet_under_the_spawn_start_method(tmp_path):
    spawning = "import multiprocessing as m, herring.cli; m.set_start_method('spawn'); herring.cli.main()"
    command = [
        sys.executable,
        "-c",
        spawning,
        "stress",
        "osama",
        "--runs",
        "1",
        "--",
        script("herring-osama"),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=tmp_path) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == -signal.SIGPIPE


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
    sizes = [(folder / "beats").stat().st_size]
    while len(sizes) < 2 or sizes[-1] != sizes[-2]:
        assert len(sizes) < 30
        time.sleep(0.3)
        sizes.append((folder / "beats").stat().st_size)


def test_children_that_are_left_behind_are_ended(tmp_path):
    assert stress(tmp_path, "ziftawi", LEAVES_A_CHILD + naive_source("ziftawi"), "--runs", 1)[0] == 0
    assert_the_child_is_gone(tmp_path)


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGQUIT", "SIGUSR1", "SIGKILL"])
def test_ending_stress_ends_the_program(name, tmp_path):
    program = [sys.executable, "-c", LEAVES_A_CHILD + "time.sleep(60)"]
    command = [script("herring"), "stress", "osama", "--time-limit", "60", "--", *program]
    # A background job, as a test run may be, starts with SIGQUIT ignored.
    heed = partial(signal.signal, signal.SIGQUIT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, preexec_fn=heed) as process:
        while not (tmp_path / "beats").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(getattr(signal, name))
        assert process.stderr.read() == b""
    assert_the_child_is_gone(tmp_path)
