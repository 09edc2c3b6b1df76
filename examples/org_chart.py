"""An org chart from a DataFrame: payroll and expenses by department, and a reorganisation. Needs pandas."""

from io import StringIO

import pandas as pd

from herring import Forest

STAFF = """id,manager,salary
developer 1,engineering,90
engineering,chief,150
accountant,finance,70
chief,,200
support,engineering,80
finance,chief,140
helpdesk 1,support,50
helpdesk 2,support,50
developer 2,engineering,95
"""
EXPENSES = """who,amount
developer 1,120
helpdesk 1,15
accountant,40
developer 1,300
helpdesk 2,
"""


def payroll(staff: Forest[str]) -> dict[str, int]:
    return {department: staff.sum(department) for department in staff.children("chief")}


def main() -> None:
    frame = pd.read_csv(StringIO(STAFF))
    staff = Forest(frame.id, frame.manager, values=frame.salary)
    print(staff.render())
    print("payroll:", payroll(staff))
    print("a dispute between helpdesk 1 and developer 2 goes to", staff.lca("helpdesk 1", "developer 2"))

    # A table of facts: each row's department, and the total for everyone who has any below them.
    expenses = pd.read_csv(StringIO(EXPENSES))
    print("\nexpenses, with their departments:")
    print(expenses.assign(department=staff.ancestor_at_many(expenses.who, 1)))
    print("\nexpenses at or below each person:")
    print(pd.DataFrame(staff.rollup(expenses.who, expenses.amount)))

    staff.add("operations", "chief", before="finance", value=130)
    staff.move("support", "operations")  # with everyone below it
    staff.remove("support")  # its people now report to operations
    print("\nafter the reorganisation:")
    print(pd.DataFrame(staff.table())[["id", "parent", "depth", "subtree_size", "subtree_sum"]])
    print("payroll:", payroll(staff))


if __name__ == "__main__":
    main()
