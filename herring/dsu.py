"""Union-finds that can be read at any past time."""

from herring._core.unions.dsu import DSUCore
from herring._core.unions.keyed_dsu import KeyedCore
from herring._stored import Stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable
    from typing import TypeVar

    _Key = TypeVar("_Key", bound=Hashable)

__all__ = ["KeyedDSU", "PersistentDSU"]


class PersistentDSU(DSUCore, Stored):
    """A union-find over `0..n-1` that remembers every past state. `at=t` sees the unions up to `t`.

    >>> dsu = PersistentDSU(4)
    >>> dsu.union(0, 1, time=10), dsu.union(1, 2, time=20)
    (True, True)
    >>> dsu.connected(0, 2), dsu.connected(0, 2, at=15), dsu.joined_at(0, 2)
    (True, False, 20)
    """

    __slots__ = ("__weakref__",)
    _plain_copy = DSUCore.copy
    _migration = "history_payload"

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)} elements, {self.count()} components, time {self.time}>"


class KeyedDSU(KeyedCore["_Key"], Stored):
    """A `PersistentDSU` over hashable keys. Reading a key that was never added is a `KeyError`.

    >>> dsu = KeyedDSU()
    >>> dsu.union_many(["ann", "bo"], ["anne", "ann"], times=[0.1, 0.7])
    >>> dsu.groups(at=0.5)
    [['ann', 'anne'], ['bo']]
    """

    __slots__ = ("__weakref__",)
    _plain_copy = KeyedCore.copy
    _migration = "keyed_payload"

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)} keys, {self.count()} components, time {self.time}>"
