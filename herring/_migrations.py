"""The payloads of format 1, as format 2 has them. Only times and weights differ."""

import math
import struct
from typing import Any

_FLOAT32 = 2


def components_payload(payload: Any) -> Any:
    *edges, (time_type, words, forms) = payload
    if time_type == "float32 numbers":
        time_type, forms = "numbers", _FLOAT32.to_bytes(2, "little") * (len(forms) // 2)
    return *edges, (time_type, words, forms)


def history_payload(payload: Any) -> Any:
    """The clock has joined the times, whose forms take two bytes each."""
    parents, children, words, forms, clock, values = payload
    if clock != -math.inf:
        is_integer = isinstance(clock, int)
        words += clock.to_bytes(8, "little", signed=True) if is_integer else struct.pack("<d", clock + 0.0)
        forms += bytes([is_integer])
    wide_forms = bytearray(2 * len(forms))
    wide_forms[::2] = forms
    return parents, children, ("numbers" if words else "unsettled", words, bytes(wide_forms)), values
