"""Students' names in the form that an LMS takes, for writing to them there.

Neither Moodle's nor Canvas's message form takes a list. Moodle's Participants page does: its
keyword filter splits what is pasted at commas, and finds every name that contains one of the parts.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lti_app.tables.courses import User


@dataclass(frozen=True)
class Recipients:
    keywords: str  # for Moodle's filter
    also_found: list[User]  # by that filter, though they are not meant
    unnamed: int  # whose names the LMS keeps from us


def recipients_of(meant: Sequence[User], classmates: Iterable[User]) -> Recipients:
    keywords = [max(user.name.split(","), key=len).strip() for user in meant if user.name]
    folded, ids = {keyword.casefold() for keyword in keywords}, {user.id for user in meant}
    others = ((user, user.name.casefold()) for user in classmates if user.id not in ids)
    return Recipients(
        ", ".join(dict.fromkeys(keywords)),
        [user for user, name in others if any(keyword in name for keyword in folded)],
        len(meant) - len(keywords),
    )
