"""The payloads of earlier formats, as today's has them.

Format 2 changed times and weights. Format 3 added the keys' fields, and a graph's groups and whether it is
constrained.
"""

import math
import struct
from typing import Any

_FLOAT32 = 2


def components_payload(payload: Any, version: int) -> Any:
    *edges, (time_type, words, forms) = payload
    if version == 1 and time_type == "float32 numbers":
        time_type, forms = "numbers", _FLOAT32.to_bytes(2, "little") * (len(forms) // 2)
    return *edges, (time_type, words, forms), (), False, b""


def forest_payload(payload: Any, _version: int) -> Any:
    return *payload, ()


def keyed_payload(payload: Any, version: int) -> Any:
    keys, history = payload
    return keys, history_payload(history, version), ()


def history_payload(payload: Any, version: int) -> Any:
    """In format 2 the clock joined the times, whose forms take two bytes each."""
    if version > 1:
        return payload
    parents, children, words, forms, clock, values = payload
    if clock != -math.inf:
        is_integer = isinstance(clock, int)
        words += clock.to_bytes(8, "little", signed=True) if is_integer else struct.pack("<d", clock + 0.0)
        forms += bytes([is_integer])
    wide_forms = bytearray(2 * len(forms))
    wide_forms[::2] = forms
    return parents, children, ("numbers" if words else "unsettled", words, bytes(wide_forms)), values
