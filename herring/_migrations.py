"""The payloads of format 1, as format 2 has them. Only times and weights differ."""

import math
import struct
from typing import Any

from herring.components import Components
from herring.dsu import KeyedDSU, PersistentDSU

_FLOAT32 = 2


def migrated(structure: object, payload: Any) -> Any:
    if isinstance(structure, PersistentDSU):
        return _history(payload)
    if isinstance(structure, KeyedDSU):
        keys, history = payload
        return keys, _history(history)
    if isinstance(structure, Components):
        *edges, (sort, words, forms) = payload
        if sort == "float32 numbers":
            sort, forms = "numbers", _FLOAT32.to_bytes(2, "little") * (len(forms) // 2)
        return *edges, (sort, words, forms)
    return payload


def _history(payload: Any) -> Any:
    """The clock has joined the times, whose forms take two bytes each."""
    parents, children, words, forms, clock, values = payload
    if clock != -math.inf:
        is_integer = isinstance(clock, int)
        words += clock.to_bytes(8, "little", signed=True) if is_integer else struct.pack("<d", clock + 0.0)
        forms += bytes([is_integer])
    wide_forms = bytearray(2 * len(forms))
    wide_forms[::2] = forms
    return parents, children, ("numbers" if words else "unsettled", words, bytes(wide_forms)), values
