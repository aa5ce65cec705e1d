"""Every kind of change that staff can make to a course.

A kind names the type of its value, then that of its target. Tags and fields are stored, so
renaming one needs a migration.
"""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Generic, Literal, TypeVar

from msgspec import Struct

from analysis.course.corrections import Edge
from analysis.findings import Label
from analysis.order.syllabus import Syllabus
from analysis.question import Question
from lti_app.tables.activities import Grading

Value = TypeVar("Value")
Target = TypeVar("Target")


class Standing(StrEnum):
    COVERED = "covered"  # taught in class
    ASSUMED = "assumed"  # known from an earlier course


class CheckStatus(StrEnum):
    PRACTICE = "practice"
    APPROVED = "approved"  # for grading
    HIDDEN = "hidden"


class AidKind(StrEnum):
    NOTE = "note"
    LINK = "link"
    IMAGE = "image"
    VIDEO = "video"


@dataclass(frozen=True)
class Aid:
    """Help that the course's staff added to a section."""

    id: str
    section: str
    kind: AidKind
    title: str
    text: str = ""
    url: str = ""  # for a link or video; an image is served by us, under the aid's id
    # The credit, for what comes from elsewhere.
    author: str = ""
    licence: str = ""
    licence_url: str = ""
    source: str = ""
    source_url: str = ""
    image_type: str = "image/webp"


class NewConcept(Struct, frozen=True):
    name: str
    home: str  # the section that teaches it


class CheckRuling(Struct, frozen=True):
    """It keeps the words too, so that a later analysis cannot alter what staff have read."""

    stem: str
    answer: str
    wrong: tuple[str, ...]
    status: CheckStatus


class QuotedPassage(Struct, frozen=True):
    """A passage by its words, which outlast its offsets."""

    section: str  # by its key
    words: str


class StaffPassage(Struct, frozen=True):
    """What staff put into a refresher: a passage of a book, or else text of their own."""

    reading: str  # the key of the section that it prepares for
    heading: str
    reason: str
    source: QuotedPassage | None = None
    text: str = ""


class SavedSyllabus(Struct, frozen=True):
    draft: Syllabus
    editions: dict[str, str]  # those that it was made for, by book; 0.1.0 noted none


class Scheme(Struct, frozen=True):
    """How activities are graded. A course that never chose has these values, so they must stay."""

    reading: int = 50  # percent, like the other weights and `late`
    practice: int = 50
    discussion: int = 0
    notes: int = 2  # that make a full discussion
    late: int = 0  # what late work earns, for `late_days`
    late_days: int = 7
    zeros: bool = True  # for missing work

    @property
    def weights(self) -> dict[str, int]:
        return {"reading": self.reading, "practice": self.practice, "discussion": self.discussion}


class DatedScheme(Struct, frozen=True):
    since: datetime  # it holds for what is due from then on
    scheme: Scheme


class BaseChange(Struct, Generic[Value, Target], frozen=True, tag_field="kind"):
    value: Value | None  # None takes back earlier changes to the target
    target: Target
    book: str = ""  # "" for the whole course

    @property
    def subject(self) -> tuple[type, str, Target]:
        """Of two changes with the same subject, the later holds."""
        return type(self), self.book, self.target


class SettingChange(BaseChange[Value, str], frozen=True):
    """To something of which a course, or a book, has only one."""

    target: str = ""


class ReadershipChange(SettingChange[str], frozen=True, tag="readership"):
    """Whom the course's books are judged for."""


class ShowingChange(SettingChange[bool], frozen=True, tag="shown"):
    """Whether students have a book."""


class TitleChange(SettingChange[str], frozen=True, tag="title"):
    """What the course calls a book."""


class DownloadBanChange(SettingChange[bool], frozen=True, tag="no-downloads"):
    """Whether a book may not be downloaded."""


class SyllabusChange(SettingChange[SavedSyllabus], frozen=True, tag="syllabus"):
    """The published syllabus."""


class VersionChange(BaseChange[SavedSyllabus, str], frozen=True, tag="version"):
    """A saved syllabus, by its name."""


class BadgeChange(BaseChange[Label, str], frozen=True, tag="badge"):
    """A section's label."""


class StandingChange(BaseChange[Standing, str], frozen=True, tag="standing"):
    """Why the class need not read a section."""


class RequirementChange(BaseChange[bool, Edge], frozen=True, tag="requirement"):
    """Whether one section of a book builds on another."""


class CrossBookChange(BaseChange[bool, Edge], frozen=True, tag="requirement-across-books"):
    """Whether a section builds on one in another book, by their keys."""


class SuggestionChange(BaseChange[bool, Edge], frozen=True, tag="suggestion"):
    """The staff's answer to students' votes on whether one section needs another, by their keys."""


class PassageChange(BaseChange[StaffPassage, str], frozen=True, tag="passage"):
    """A passage that staff added to a refresher, by its id."""


class OmissionChange(BaseChange[QuotedPassage, tuple[str, str]], frozen=True, tag="omission"):
    """A passage that staff took out of a section's refresher, by the keys of the two."""


class ConceptChange(BaseChange[NewConcept | Literal["removed"], str], frozen=True, tag="concept"):
    """A concept that is added or removed."""


class DefinitionChange(BaseChange[str, str], frozen=True, tag="definition"):
    """A concept's definition."""


class TermMarkChange(BaseChange[bool, str], frozen=True, tag="term"):
    """Whether a concept is always marked in the text, or never."""


class PrerequisiteChange(BaseChange[bool, Edge], frozen=True, tag="prerequisite"):
    """Whether one concept needs another."""


class CheckChange(BaseChange[CheckRuling, str], frozen=True, tag="check"):
    """The check on a concept."""


class QuestionChange(BaseChange[Question, str], frozen=True, tag="question"):
    """A question of the staff's own, or their wording of one of the edition's, by its id."""


class QuestionAskingChange(BaseChange[bool, str], frozen=True, tag="asked-question"):
    """Whether a question is one of its section's practice, or only an extra."""


class QuestionHidingChange(BaseChange[bool, str], frozen=True, tag="hidden-question"):
    """Whether a question is hidden. False brings back one that was withdrawn."""


class AidChange(BaseChange[Aid, str], frozen=True, tag="aid"):
    """An aid, by its id."""


class RejectionChange(BaseChange[bool, str], frozen=True, tag="rejected"):
    """Whether an aid that we offered is rejected, by its id."""


class GradingChange(BaseChange[Grading, str], frozen=True, tag="grading"):
    """How an activity is graded."""


class CourseSchemeChange(SettingChange[tuple[DatedScheme, ...]], frozen=True, tag="scheme"):
    """The schemes that the course has had, oldest first."""


class OwnSchemeChange(BaseChange[Scheme | Literal["course"], str], frozen=True, tag="own-scheme"):
    """An activity's scheme."""


class InstructionsChange(BaseChange[str, str], frozen=True, tag="instructions"):
    """What an activity tells its students."""


class WithdrawalChange(BaseChange[bool, str], frozen=True, tag="withdrawn"):
    """Whether an activity is withdrawn."""


class DueDateChange(BaseChange[datetime, str], frozen=True, tag="due"):
    """An activity's due date. Record it as not lasting, or all of next term's work is late."""


class ExtensionChange(BaseChange[datetime, tuple[str, int]], frozen=True, tag="extension"):
    """A later due date, by activity and student."""


class ExcusalChange(BaseChange[bool, tuple[str, int]], frozen=True, tag="excusal"):
    """Whether a student has no grade in an activity, by activity and student."""


class AccommodationChange(BaseChange[int, int], frozen=True, tag="accommodation"):
    """The extra days that a student has for every activity."""


class NoteDisallowingChange(BaseChange[bool, str], frozen=True, tag="disallowed-note"):
    """Whether a note earns its author nothing."""


class GroupChange(BaseChange[str | tuple[str, ...], int], frozen=True, tag="group"):
    """The name or names of the groups that staff put a student or an assistant in."""


class GroupNameChange(BaseChange[str, str], frozen=True, tag="group-name"):
    """The name of an LMS's group or a discussion group, by its key."""


class SplitBanChange(SettingChange[bool], frozen=True, tag="no-discussion-groups"):
    """Whether a large class does without discussion groups."""


class NoteHidingChange(BaseChange[bool, str], frozen=True, tag="hidden-note"):
    """Whether a shared note is hidden."""


Change = (
    ReadershipChange
    | ShowingChange
    | TitleChange
    | DownloadBanChange
    | SyllabusChange
    | VersionChange
    | BadgeChange
    | StandingChange
    | RequirementChange
    | CrossBookChange
    | SuggestionChange
    | PassageChange
    | OmissionChange
    | ConceptChange
    | DefinitionChange
    | TermMarkChange
    | PrerequisiteChange
    | CheckChange
    | QuestionChange
    | QuestionAskingChange
    | QuestionHidingChange
    | AidChange
    | RejectionChange
    | GradingChange
    | CourseSchemeChange
    | OwnSchemeChange
    | InstructionsChange
    | WithdrawalChange
    | DueDateChange
    | ExtensionChange
    | ExcusalChange
    | AccommodationChange
    | NoteDisallowingChange
    | GroupChange
    | GroupNameChange
    | SplitBanChange
    | NoteHidingChange
)
