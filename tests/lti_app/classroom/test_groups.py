from io import BytesIO

import pytest

from lti_app.core.errors import Refusal
from lti_app.course.group_sheets import read_groups
from lti_app.course.groups import groups_of
from lti_app.tables.courses import User
from tests.people import sign_in

CLASS = [
    User(id=1, name="Student Één", id_number=""),
    User(id=2, name="Student Two", id_number=""),
    User(id=3, name="Same Name", id_number="0031"),
    User(id=4, name="Same Name", id_number="0041"),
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
    assert read_groups(table, CLASS) == {1: ["A"], 2: ["B"]}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (",Same Name,A", "Line 2: 2 students are called “Same Name”"),
        (",Student Nine,A", "Line 2: nobody in this class"),
        (",???,A", "Line 2: nobody in this class"),
        ("1,Student Two,A", "Line 2 has the number of Student Één"),
        (",,A", "Line 2 names no student"),
    ],
)
def test_doubt_about_who_is_meant_refuses_the_table(rows, cause):
    with pytest.raises(Refusal, match=cause):
        read_groups(f"Foreread number,Name,Group\n{rows}\n".encode(), CLASS)


@pytest.mark.parametrize(
    "table",
    [
        # Moodle's participants
        '''"First name","Last name","ID number",Groups
        The,Teacher,,
        Not,Known,,
        The,Assistant,,"Lab, late"
        Student,Één,,"Lab, late, Team 1"
        Student,Two,,
        Same,Name,0041,"Team 1"''',
        # Moodle's overview of groups
        """Grouping,Group,"First name","Last name","ID number"
        Unused,,,,
        Labs,"Lab, late",Student,Één,
        Labs,"Lab, late",The,Assistant,
        Labs,"Empty lab",,,
        "Not in a grouping","Team 1",Student,Één,
        "Not in a grouping","Team 1",Same,Name,41
        "Not in a group","No group",The,Teacher,
        "Not in a group","No group",Student,Two,""",
        # Two of Canvas's group sets, one after the other, and a line for the assistant
        """name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
        "Één, Student",2,,a,Weather,"Lab, late",7,
        "Two, Student",1,,b,Weather,,,
        name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
        "Één, Student",2,,a,Weather,Team 1,8,
        "Name, Same",3,0041,c,Weather,Team 1,8,
        "Assistant, The",,,,,"Lab, late",,""",
    ],
)
def test_an_lms_export_is_read_with_its_staff_and_its_students_in_two_groups(table):
    staff = [User(id=8, name="The Teacher"), User(id=9, name="The Assistant")]
    assert read_groups(table.encode(), CLASS, staff, {"Lab, late"}) == {
        1: ["Lab, late", "Team 1"],
        2: [],
        4: ["Team 1"],
        9: ["Lab, late"],
    }


def test_the_class_list_goes_out_and_comes_back(app, db, course, instructor):
    first, second = (sign_in(app, name, "student") for name in ("=Student 1", "Student 2"))
    instructor.post("groups", data={"student": first.user_id, "group": "Team A"})
    table = instructor.get("groups.csv").data
    assert b"'=Student 1" in table

    filled = table.replace(b'"Student 2",""', b'"Student 2","team a"')
    instructor.post("groups.csv", data={"table": (BytesIO(filled), "groups.csv")})
    db.refresh(course)
    assert groups_of(db, course) == {first.user_id: ("Team A",), second.user_id: ("Team A",)}
