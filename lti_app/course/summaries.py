"""What an edit did. It is stored as a code and its arguments, and put into English when shown."""

from enum import Enum, unique
from string import Formatter

from msgspec import Struct

from lti_app.core.templating import count_of


class Summary(Struct, frozen=True):
    code: str  # the name of a `Wording`
    arguments: "dict[str, str | int | Summary]"

    def __str__(self) -> str:
        """
        >>> print(Wording.COVERED(sections=Wording.SECTIONS(count=1200)))
        Marked 1,200 sections as covered.
        """
        return _Counting().format(Wording[self.code].value, **self.arguments)


class _Counting(Formatter):
    def format_field(self, value: str | int | Summary, format_spec: str) -> str:
        return count_of(value, *format_spec.split("/")) if isinstance(value, int) else str(value)


@unique
class Wording(Enum):
    """The names, and those of the arguments, are stored. The English may change freely."""

    SENTENCE = "{sentence}"  # as 0.1.0 stored it

    # Phrases, which are arguments of the sentences below.
    SECTION = "“{title}”"
    SECTIONS = "{count:section}"
    CHECK = "the check on “{answer}”"
    CHECKS = "{count:check}"
    AID = "the {kind} “{title}”"
    AIDS = "{count:aid}"
    NEEDS = "“{later}” needs “{earlier}”"
    DOES_NOT_NEED = "“{later}” does not need “{earlier}”"

    READERSHIP_SET = "Set the readership: {title}."
    BOOK_RENAMED = "Renamed “{old}” to “{new}”."
    BOOK_SHOWN = "Showed “{title}” to students."
    BOOK_HIDDEN = "Hid “{title}” from students."
    DOWNLOADS_ON = "Downloads of “{title}” are on."
    DOWNLOADS_OFF = "Downloads of “{title}” are off."

    SYLLABUS_PUBLISHED = "Published a syllabus of {count:reading}"
    SYLLABUS_WITHDRAWN = "Withdrew the syllabus"
    VERSION_SAVED = "Saved the syllabus as “{name}”"
    VERSION_DELETED = "Deleted the syllabus “{name}”"

    LABELLED_ENRICH = "Labelled “{title}” as “Needs help”: students get a badge there."
    LABELLED_EXAMINE = "Labelled “{title}” as “Worth a look”: students see no badge there."
    LABELLED_DONT = "Labelled “{title}” as “Fine as it is”: students see no badge there."
    COVERED = "Marked {sections} as covered."
    ASSUMED = "Marked {sections} as assumed."
    STILL_TO_READ = "Marked {sections} as still to read."
    REQUIREMENT_ADDED = "“{later}” now builds on “{earlier}”."
    REQUIREMENT_REMOVED = "“{later}” no longer builds on “{earlier}”."
    SUGGESTION_ACCEPTED = "Accepted a suggestion: {ruling}."
    SUGGESTION_DISMISSED = "Dismissed a suggestion: {ruling}."
    PASSAGE_ADDED = "Added “{heading}” to the refresher for “{reading}”."
    PASSAGE_CHANGED = "Changed “{heading}” in the refresher for “{reading}”."
    PASSAGE_REMOVED = "Removed “{heading}” from the refresher for “{reading}”."

    TERM_ADDED = "Added the term “{name}” to “{section}”."
    TERM_CHANGED = "Changed the term “{name}”."
    TERM_REMOVED = "Removed the term “{name}”."
    PREREQUISITE_ADDED = "“{later}” now needs “{earlier}”."
    PREREQUISITE_REMOVED = "“{later}” no longer needs “{earlier}”."
    CHECKS_APPROVED = "Approved {checks} for grading."
    CHECKS_FOR_PRACTICE = "Kept {checks} for practice only."
    CHECKS_HIDDEN = "Hid {checks}."
    QUESTION_HIDDEN = "Hid the question “{stem}”."
    QUESTION_SHOWN = "Showed the question “{stem}” again."
    QUESTION_ASKED = "Made the question “{stem}” part of its section’s practice."
    QUESTION_SPARED = "Kept the question “{stem}” as extra practice."
    QUESTION_WRITTEN = "Wrote the question “{stem}”."
    QUESTION_EDITED = "Edited the question “{stem}”."
    QUESTION_DELETED = "Deleted the question “{stem}”."
    QUESTIONS_IMPORTED = "Imported {count:question} from “{file}”."
    CHECK_EDITED = "Edited the check on “{answer}”."

    AID_ADDED = "Added the {kind} “{title}” to “{section}”."
    AID_REMOVED = "Removed the {kind} “{title}”."
    OFFERS_ACCEPTED = "Accepted {aids} for “{place}”."
    OFFERS_REJECTED = "Rejected {aids} for “{place}”."
    OFFERS_PUT_BACK = "Put back {aids} for “{place}”."

    SETTINGS_CHANGED = "Changed the settings of {count:activity/activities}"
    DUE_DATES_CHANGED = "Changed the due date of {count:activity/activities}"
    DUE_DATES_SET = "Set the due date of {count:new activity/new activities}"
    DUE_DATE_COPIED = "Gave a copy of “{activity}” its due date"
    SETTING_COPIED = "Gave a copy of “{activity}” one of its settings"
    INSTRUCTIONS_SET = "Set the instructions of {count:new activity/new activities}"
    INSTRUCTIONS_CHANGED = "Changed the instructions of “{activity}”."
    COURSE_SCHEME_CHANGED = "Changed how the course is graded."
    OWN_SCHEME_SET = "Gave “{activity}” its own grading."
    SCHEME_SHARED = "“{activity}” is now graded like the course."
    EXCUSED = "Excused {student} from “{activity}”"
    EXCUSAL_TAKEN_BACK = "Ended the excusal of {student} from “{activity}”"
    EXTRA_DAYS_GIVEN = "Gave {student} {days:extra day} for every activity"
    EXTRA_DAYS_TAKEN_BACK = "Took back the extra days of {student}"
    NOTE_DISALLOWED = "Disallowed a note by {student}"
    NOTE_ALLOWED = "Let a note by {student} count again"
    EXTENSION_GIVEN = "Gave {student} an extension for “{activity}”"
    EXTENSION_TAKEN_BACK = "Took back the extension of {student} for “{activity}”"
    GROUPS_CHANGED = "Changed the group of {count:student}."
    GROUP_RENAMED = "Renamed the group “{old}” to “{new}”."
    ASSISTANTS_GROUPS_CHANGED = "Changed the groups of {name}."
    SPLITTING_BEGUN = "Switched discussion groups on."
    SPLITTING_ENDED = "Switched discussion groups off."
    NOTE_HIDDEN = "Hid a shared note"
    NOTE_SHOWN = "Showed a hidden note again"

    def __call__(self, **arguments: str | int | Summary) -> Summary:
        return Summary(self.name, arguments)
