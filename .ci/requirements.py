"""Prints the named groups of pyproject.toml's requirements, one requirement a line."""

import re
import sys
import tomllib
from pathlib import Path


def at_floor(requirement: str) -> str:
    """`tqdm>=4.60` becomes `tqdm==4.60`, which is 4.60.0."""
    pinned, count = re.subn(r"^([^;]*?)>=", r"\1==", requirement)
    if not count:
        sys.exit(f"pyproject.toml: {requirement} needs a floor, given with >=")
    return pinned


def group(settings: dict, name: str) -> list[str]:
    project = settings["project"]
    if name == "floors":
        return [at_floor(requirement) for requirement in project["dependencies"]]
    if name == "table-floors":
        tests = project["optional-dependencies"]["test"]
        return [at_floor(each) for each in tests if each.startswith(("pandas", "polars", "pyarrow"))]
    return {
        "build": settings["build-system"]["requires"],
        "dependencies": project["dependencies"],
        "test-requires": settings["tool"]["cibuildwheel"]["test-requires"],
        **project["optional-dependencies"],
    }[name]


if __name__ == "__main__":
    settings = tomllib.loads(Path(__file__).parent.with_name("pyproject.toml").read_text("utf-8"))
    for name in sys.argv[1:]:
        print(*group(settings, name), sep="\n")
