"""Text for Graphviz."""

_ESCAPES = {
    **{code: f"\\\\x{code:02x}" for code in (*range(32), 127)},
    **{code: f"\\\\u{code:04x}" for code in range(0xD800, 0xE000)},
    ord("\\"): "\\\\",
    ord('"'): '\\"',
    ord("\n"): "\\n",
    ord("&"): "&amp;",  # Graphviz reads entities in plain labels too
}


def quoted(label: object) -> str:
    """A DOT string that shows `str(label)` as it is."""
    return '"' + str(label).translate(_ESCAPES) + '"'
