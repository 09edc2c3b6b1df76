"""Trees with LCA under edits, connectivity at any time or threshold, and lists with O(log n) edits."""

from herring import _core  # noqa: F401 (says what to run if the checkout was never built)

__version__ = "0.1.0"
__all__ = [
    "Components",
    "Cursor",
    "FloatTreap",
    "Forest",
    "Handle",
    "ImplicitTreap",
    "IntTreap",
    "KeyedDSU",
    "PersistentDSU",
    "SortedTreap",
    "SqrtParentArray",
    "WeightedTreap",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from herring.components import Components
    from herring.dsu import KeyedDSU, PersistentDSU
    from herring.forest import Forest
    from herring.parent_array import SqrtParentArray
    from herring.treap import Cursor, FloatTreap, Handle, ImplicitTreap, IntTreap, SortedTreap, WeightedTreap
else:
    # Names load on first use, so that a solver command imports only what it runs.
    _HOMES = {
        "Components": "components",
        "Cursor": "treap",
        "FloatTreap": "treap",
        "Forest": "forest",
        "Handle": "treap",
        "ImplicitTreap": "treap",
        "IntTreap": "treap",
        "KeyedDSU": "dsu",
        "PersistentDSU": "dsu",
        "SortedTreap": "treap",
        "SqrtParentArray": "parent_array",
        "WeightedTreap": "treap",
    }

    def __getattr__(name: str) -> type:
        if name not in _HOMES:
            raise AttributeError(f"module 'herring' has no attribute {name!r}")
        value = globals()[name] = getattr(__import__(f"herring.{_HOMES[name]}", fromlist=[name]), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
