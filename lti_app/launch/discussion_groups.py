"""A large class's students who have no group are given one, as each first arrives.

Groups fill one after another, so that early readers have company. Nobody is ever moved.
"""

from collections import Counter

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_app.course.groups import active_members, discussion_key, grouping_of
from lti_app.course.members import class_of
from lti_app.lti.placements import share_earlier_notes
from lti_app.tables.courses import Course, Membership, Role
from lti_app.tables.stamps import take_turn

LARGEST_UNSPLIT = 60
GROUP_SIZE = 20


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
    size = select(func.count()).select_from(class_of(course.id).subquery())
    if db.scalars(size).one() <= LARGEST_UNSPLIT:
        return
    take_turn(db, course)  # or a lecture hall that arrives together would fill one group
    students = active_members(db, course, Role.STUDENT)
    free = [student for student in students if not grouping.chosen_groups(student)]
    sizes = Counter(student.discussion_group for student in free if student.discussion_group)
    member.discussion_group = group_to_join(sizes, len(free) - sizes.total())
    share_earlier_notes(db, member, [discussion_key(member.discussion_group)])
