"""An org chart in polars: a report on expenses, written to Parquet, and a reorganisation. Needs polars."""

from io import StringIO
from pathlib import Path

import polars as pl

from herring import Forest

STAFF = """id,manager,salary,office
chief,,200,Oslo
developer 1,engineering,90,
engineering,chief,150,Riga
accountant,finance,70,
support,engineering,80,
finance,chief,140,
helpdesk 1,support,50,Porto
helpdesk 2,support,50,
developer 2,engineering,95,
"""
EXPENSES = """who,amount
developer 1,120
helpdesk 1,15
accountant,40
someone who has left,75
developer 1,300
helpdesk 2,
"""


def report(staff: Forest[str], people: pl.DataFrame, expenses: pl.DataFrame) -> pl.DataFrame:
    """`people` is the whole staff, since an office may come from any manager: filter the result instead.

    A fill of each column's own type keeps polars from taking it for Python objects.
    """
    spent = staff.rollup(expenses["who"], expenses["amount"], keys=people["id"], missing_ok=True)
    office = staff.inherit(people["id"], people["office"], keys=people["id"], fill="")
    levels = staff.levels(people["id"], max_depth=2, fill="")
    return people.with_columns(spent=spent["value"], office=office["value"], **levels)


def payroll(staff: Forest[str]) -> dict[str, int]:
    return {department: staff.sum(department) for department in staff.children("chief")}


def main(path: Path = Path("report.parquet")) -> None:
    people, expenses = pl.read_csv(StringIO(STAFF)), pl.read_csv(StringIO(EXPENSES))
    staff = Forest(people["id"], people["manager"], values=people["salary"])
    print(staff.render())
    print("payroll:", payroll(staff))
    print("a dispute between helpdesk 1 and developer 2 goes to", staff.lca("helpdesk 1", "developer 2"))

    report(staff, people, expenses).write_parquet(path)
    print(f"\n{path} has each person's office, their levels, and what they and those below them spent:")
    print(pl.read_parquet(path).drop("manager", "salary"))

    staff.add("operations", "chief", before="finance", value=130)
    staff.move("support", "operations")  # with everyone below it
    staff.remove("support")  # its people now report to operations
    print("\nafter the reorganisation:")
    print(pl.DataFrame(staff.table()).select("id", "parent", "depth", "subtree_size", "subtree_sum"))
    print("payroll:", payroll(staff))


if __name__ == "__main__":
    main()
