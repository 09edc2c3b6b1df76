"""An org chart from a DataFrame: payroll by department, before and after a reorganisation. Needs pandas."""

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


def payroll(staff: Forest[str]) -> dict[str, float]:
    return {department: staff.sum(department) for department in staff.children("chief")}


def main() -> None:
    frame = pd.read_csv(StringIO(STAFF))
    staff = Forest(frame.id, frame.manager, values=frame.salary)
    print(staff.render(), payroll(staff), sep="\n")
    print("a dispute between helpdesk 1 and developer 2 goes to", staff.lca("helpdesk 1", "developer 2"))

    staff.add("operations", "chief", before="finance", value=130)
    staff.move("support", "operations")  # with everyone below it
    staff.remove("support")  # its people now report to operations
    print(pd.DataFrame(staff.table())[["id", "parent", "depth", "subtree_size", "subtree_sum"]])
    print(payroll(staff))


if __name__ == "__main__":
    main()
