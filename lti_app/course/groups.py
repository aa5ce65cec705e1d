"""A course's groups. Each student is in one at most, by an edit that can be undone."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy.orm import Session

from lti_app.core.errors import Refusal
from lti_app.core.spreadsheets import SheetRow, read_table
from lti_app.course.changes import GroupChange
from lti_app.course.edits import in_force
from lti_app.tables.courses import Course, User

MAX_NAME = 60
ID_HEADING = "Foreread number"

_GROUP = {"group": ["group name", "team", "groups"]}
_STUDENT = {
    ID_HEADING: [],
    "first name": ["given name", "forename"],
    "last name": ["surname", "family name"],
    "name": ["student", "student name", "full name"],
}


def groups_of(db: Session, course: Course) -> Mapping[int, str]:
    """Each grouped student's group, by user id."""
    return in_force(db, course, GroupChange)


def group_changes(current: Mapping[int, str], wanted: Mapping[int, str]) -> list[GroupChange]:
    """An empty name takes a student out of their group. "team a" joins "Team A"."""
    spellings = {name.casefold(): name for key, name in current.items() if key not in wanted}
    changes = []
    for student, typed in wanted.items():
        name = " ".join(typed.split())
        if len(name) > MAX_NAME:
            raise Refusal(f"“{name[:20]}…” is too long for a group. Use {MAX_NAME} characters.")
        name = spellings.setdefault(name.casefold(), name)
        if name != current.get(student, ""):
            changes.append(GroupChange(name or None, student))
    return changes


def read_groups(content: bytes, students: Sequence[User]) -> dict[int, str]:
    """Each listed student's group. Any doubt about who is meant refuses the whole table."""
    known: dict[object, list[User]] = defaultdict(list)
    for student in students:
        known[str(student.id)].append(student)
        if student.name:
            known[_name_key(student.name)].append(student)
    groups: dict[int, str] = {}
    for row in read_table(content, _GROUP, _STUDENT):
        student, group = _student_in(row, known), row.cells["group"]
        if groups.setdefault(student.id, group).casefold() != group.casefold():
            raise Refusal(
                f"Line {row.line} puts {student.name} in a second group. Keep one line for them."
            )
    if not groups:
        raise Refusal("The table has headings but no students. Add a line for each.")
    return groups


def _student_in(row: SheetRow, known: Mapping[object, list[User]]) -> User:
    cells = row.cells
    name = f"{cells['first name']} {cells['last name']}".strip() or cells["name"]
    number = re.sub(r"[.,]0*$", "", cells[ID_HEADING]).lstrip("0")  # a spreadsheet may write 12.0
    if not name and not number:
        raise Refusal(f"Line {row.line} names no student. Give a column of names, headed “Name”.")
    # A number that a spreadsheet has garbled is no loss while the name is there.
    matches = known.get(number) or known.get(_name_key(name), [])
    # But numbers that were sorted apart from their names would silently regroup the class.
    if name and matches and _name_key(matches[0].name) not in ((), _name_key(name)):
        raise Refusal(
            f"Line {row.line} has the number of {matches[0].name} but the name “{name}”. "
            "Download the class list again and fill that in."
        )
    if len(matches) == 1:
        return matches[0]
    problem = f"{len(matches)} students are" if matches else "nobody in this class is"
    raise Refusal(
        f"Line {row.line}: {problem} called “{name or number}”. "
        "Mend or remove the line, or download the class list and fill that in."
    )


def _name_key(name: str) -> tuple[str, ...]:
    """The same for "Lovelace, Ada" and "ada lovelace"."""
    return tuple(sorted(re.findall(r"\w+", unicodedata.normalize("NFKC", name).casefold())))
