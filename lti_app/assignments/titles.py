"""A due date in a link's title, which is all that Moodle's course page shows of an activity.

We cannot rename a link, so our own pages leave the date out and staff are told once it is wrong.
"""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from lti_app.tables.activities import Activity

DATE_IN_TITLE = re.compile(r" \(due [^()]*\)\Z")


def dated_title(title: str, due_at: datetime | None, zone: str) -> str:
    """
    >>> dated_title("Week 1", datetime.fromisoformat("2027-01-16T04:59Z"), "America/New_York")
    'Week 1 (due Fri 15 Jan, 23:59)'
    """
    if due_at is None:
        return title
    local = due_at.astimezone(ZoneInfo(zone))
    return f"{title} (due {local:%a} {local.day} {local:%b, %H:%M})"


def plain_title(activity: Activity) -> str:
    return DATE_IN_TITLE.sub("", activity.title) if activity.title_zone else activity.title


def corrected_title(activity: Activity, due_at: datetime | None) -> str:
    """What the link should be called, if its title gives another date. Otherwise empty."""
    title = plain_title(activity)
    if not activity.title_zone or title == activity.title:
        return ""
    right = dated_title(title, due_at, activity.title_zone)
    return "" if right == activity.title else right
