"""A large class's students who have no group are given one, as each first arrives.

Groups fill one after another, so that early readers have company. Nobody is ever moved.
"""

from collections import Counter

from sqlalchemy import Text, bindparam, case, cast, func, select
from sqlalchemy.orm import Session

from lti_app.course.groups import discussion_key, grouping_of
from lti_app.course.members import class_of
from lti_app.lti.placements import share_earlier_notes
from lti_app.tables.courses import Course, Membership, Role
from lti_app.tables.stamps import take_turn

LARGEST_UNSPLIT = 60
GROUP_SIZE = 20

# A lecture hall arrives together, so these are built once and load no row for each student.
_CLASS = class_of(bindparam("course"))
_SIZE = _CLASS.with_only_columns(func.count(Membership.user_id))
_BY_HAND = Membership.user_id.in_(bindparam("placed", expanding=True))
_ALIKE = (
    _SIZE.add_columns(func.min(Membership.user_id))
    .group_by(Membership.discussion_group, cast(Membership.lms_groups, Text))
    .group_by(case((_BY_HAND, Membership.user_id)))
    .subquery()
)
# One student for all who are in the same groups, and their number.
_SAMPLES = (
    select(Membership, _ALIKE.c[0])
    .filter_by(course_id=bindparam("course"))
    .join(_ALIKE, Membership.user_id == _ALIKE.c[1])
)


def group_to_join(sizes: Counter[int], waiting: int) -> int:
    """`waiting` students have no group. Too few for one of their own join the smallest.

    >>> full = Counter({1: 21, 2: 20})
    >>> group_to_join(Counter({1: 20, 2: 3}), 50), group_to_join(full, 50), group_to_join(full, 4)
    (2, 3, 2)
    """
    smallest = min(sorted(sizes), key=sizes.__getitem__, default=None)
    if smallest and (sizes[smallest] < GROUP_SIZE or waiting < GROUP_SIZE // 2):
        return smallest
    return max(sizes, default=0) + 1


def place_for_discussion(db: Session, course: Course, member: Membership) -> None:
    grouping = grouping_of(db, course)
    if member.role is not Role.STUDENT or not grouping.splits or grouping.groups(member):
        return
    if db.connection().scalars(_SIZE, {"course": course.id}).one() <= LARGEST_UNSPLIT:
        return
    take_turn(db, course)  # or a lecture hall that arrives together would fill one group
    sizes: Counter[int] = Counter()
    for student, count in db.execute(_SAMPLES, {"course": course.id, "placed": [*grouping.placed]}):
        if not grouping.chosen_groups(student):
            sizes[student.discussion_group or 0] += count
    waiting = sizes.pop(0, 0)
    member.discussion_group = group_to_join(sizes, waiting)
    share_earlier_notes(db, member, [discussion_key(member.discussion_group)])
