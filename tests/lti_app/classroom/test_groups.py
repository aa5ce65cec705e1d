from io import BytesIO

import pytest

from lti_app.core.errors import Refusal
from lti_app.course.groups import groups_of, read_groups
from lti_app.tables.courses import User
from tests.people import sign_in

CLASS = [
    User(id=1, name="Student Één"),
    User(id=2, name="Student Two"),
    User(id=3, name="Same Name"),
    User(id=4, name="Same Name"),
    User(id=5, name=""),
]


@pytest.mark.parametrize(
    "table",
    [
        "Name,Group\nStudent Één,A\nStudent Two,B\n".encode(),
        "Groups for week 3\r\n\r\nname;group_name\r\n“Één, Student”;A\r\ntwo student;B\r\n".encode(
            "cp1252"
        ),
        "First name\tLast name\tTeam\nStudent\tÉén\tA\nStudent\tTwo\tB\n".encode("utf-16"),
        b"Foreread number,Name,Group\n1.0,,A\n2E+00,Student Two,B\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(table):
    assert read_groups(table, CLASS) == {1: "A", 2: "B"}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (",Same Name,A", "Line 2: 2 students are called “Same Name”"),
        (",Student Nine,A", "Line 2: nobody in this class"),
        (",???,A", "Line 2: nobody in this class"),
        ("1,Student Two,A", "Line 2 has the number of Student Één"),
        ("2,,A\n2,,B", "Line 3 puts Student Two in a second group"),
        (",,A", "Line 2 names no student"),
    ],
)
def test_doubt_about_who_is_meant_refuses_the_table(rows, cause):
    with pytest.raises(Refusal, match=cause):
        read_groups(f"Foreread number,Name,Group\n{rows}\n".encode(), CLASS)


def test_the_class_list_goes_out_and_comes_back(app, db, course, instructor):
    first, second = (sign_in(app, name, "student") for name in ("=Student 1", "Student 2"))
    instructor.post("groups", data={"student": first.user_id, "group": "Team A"})
    table = instructor.get("groups.csv").data
    assert b"'=Student 1" in table

    filled = table.replace(b'"Student 2",""', b'"Student 2","team a"')
    instructor.post("groups.csv", data={"table": (BytesIO(filled), "groups.csv")})
    db.refresh(course)
    assert groups_of(db, course) == {first.user_id: "Team A", second.user_id: "Team A"}
