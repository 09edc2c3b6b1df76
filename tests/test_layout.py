"""Imports point one way, and a family's insides are its own. Each rule is also shown a breach."""

import ast
import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "herring"

# Each may use those below it.
LEVELS = ["base", "columns", "keys", "families", "wrappers", "problems", "cli"]
FAMILIES = {
    "parents": [],
    "unions": [],
    "sequence": [],
    "components": ["unions"],
    "forest": ["sequence", "parents"],
}
COMMENTS = re.compile(r'""".*?"""|#[^\n]*', re.DOTALL)
IMPORT = re.compile(
    r"^[ \t]*(?:from (\S+) (c?import) (\([^)]*\)|[^\n]*)|(c?import) ([^\n]*))",
    re.MULTILINE,
)


@pytest.fixture(scope="module")
def sources():
    """The code of each file, without comments and docstrings, by its path in the package."""
    if not PACKAGE.is_dir():
        pytest.skip("needs the source")
    files = [path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".pyx", ".pxd")]
    return {p.relative_to(PACKAGE).as_posix(): COMMENTS.sub("", p.read_text(encoding="utf-8")) for p in files}


def part_of(path):
    folders = path.split("/")
    if folders[0] == "_core":
        return folders[1] if len(folders) > 1 and not folders[1].startswith("__init__") else "base"
    return folders[0] if folders[0] in LEVELS else "cli" if folders[0] == "__main__.py" else "wrappers"


def imports(path, code):
    """Whether each is a cimport, and what it names, as a path that may end in a module's attribute."""
    for module, verb, names, bare_verb, modules in IMPORT.findall(code):
        if module.startswith("."):
            package = ["herring", *path.split("/")][: len(module.lstrip(".")) - len(module)]
            module = ".".join([*package, module.lstrip(".")]).rstrip(".")
        for name in filter(str.strip, (names or modules).strip("()").split(",")):
            dotted = f"{module}.{name.split()[0]}" if module else name.split()[0]
            if dotted.startswith("herring."):
                yield "cimport" in (verb, bare_verb), dotted.removeprefix("herring.").replace(".", "/")
    for dotted in re.findall(r'\blazy_import\("([\w.]+)"\)', code):
        yield False, f"_core/{dotted.replace('.', '/')}"
    for dotted in re.findall(r'(?:__import__|import_module)\(f?"herring\.([\w.]*\w)', code):
        yield False, dotted.replace(".", "/")


def may_use(user, used):
    if user in FAMILIES and used in FAMILIES:
        return used == user or used in FAMILIES[user]
    user, used = (LEVELS.index("families" if part in FAMILIES else part) for part in (user, used))
    return used <= user


def wrong_way(sources):
    return [
        (path, target)
        for path, code in sources.items()
        for _, target in imports(path, code)
        if not may_use(part_of(path), part_of(target))
    ]


def exports_of(family, sources):
    return ast.literal_eval(
        re.search(r"EXPORTS = (\(.*?\))", sources[f"_core/{family}/__init__.py"], re.S)[1]
    )


def not_exported(sources):
    return [
        (path, target)
        for path, code in sources.items()
        for is_cimport, target in imports(path, code)
        if is_cimport and (family := part_of(target)) in FAMILIES and family != part_of(path)
        if [*target.split("/"), None][2] not in exports_of(family, sources)
    ]


def blocks(code, heading):
    pattern = rf"^( *){heading}[^\n]*:\n((?:\1 +[^\n]*\n|\n)+)"
    return [block for _, block in re.findall(pattern, code, re.MULTILINE)]


def declared(lines):
    """The names that they declare. Of a pointer to a function, only its own."""
    lines = re.sub(r'\([^()]*\)[^\n]*|\[[^\]]*\]|"[^"]*"', "", re.sub(r"\(\*(\w+)\)", r" \1", lines))
    return re.findall(r"(\w+) *(?:,|$)", lines, re.MULTILINE)


def foreign_fields(sources):
    """A name is let through if another part's struct has it too, or any class as an attribute."""
    owners, attributes = {}, set()
    for path, code in sources.items():
        for block in blocks(code, r"(?:cdef|ctypedef) (?:packed )?(?:struct|union) "):
            for name in declared(block):
                owners.setdefault(name, set()).add(part_of(path))
        for block in blocks(code, "(?:cdef )?class "):
            attributes.update(declared("\n".join(re.findall(r"^    cdef [^(\n]*$", block, re.MULTILINE))))
            attributes.update(re.findall(r"self\.(\w+)", block) if path.endswith(".py") else [])
    private = {name: part for name, (part, *more) in owners.items() if part in FAMILIES and not more}
    return [
        (path, name)
        for path, code in sources.items()
        if not path.endswith(".py")  # which cannot reach a struct
        for name in set(re.findall(r"[\w\])]\.(\w+)\b(?!\()", IMPORT.sub("", code))) - attributes
        if private.get(name, part_of(path)) != part_of(path)
    ]


def table_libraries(sources):
    return [
        (path, name)
        for path, code in sources.items()
        if path != "_core/columns/tables.py"
        for name in re.findall(r"\b(?:pandas|polars|pyarrow|narwhals|duckdb)\b", code, re.IGNORECASE)
    ]


def releases_beside_python(sources):
    """Cython lets only a `nogil` function use no Python object, so only such a one may release the GIL."""
    return [
        (path, function.split("(")[0])
        for path, code in sources.items()
        for function in re.split(r"^(?= *(?:def |cdef [^=\n]*\(|cdef class ))", code, flags=re.MULTILINE)
        if re.search(r"\brelease_gil\w*\(", function) and not re.search(r"\bnogil:", function)
    ]


def returns_in_handlers(sources):
    """There, Cython 3.3 releases a null traceback if memory has run out, unless it returns a constant."""
    handler = re.compile(r"^( +)except\b.*\n(?:\1 .*\n)*?\1 +return\b(?! (?:True|False)\n)", re.MULTILINE)
    return [
        path for path, code in sources.items() if not path.endswith(".py") for _ in handler.finditer(code)
    ]


BREACHES = {
    returns_in_handlers: [("_core/base/arrays.pyx", "    except OverflowError:\n        return [], []")],
    wrong_way: [
        ("_core/base/arrays.pxd", "from herring._core.columns.column cimport Column"),
        ("_core/columns/cells.py", "def late():\n    from herring._core.keys import table"),
        ("_core/columns/cells.py", "from ..keys import table"),
        ("_core/keys/batch.pyx", "cimport herring._core.unions.dsu"),
        ("_core/unions/dsu.pyx", "from herring._core cimport (\n    base,\n    components,\n)"),
        ("_core/components/graph.pyx", 'lazy_import("forest.exports")'),
        ("_core/base/arrays.pyx", 'lazy_import("columns.dates")'),
        ("_core/forest/forest.pyx", "from herring import IntTreap"),
        ("dsu.py", "import herring.problems as problems"),
        ("problems/_entry.py", 'import_module(f"herring.cli._{command}")'),
    ],
    not_exported: [
        ("_core/components/graph.pyx", "from herring._core.unions.merges cimport Merges"),
        ("_core/forest/tour.pxd", "from herring._core.sequence cimport tracked, node"),
        ("problems/osama/_loop.pyx", "cimport herring._core.forest.tour"),
    ],
    foreign_fields: [
        ("_core/components/graph.pyx", "steps = history.merges.steps"),
        ("problems/osama/_loop.pyx", "tour[0].is_summarised = True"),
    ],
    table_libraries: [("_core/columns/cells.py", 'sys.modules.get("polars")')],
    releases_beside_python: [
        ("_core/unions/keyed_dsu.pyx", "cdef int join(Array us) except -1:\n    release_gil(us.count)"),
        ("_core/forest/forest.pyx", "def scan(rows):\n    release_gil_to_scan(rows)"),
    ],
}


@pytest.mark.parametrize("rule", BREACHES)
def test_the_source_keeps_the_rule(rule, sources):
    assert rule(sources) == []


@pytest.mark.parametrize(("rule", "path", "line"), [(r, *each) for r in BREACHES for each in BREACHES[r]])
def test_a_breach_is_noticed(rule, path, line, sources):
    assert len(rule({**sources, path: f"{sources[path]}\n{line}\n"})) > len(rule(sources))


def test_every_folder_has_its_place_and_every_export_exists(sources):
    assert set(map(part_of, sources)) == {*LEVELS, *FAMILIES} - {"families"}
    exported = [f"_core/{family}/{name}.pxd" for family in FAMILIES for name in exports_of(family, sources)]
    assert exported and set(exported) <= set(sources)
