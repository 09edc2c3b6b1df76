"""Pickling and copying, the same for every structure."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

# Raise this when a payload changes, and teach `_migrations` the change: tests/pickles holds samples.
FORMAT_VERSION = 3


class Stored:
    """Pickles as (format version, the core's payload, the attributes that a subclass added)."""

    __slots__ = ()

    # Each structure supplies these three.
    def _plain_copy(self) -> "Self":
        """The compiled class's own `copy`, since a subclass's may call `copy.copy`."""
        raise NotImplementedError

    def _payload(self) -> "Any":
        raise NotImplementedError

    def _restore(self, payload: "Any", /) -> None:
        raise NotImplementedError

    # The function in `_migrations` that brings an earlier format's payload up to date, if it has changed.
    _migration: "str | None" = None

    def __reduce__(self) -> "tuple[Any, ...]":
        import copyreg

        # The object exists before its state is read, so a structure may contain itself.
        if hasattr(type(self), "__getnewargs_ex__"):
            making = copyreg.__newobj_ex__, (type(self), *self.__getnewargs_ex__())  # type: ignore[attr-defined]
        else:
            arguments = self.__getnewargs__() if hasattr(type(self), "__getnewargs__") else ()  # type: ignore[attr-defined]
            making = copyreg.__newobj__, (type(self), *arguments)  # type: ignore[attr-defined]
        return *making, self.__getstate__()

    def __getstate__(self) -> "tuple[int, Any, Any]":
        return FORMAT_VERSION, self._payload(), object.__getstate__(self)

    def __setstate__(self, state: "tuple[int, Any, Any]") -> None:
        name = type(self).__name__
        if type(state) is not tuple or not state or type(state[0]) is not int:
            raise ValueError(f"this pickle of {name} is damaged: it has no format version")
        if state[0] > FORMAT_VERSION:
            raise ValueError(
                f"this pickle of {name} has format version {state[0]}, but this herring reads "
                f"up to {FORMAT_VERSION}; upgrade herring"
            )
        try:
            version, payload, attributes = state
            if version < 1:
                raise ValueError(f"there is no format version {version}")
            if version < FORMAT_VERSION and self._migration:
                from herring import _migrations

                payload = getattr(_migrations, self._migration)(payload, version)
            _set_attributes(self, attributes)
            self._restore(payload)
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            raise ValueError(f"this pickle of {name} is damaged: {error}") from error

    def __copy__(self) -> "Self":
        twin = self._plain_copy()
        _set_attributes(twin, object.__getstate__(self))
        return twin


def _set_attributes(target: object, attributes: "Any") -> None:
    """Undoes `object.__getstate__`."""
    in_dict, in_slots = attributes if isinstance(attributes, tuple) else (attributes, None)
    if in_dict:
        vars(target).update(in_dict)
    for name, value in (in_slots or {}).items():
        setattr(target, name, value)
