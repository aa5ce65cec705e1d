"""One gradebook column (AGS): what it is worth, what it holds, and putting a score in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct

from lti_app.lti.client import PlatformError, read_json
from lti_app.lti.scores import Outlook, diagnose
from lti_app.lti.services import LINE_ITEM, PAGE_SIZE, RESULTS, SCORE, Services

CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
LOW_QUOTA = 100

# Canvas's results do not show an excusal, and any grade from a tool ends one. But excusing makes
# the teacher the submission's grader, and Canvas then reads a result's score as points of the
# assignment. This probe is stored as a result and never graded. It reads back as next to nothing
# where no person has ruled, and as many times full marks where one has.
PROBE_SCORE, PROBE_MAXIMUM = 1e6, 1e12
PROBE = {
    "scoreGiven": PROBE_SCORE,
    "scoreMaximum": PROBE_MAXIMUM,
    "gradingProgress": "NotReady",
    "activityProgress": "InProgress",
    CANVAS_SUBMISSION: {"new_submission": False, "preserve_score": True},
}
SHARE_BEYOND_ANY_GRADE = 10


@dataclass(frozen=True, slots=True)
class Entry:
    """What a column holds for one student, whoever put it there."""

    share: float | None = None
    emptied: bool = False  # it has a record of them, but no score


@dataclass(frozen=True, slots=True)
class Score:
    user_id: str
    given: float
    maximum: float
    complete: bool
    submitted_at: datetime | None = None  # set on the one post that counts as handing in
    first: bool = False  # we saw no grade there, so any that has appeared is a teacher's


class _LineItem(Struct, rename="camel"):
    score_maximum: float | None = None


class _Result(Struct, rename="camel"):
    user_id: str
    result_score: float | None = None
    result_maximum: float | None = None


@dataclass(frozen=True)
class Column:
    services: Services
    line_item: str
    product: str

    @cached_property
    def points(self) -> float | None:
        """What it is worth in the LMS. None if that is nothing, or the LMS will not say."""
        accept = {"Accept": "application/vnd.ims.lis.v2.lineitem+json"}
        try:
            response = self.services.request(LINE_ITEM, "GET", self.line_item, accept)
        except PlatformError as error:
            if diagnose(error).outlook is Outlook.PLATFORM_DOWN:
                raise
            return None
        return read_json(response, _LineItem).score_maximum or None

    def entries(self) -> dict[str, Entry]:
        """By the LMS's user id. It may lack a student whom `entry` finds."""
        # Moodle sends them all unless it is given a limit, and then garbles the next page's link.
        query = {} if self.product == "moodle" else {"limit": str(PAGE_SIZE)}
        return {result.user_id: self._entry(result) for result in self._results(query)}

    def entry(self, user_id: str) -> Entry:
        result = self._result(user_id)
        if result is None and self.product == "canvas":
            self._post(user_id, PROBE)
            result = self._result(user_id)
        return self._entry(result) if result else Entry()

    def post(self, score: Score) -> bool:
        """Whether to go on at once: Canvas says how near we are to being throttled."""
        body: dict[str, Any] = {
            # Without a score, or with any other grading progress, a post erases the grade.
            "scoreGiven": score.given,
            "scoreMaximum": score.maximum,
            "gradingProgress": "FullyGraded",
            "activityProgress": "Completed" if score.complete else "InProgress",
        }
        if self.product == "canvas":
            body[CANVAS_SUBMISSION] = {
                "new_submission": score.submitted_at is not None,  # each uses up an attempt
                # It keeps any grade, our own too, so it would freeze a later post.
                "prioritize_non_tool_grade": score.first,
            }
            if score.submitted_at:
                body[CANVAS_SUBMISSION]["submitted_at"] = score.submitted_at.isoformat()
        return self._post(score.user_id, body) > LOW_QUOTA

    def clear(self, user_id: str) -> bool:
        """Take the grade out. Whether to go on at once."""
        body: dict[str, Any] = {"gradingProgress": "NotReady", "activityProgress": "Initialized"}
        if self.product != "canvas":
            return self._post(user_id, body) > LOW_QUOTA
        self._post(user_id, body | {CANVAS_SUBMISSION: {"new_submission": False}})
        return self._post(user_id, PROBE) > LOW_QUOTA  # or our blank would look like an excusal

    def _below(self, name: str) -> str:
        """Moodle's line items end in a query, which must stay at the end."""
        parts = urlsplit(self.line_item)
        return parts._replace(path=f"{parts.path.rstrip('/')}/{name}").geturl()

    def _results(self, query: dict[str, str]) -> Iterator[_Result]:
        media_type = "application/vnd.ims.lis.v2.resultcontainer+json"
        for page in self.services.pages(RESULTS, self._below("results"), media_type, query):
            yield from read_json(page, list[_Result])

    def _result(self, user_id: str) -> _Result | None:
        # Canvas answers for this student alone, but under another id once accounts were merged.
        results = self._results({"user_id": user_id})
        theirs = (row for row in results if row.user_id == user_id or self.product == "canvas")
        return next(theirs, None)

    def _entry(self, result: _Result) -> Entry:
        if result.result_score is None:
            return Entry(emptied=True)
        # Moodle rescales a grade when the points change, and leaves its result's maximum behind.
        rescaled_to = self.points if self.product == "moodle" else None
        share = result.result_score / (rescaled_to or result.result_maximum or 1)
        if result.result_maximum == PROBE_MAXIMUM:
            ruled = share > SHARE_BEYOND_ANY_GRADE
            if ruled or result.result_score == PROBE_SCORE:
                return Entry(emptied=ruled)
        return Entry(share)

    def _post(self, user_id: str, body: dict[str, Any]) -> float:
        """Gives what is left of our quota of calls."""
        # Moodle refuses a time before it stored the last score, as an event's time may be.
        stamp = datetime.now(UTC).isoformat(timespec="milliseconds")
        response = self.services.request(
            SCORE,
            "POST",
            self._below("scores"),
            {"Content-Type": "application/vnd.ims.lis.v1.score+json"},
            json=body | {"userId": user_id, "timestamp": stamp},
        )
        if response.text.lstrip().lower().startswith(("<!doctype", "<html")):
            raise PlatformError("The LMS answered with a web page, as it may during maintenance.")
        return float(response.headers.get("X-Rate-Limit-Remaining", "inf"))
