"""Reading groups from a table: our own class list, one that is typed, or an LMS's export.

Moodle's list of participants has staff too, and a person's groups in one cell. Its overview of
groups has a line for each of a person's groups, and for each empty group. Canvas's export of a
group set has names as "Lovelace, Ada".
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from lti_app.core.errors import Refusal
from lti_app.core.spreadsheets import SheetRow, read_table
from lti_app.tables.courses import User

ID_HEADING = "Foreread number"
LMS_ID_HEADING = "ID number"
MOODLES_NO_GROUP = ("Not in a group", "No group")  # under "Grouping" and "Group"

_GROUP = {"group": ["group name", "team", "groups"]}
_OTHERS = {
    ID_HEADING: [],
    LMS_ID_HEADING: ["user id", "SIS user id", "student id"],
    "first name": ["given name", "forename"],
    "last name": ["surname", "family name"],
    "name": ["student", "student name", "full name"],
    "groups": [],
    "grouping": [],
}


def read_groups(
    content: bytes,
    students: Sequence[User],
    others: Sequence[User] = (),
    known_groups: Collection[str] = (),
) -> dict[int, list[str]]:
    """Each listed person's groups. Any doubt about who is meant refuses the whole table.

    `others` are the course's staff and former students, whom an export may list too.
    """
    known = _by_number_and_name(others) | _by_number_and_name(students)
    groups: dict[int, list[str]] = {}
    for row in read_table(content, _GROUP, _OTHERS):
        names = list(_groups_in(row, known_groups))
        person = _person_in(row, known, has_group=bool(names))
        if person and (names or person not in others):
            groups.setdefault(person.id, []).extend(names)
    if not groups:
        raise Refusal("The table has headings but no student of this class. Add a line for each.")
    return groups


def _by_number_and_name(people: Sequence[User]) -> dict[object, list[User]]:
    known: dict[object, list[User]] = defaultdict(list)
    for person in people:
        known[str(person.id)].append(person)
        if person.name:
            known[_name_key(person.name)].append(person)
    return dict(known)


def _groups_in(row: SheetRow, known_groups: Collection[str]) -> Iterator[str]:
    """Under "Groups" a comma parts two names, unless it is part of a name that we know."""
    cell = row.cells["group"]
    if (row.cells["grouping"], cell) == MOODLES_NO_GROUP:
        return
    pieces = re.split(r"\s*,\s*", cell) if cell == row.cells["groups"] else [cell]
    while pieces:
        lengths = range(len(pieces), 1, -1)
        length = next((n for n in lengths if ", ".join(pieces[:n]) in known_groups), 1)
        if name := ", ".join(pieces[:length]):
            yield name
        del pieces[:length]


def _number(cell: str) -> str:
    """A spreadsheet may write 012 as 12.0."""
    return re.sub(r"[.,]0*$", "", cell).lstrip("0")


def _person_in(
    row: SheetRow, known: Mapping[object, list[User]], *, has_group: bool
) -> User | None:
    """None for a line that asks for nothing: a stranger with no group, or an empty group."""
    cells = row.cells
    name = f"{cells['first name']} {cells['last name']}".strip() or cells["name"]
    number = _number(cells[ID_HEADING])
    if not name and not number:
        if cells["grouping"]:
            return None
        raise Refusal(f"Line {row.line} names no student. Give a column of names, headed “Name”.")
    # A number that a spreadsheet has garbled is no loss while the name is there.
    matches = known.get(number) or known.get(_name_key(name), [])
    # But numbers that were sorted apart from their names would silently regroup the class.
    if name and matches and _name_key(matches[0].name) not in ((), _name_key(name)):
        raise Refusal(
            f"Line {row.line} has the number of {matches[0].name} but the name “{name}”. "
            "Download the class list again and fill that in."
        )
    if id_number := _number(cells[LMS_ID_HEADING]):
        matches = [match for match in matches if _number(match.id_number) == id_number] or matches
    if len(matches) == 1:
        return matches[0]
    if not matches and not has_group:
        return None
    problem = f"{len(matches)} students are" if matches else "nobody in this class is"
    raise Refusal(
        f"Line {row.line}: {problem} called “{name or number}”. "
        "Mend or remove the line, or download the class list and fill that in."
    )


def _name_key(name: str) -> tuple[str, ...]:
    """The same for "Lovelace, Ada" and "ada lovelace"."""
    return tuple(sorted(re.findall(r"\w+", unicodedata.normalize("NFKC", name).casefold())))
