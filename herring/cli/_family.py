"""Ending a process together with all that it started: a process group, or on Windows a job."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from subprocess import Popen

if sys.platform == "win32":
    import ctypes

    # The process starts suspended, so that it joins the job before it can start others.
    CREATION_FLAGS = 0x4

    @contextmanager
    def family_of(process: Popen[bytes]) -> Iterator[None]:
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        handle = ctypes.c_void_p(int(process._handle))  # type: ignore[attr-defined]
        try:
            if not kernel.AssignProcessToJobObject(job, handle):
                raise ctypes.WinError(ctypes.get_last_error())
            ctypes.WinDLL("ntdll").NtResumeProcess(handle)
            yield
        finally:
            kernel.TerminateJobObject(job, 1)
            kernel.CloseHandle(job)
            process.kill()

else:
    import os
    import signal

    CREATION_FLAGS = 0

    @contextmanager
    def family_of(process: Popen[bytes]) -> Iterator[None]:
        try:
            yield
        finally:
            with suppress(ProcessLookupError, PermissionError):  # macOS gives the latter for an empty group
                os.killpg(process.pid, signal.SIGKILL)
