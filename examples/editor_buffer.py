"""A text buffer with a selection, bookmarks, lines and columns, undo and redo, on a treap of lines.

An item for each line takes about a tenth of the memory of an item for each character.
"""

from herring import WeightedTreap

# Putting this text in place of the characters start..stop undoes an edit.
Change = tuple[int, int, str]


def lines_of(text: str) -> list[str]:
    """Each keeps its line break. The last has none, and may be empty."""
    *whole, last = text.split("\n")
    return [*(line + "\n" for line in whole), last]


class Buffer:
    def __init__(self, text: str) -> None:
        # A line weighs its length, so a sum of weights is an offset in the text.
        self.lines = WeightedTreap(lines_of(text), weight=len)
        # The selection lies between these two offsets.
        self.anchor = self.caret = 0
        self.undoing: list[Change] = []
        self.redoing: list[Change] = []

    def line_and_column(self, offset: int) -> tuple[int, int]:
        line = min(self.lines.bisect_sum(offset), len(self.lines) - 1)
        return line, offset - self.lines.sum(0, line)

    def select(self, line: int, column: int, length: int = 0) -> None:
        self.anchor = self.lines.sum(0, line) + column
        self.caret = self.anchor + length

    def apply(self, start: int, stop: int, text: str) -> Change:
        """Rewrites only the lines that it touches, and returns the opposite change."""
        (first, column), (last, _) = self.line_and_column(start), self.line_and_column(stop)
        old, end = "".join(self.lines[first : last + 1]), column + stop - start
        new = lines_of(old[:column] + text + old[end:])
        if last < len(self.lines) - 1:  # then nothing follows the last line break
            new.pop()
        # The last line is assigned in place, so that a handle on it stays alive.
        self.lines[last] = new.pop()
        self.lines[first:last] = new
        self.anchor = self.caret = start + len(text)
        return start, self.caret, old[column:end]

    def write(self, text: str) -> None:
        start, stop = sorted((self.anchor, self.caret))
        self.undoing.append(self.apply(start, stop, text))
        self.redoing.clear()

    def undo(self) -> None:
        if self.undoing:
            self.redoing.append(self.apply(*self.undoing.pop()))

    def redo(self) -> None:
        if self.redoing:
            self.undoing.append(self.apply(*self.redoing.pop()))


buffer = Buffer("one fish\ntwo fish")
bookmark = buffer.lines.handle(1)  # it follows the second line


def show(edit: str) -> None:
    caret, marked = buffer.line_and_column(buffer.caret), buffer.lines.position(bookmark)
    print(f"{edit:8}{''.join(buffer.lines)!r:33}caret {caret}, bookmark on line {marked}")


show("start")
buffer.write("red fish\n")
show("type")
buffer.select(2, 0, 3)
buffer.write("blue")
show("replace")
buffer.select(0, 4, 9)
buffer.write("")
show("delete")
buffer.undo()
buffer.undo()
show("undo")
buffer.redo()
show("redo")
