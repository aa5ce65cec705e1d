"""What a platform means when it refuses a score, and whether waiting will help."""

from dataclasses import dataclass
from enum import Enum, auto

from lti_app.lti.client import PlatformError


class Outlook(Enum):
    PLATFORM_DOWN = auto()  # no other score would get through either
    LATER = auto()
    NO_ATTEMPTS = auto()  # it would get through if it did not count as handing in
    NEVER = auto()  # until a person changes something


@dataclass(frozen=True, slots=True)
class Diagnosis:
    outlook: Outlook
    words: str


NOT_A_STUDENT = "The LMS does not count this person as a student of the course. Check their role."
_KNOWN = (
    ("rate limit", Outlook.PLATFORM_DOWN, "The LMS asked us to slow down."),  # Canvas, as a 403
    ("timestamp", Outlook.LATER, "The LMS has a newer entry, or its clock is ahead of ours."),
    ("unpublished", Outlook.LATER, "The assignment is unpublished. Publish it in the LMS."),
    ("allowed attempts", Outlook.NO_ATTEMPTS, "The student has no attempts left in the LMS."),
    (
        "concluded",
        Outlook.NEVER,
        "The course has concluded. Reopen it, or enter the grade by hand.",
    ),
    # Canvas says the same of every student while the course is unpublished.
    ("not a student", Outlook.NEVER, f"{NOT_A_STUDENT} The course must also be published."),
    ("incorrect score", Outlook.NEVER, NOT_A_STUDENT),  # all that Moodle says
)


def diagnose(error: PlatformError) -> Diagnosis:
    for phrase, outlook, words in _KNOWN:
        if phrase in error.reason.lower():
            return Diagnosis(outlook, words)
    # A redirect leads to a notice of maintenance.
    if error.answer is None or error.answer in (408, 429) or not 400 <= error.answer < 500:
        return Diagnosis(Outlook.PLATFORM_DOWN, str(error))
    if error.answer in (401, 409):
        return Diagnosis(Outlook.LATER, str(error))
    if error.answer == 404:
        return Diagnosis(
            Outlook.NEVER,
            "The gradebook has no such column any more. If the activity was deleted, withdraw it "
            "here; if not, open it once from the course.",
        )
    return Diagnosis(Outlook.NEVER, str(error))
