"""Runs the installed commands."""

import errno
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

SAMPLES = Path(__file__).with_name("samples")
PROBLEMS = ["fallacy", "osama", "ziftawi"]
NO_SUCH_FILE = os.strerror(errno.ENOENT)
SEARCH_PATH = sysconfig.get_path("scripts") + os.pathsep + os.environ.get("PATH", "")

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
# Wine shows /dev/full, but Windows has none.
needs_dev_full = pytest.mark.skipif(
    sys.platform == "win32" or not os.path.exists("/dev/full"), reason="needs /dev/full"
)
not_under_qemu = pytest.mark.skipif(
    "QEMU_LD_PREFIX" in os.environ,
    reason="qemu drops limits on memory and the stack, ignores advice on pages, and has a thread of its own",
)


def script(name):
    return Path(sysconfig.get_path("scripts"), name + (".exe" if sys.platform == "win32" else ""))


def run(name, *arguments, data=b"", cwd=None, before=None):
    """The status, the output and the errors. `before` is called in the new process, on POSIX."""
    program = sys.executable if name == "python" else script(name)
    command, environment = [program, *map(str, arguments)], {**os.environ, "PATH": SEARCH_PATH}
    done = subprocess.run(
        command, input=data, capture_output=True, cwd=cwd, env=environment, timeout=600, preexec_fn=before
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode().replace("\r\n", "\n")


def limit(name, soft, hard=None):
    """A `before` that does what `ulimit` does."""
    import resource

    kind = getattr(resource, f"RLIMIT_{name}")
    return lambda: resource.setrlimit(kind, (soft, resource.getrlimit(kind)[1] if hard is None else hard))


def sample(problem):
    return (SAMPLES / f"{problem}-1.in").read_bytes(), (SAMPLES / f"{problem}-1.out").read_text()
