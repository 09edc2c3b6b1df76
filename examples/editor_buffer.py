"""A text buffer whose cursors stay on their characters through every edit."""

from herring import Handle, ImplicitTreap

text = ImplicitTreap("one fish, two fish")
cursors: dict[str, Handle] = {word: text.handle("".join(text).index(word)) for word in ("one", "two")}


def show(edit: str) -> None:
    places = {name: text.position(cursor) if cursor.alive else None for name, cursor in cursors.items()}
    print(f"{edit:8}{''.join(text)!r:28}{places}")


show("start")
text[4:4] = "red "
show("type")
clipboard = text.cut(0, 14)  # its cursor goes along
text.extend(", ")
text.join(clipboard)
show("move")
del text[text.position(cursors["one"]) - 2 :]
show("delete")
