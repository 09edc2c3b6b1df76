"""The three solver commands, as processes."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from commands import NO_SUCH_FILE, PROBLEMS, SAMPLES, posix_only, run, sample, script

import herring
from herring.problems._generating import generate


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.in")), ids=lambda path: path.stem)
def test_the_samples_by_every_way_of_calling(path):
    problem, expected = path.stem.split("-")[0], (0, path.with_suffix(".out").read_text(), "")
    assert run(f"herring-{problem}", path) == expected
    assert run(f"herring-{problem}", data=path.read_bytes()) == expected
    assert run("python", "-m", f"herring.problems.{problem}", path) == expected
    assert run("herring", "solve", problem, path) == expected


@pytest.mark.parametrize("problem", PROBLEMS)
def test_help_and_version(problem):
    status, output, _ = run(f"herring-{problem}", "--help")
    assert status == 0 and "Input:" in output
    assert run(f"herring-{problem}", "--version") == (0, f"herring-{problem} {herring.__version__}\n", "")


@pytest.mark.parametrize("problem", PROBLEMS)
def test_main_returns_to_its_caller(problem):
    data, answers = sample(problem)
    program = f"from herring.problems.{problem}.__main__ import main; print('status', main(), end='')"
    assert run("python", "-c", program, data=data) == (0, f"{answers}status 0", "")


@pytest.mark.parametrize("command", ["show", "check"])
@pytest.mark.parametrize("problem", PROBLEMS)
def test_the_other_commands_that_read_an_input(command, problem):
    """Here, because this folder also runs under the sanitizers."""
    data = sample(problem)[0]
    assert run("herring", command, problem, data=data)[::2] == (0, "")
    assert "left over" in run("herring", command, problem, data=data + b" 1")[2]


def test_the_simultaneous_flag():
    data = b"1  4 2  -1 1 2 3  1 3 4  3 2 4"
    assert run("herring-fallacy", "--simultaneous", data=data) == (0, "2\n", "")
    assert run("herring", "solve", "--simultaneous", "fallacy", data=data) == (0, "2\n", "")


def test_a_broken_file_gets_one_line_and_no_output(tmp_path):
    (tmp_path / "case.in").write_bytes(sample("fallacy")[0].replace(b"2 7 10", b"2 7 12"))
    message = "herring-fallacy: case.in:5: query 2: r is 12, but must be between 7 and 11\n"
    assert run("herring-fallacy", "case.in", cwd=tmp_path) == (2, "", message)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.in"], f"missing.in: {NO_SUCH_FILE}"),
        (["--simultaneous"], "unknown option --simultaneous; see herring-osama --help"),
        (["a", "b"], "expected one input file, but got 2; see herring-osama --help"),
        ([], "<stdin>:1: the input is empty"),
    ],
)
def test_a_bad_call(arguments, message):
    assert run("herring-osama", *arguments) == (2, "", f"herring-osama: {message}\n")


def start(name, **options):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([script(name)], **pipes, **options)


def test_a_closed_pipe_ends_the_command_quietly():
    with start("herring-ziftawi") as process:
        process.stdout.close()
        process.stdin.write(sample("ziftawi")[0])
        process.stdin.close()
        assert process.stderr.read() == b""


@posix_only
def test_ctrl_c_ends_the_command_quietly():
    # A background job, as a test run may be, starts with Ctrl-C ignored.
    with start("herring-ziftawi", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        process.stdin.write(generate("ziftawi", "random", 50_000))  # more than a pipe holds, so it is reading
        process.send_signal(signal.SIGINT)
        assert process.communicate() == (b"", b"")
    assert process.returncode == -signal.SIGINT


@pytest.mark.parametrize(
    "statement", ["from herring import *", *(f"import herring.problems.{name}.__main__" for name in PROBLEMS)]
)
def test_start_up_imports_nothing_but_herring(statement):
    """But for what is built in, and the two modules that an ordinary start has loaded already."""
    program = f"import codecs, os, sys; old = set(sys.modules); {statement}; print(*set(sys.modules) - old)"
    # Without `site`, whose imports depend on the Python and on what is installed.
    _, output, _ = run("python", "-S", "-c", program, cwd=Path(herring.__file__).parent.parent)
    others = [name for name in output.split() if not name.lstrip("_").startswith(("herring", "cython"))]
    assert "herring" in output.split()
    assert set(others) <= set(sys.builtin_module_names)


def test_a_checkout_that_was_never_built_says_what_to_run(tmp_path):
    compiled = shutil.ignore_patterns("*.so", "*.pyd")
    shutil.copytree(Path(herring.__file__).parent, tmp_path / "herring", False, compiled, shutil.copyfile)
    status, _, errors = run("python", "-S", "-c", "import herring", cwd=tmp_path)
    assert status == 1 and "python -m pip install -e ." in errors
