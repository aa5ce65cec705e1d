"""A course's groups, which people know by their names.

A person is in the LMS's groups and in those that staff put them in by an edit. A student who has
neither may be in a discussion group. The LMS has the last word on its own groups' students.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.errors import Refusal
from lti_app.course.changes import Change, GroupChange, GroupNameChange, SplitBanChange
from lti_app.course.edits import in_force, setting_in_force
from lti_app.tables.courses import Course, Membership, Role

MAX_NAME = 60


@dataclass(frozen=True)
class Group:
    name: str
    key: str = ""  # of the LMS's group or the discussion group; "" for one that staff made


def discussion_key(number: int) -> str:
    return f"discussion group {number}"


@dataclass(frozen=True)
class Grouping:
    """All that decides a course's groups, besides each person's `Membership`."""

    lms_names: Mapping[str, str]  # of the LMS's groups, by key
    lms_keys: Mapping[str, str]  # the same, by name
    placed: Mapping[int, str | tuple[str, ...]]
    names: Mapping[str, str]  # that staff gave, by key
    splits: bool

    def by_hand(self, user_id: int) -> tuple[str, ...]:
        placed = self.placed.get(user_id, ())
        return (placed,) if isinstance(placed, str) else placed

    def by_lms(self, member: Membership) -> list[str]:
        return [self.lms_names[key] for key in member.lms_groups or () if key in self.lms_names]

    def may_place(self, member: Membership, name: str) -> bool:
        """Staff's word stands in for the LMS's until a student's groups there are known."""
        is_told = member.role is Role.STUDENT and member.lms_groups is not None
        return not (is_told and name in self.lms_keys)

    def chosen_groups(self, member: Membership) -> list[Group]:
        by_hand = (name for name in self.by_hand(member.user_id) if self.may_place(member, name))
        names = in_order({*self.by_lms(member), *by_hand})
        return [Group(name, self.lms_keys.get(name, "")) for name in names]

    def groups(self, member: Membership) -> list[Group]:
        chosen = self.chosen_groups(member)
        if chosen or not (self.splits and member.discussion_group):
            return chosen
        key = discussion_key(member.discussion_group)
        return [Group(self.names.get(key, key.capitalize()), key)]

    def group_names(self, member: Membership) -> tuple[str, ...]:
        return tuple(group.name for group in self.groups(member))


def grouping_of(db: Session, course: Course) -> Grouping:
    names, told = in_force(db, course, GroupNameChange), course.lms_groups
    if len(told) == 1 and next(iter(told)).startswith("section"):
        told = {}  # every Canvas course has one section, which is just the class
    lms_names = {key: names.get(key, name) for key, name in told.items()}
    return Grouping(
        lms_names,
        lms_keys={name: key for key, name in lms_names.items()},
        placed=in_force(db, course, GroupChange),
        names=names,
        splits=not setting_in_force(db, course, SplitBanChange),
    )


def in_order(names: Iterable[str]) -> list[str]:
    """
    >>> in_order(["Team 10", "team 2", "Lab"])
    ['Lab', 'team 2', 'Team 10']
    """

    def padded(name: str) -> list[str]:
        return [word.zfill(9) if word.isdigit() else word for word in name.casefold().split()]

    return sorted(names, key=padded)


def active_members(db: Session, course: Course, *roles: Role) -> Sequence[Membership]:
    members = select(Membership).filter_by(course_id=course.id, active=True)
    return db.scalars(members.where(Membership.role.in_(roles))).all()


def groups_of(db: Session, course: Course) -> dict[int, tuple[str, ...]]:
    """The names of each student's groups, by user id."""
    grouping = grouping_of(db, course)
    students = active_members(db, course, Role.STUDENT)
    return {student.user_id: grouping.group_names(student) for student in students}


def _checked(typed: str, spellings: dict[str, str]) -> str:
    """A name as the course spells it, so that "team a" joins "Team A"."""
    name = " ".join(typed.split())
    if len(name) > MAX_NAME and name.casefold() not in spellings:
        raise Refusal(f"“{name[:20]}…” is too long for a group. Use {MAX_NAME} characters.")
    return spellings.setdefault(name.casefold(), name)


def _placing(user_id: int, names: Iterable[str]) -> GroupChange:
    return GroupChange(tuple(in_order(set(names))) or None, user_id)


def group_changes(
    grouping: Grouping, members: Sequence[Membership], wanted: Mapping[int, Collection[str]]
) -> tuple[list[GroupChange], int]:
    """What puts people in the groups that are wanted, and for how many the LMS says otherwise."""
    spellings = {
        group.name.casefold(): group.name
        for member in members
        for group in grouping.groups(member)
        if group.key or member.user_id not in wanted
    }
    changes, overruled = [], 0
    for member in (member for member in members if member.user_id in wanted):
        names = {_checked(name, spellings) for name in wanted[member.user_id]} - {""}
        if names == set(grouping.group_names(member)):
            continue
        names -= set(grouping.by_lms(member))
        allowed = {name for name in names if grouping.may_place(member, name)}
        overruled += allowed != names
        if allowed != set(grouping.by_hand(member.user_id)):
            changes.append(_placing(member.user_id, allowed))
    return changes, overruled


def renaming(
    grouping: Grouping, groups: Collection[Group], old: str, typed: str
) -> Iterator[Change]:
    """To take the name of another group is to merge with it."""
    others = {*groups, *(Group(name, key) for name, key in grouping.lms_keys.items())}
    others = {group for group in others if group.name != old}
    new = _checked(typed, {group.name.casefold(): group.name for group in others})
    for key in {group.key for group in groups if group.name == old and group.key}:
        if any(group.key and group.name == new for group in others):
            raise Refusal(f"Another group is called “{new}”. Choose a name of its own.")
        yield GroupNameChange(new, key)
    for user_id in grouping.placed:
        if old in (names := grouping.by_hand(user_id)):
            yield _placing(user_id, (new if name == old else name for name in names))
