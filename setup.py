"""Compiles every .pyx under herring/. docs/contributing.md lists the build switches."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PORTABLE = os.environ.get("HERRING_PORTABLE") == "1"
SANITIZE = os.environ.get("HERRING_SANITIZE") == "1"
SYMBOLS = os.environ.get("HERRING_SYMBOLS") == "1"

DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,
    "auto_pickle": False,
    "autotestdict": False,
    "cdivision": True,
    "freethreading_compatible": True,
}
# With it, Cython 3.3 releases stack garbage if memory runs out while it passes keywords to a constructor.
MACROS = [("CYTHON_VECTORCALL_TPNEW", "0")]


def unix_flags() -> tuple[list[str], list[str]]:
    """The compiler's and the linker's flags for GCC and Clang."""
    if SANITIZE:
        # Cython's own argument handling adds 0 to a null pointer, which Clang counts as an overflow.
        sanitizers = [
            "-fsanitize=address,undefined",
            "-fno-sanitize=pointer-overflow",
            "-fno-sanitize-recover=all",
        ]
        return ["-O2", "-g1", "-fno-omit-frame-pointer", "-fno-wrapv", *sanitizers], sanitizers
    if SYMBOLS:
        return ["-O3", "-g"], []
    return ["-O3", "-g0"], ["-Wl,-x" if sys.platform == "darwin" else "-s"]


class BuildExtensions(build_ext):
    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or os.cpu_count()
        # Object files do not record the switches that they were built with.
        self.force = self.force or PORTABLE or SANITIZE or SYMBOLS

    def build_extensions(self) -> None:
        if self.compiler.compiler_type == "msvc":
            self.parallel = None  # the compiler object sets itself up on first use, without a lock
        else:
            for module in self.extensions:
                module.extra_compile_args, module.extra_link_args = unix_flags()
        super().build_extensions()


def extension(source: Path) -> Extension:
    return Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        include_dirs=["herring/_core/base"],
        depends=sorted(header.as_posix() for header in Path("herring/_core/base").glob("*.h")),
        define_macros=[*MACROS, ("HERRING_PORTABLE", "1")] if PORTABLE else [*MACROS],
    )


setup(
    cmdclass={"build_ext": BuildExtensions},
    ext_modules=cythonize(
        [extension(source) for source in sorted(Path("herring").rglob("*.pyx"))],
        build_dir="build/cython",
        compiler_directives=DIRECTIVES,
    ),
)
