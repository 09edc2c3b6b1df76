"""A text buffer with a selection, bookmarks, lines and columns, undo and redo, all on one treap."""

from herring import WeightedTreap

# Putting this text in place of start..stop undoes an edit.
Change = tuple[int, int, WeightedTreap[str]]


def weighed(text: str) -> WeightedTreap[str]:
    """Line breaks weigh 1, so a sum of weights is a line number."""
    return WeightedTreap(text, weight=lambda letter: letter == "\n")


class Buffer:
    def __init__(self, text: str) -> None:
        self.text = weighed(text)
        # The selection lies between these two.
        self.anchor, self.caret = self.text.cursor(0), self.text.cursor(0)
        self.undoing: list[Change] = []
        self.redoing: list[Change] = []

    def line_start(self, line: int) -> int:
        return self.text.bisect_sum(line - 1) + 1 if line else 0

    def line_and_column(self, index: int) -> tuple[int, int]:
        line = int(self.text.sum(0, index))
        return line, index - self.line_start(line)

    def select(self, line: int, column: int, length: int = 0) -> None:
        self.anchor.index = self.line_start(line) + column
        self.caret.index = self.anchor.index + length

    def apply(self, start: int, stop: int, piece: WeightedTreap[str]) -> Change:
        """Takes O(log n) however long the texts are, and returns the opposite change."""
        removed, end = self.text.cut(start, stop), start + len(piece)
        self.text.splice(start, piece)
        self.anchor.index = self.caret.index = end
        return start, end, removed

    def write(self, text: str) -> None:
        start, stop = sorted((self.anchor.index, self.caret.index))
        self.undoing.append(self.apply(start, stop, weighed(text)))
        self.redoing.clear()

    def undo(self) -> None:
        if self.undoing:
            self.redoing.append(self.apply(*self.undoing.pop()))

    def redo(self) -> None:
        if self.redoing:
            self.undoing.append(self.apply(*self.redoing.pop()))


buffer = Buffer("one fish\ntwo fish")
bookmark = buffer.text.cursor(13)  # before the second "fish"


def show(edit: str) -> None:
    caret, marked = buffer.line_and_column(buffer.caret.index), buffer.line_and_column(bookmark.index)
    print(f"{edit:8}{''.join(buffer.text)!r:33}caret {caret}, bookmark {marked}")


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
