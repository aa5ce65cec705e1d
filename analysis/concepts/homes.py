"""The section to which a student is sent for a concept."""

from analysis.concepts.lessons import TAUGHT_AGAIN, Lesson, lesson_at
from analysis.concepts.senses import Sense
from analysis.concepts.survey import Survey
from analysis.text.english.normal_form import concept_id
from analysis.text.token_arrays import Floats
from epub_tools.book import Section

# The chance at which a lesson outranks a later glossary entry, in general and under its own title.
SURE, SURE_IN_TITLE = 0.95, 0.4


def home_of(survey: Survey, sense: Sense, name: str, chances: Floats, frames: set[int]) -> Lesson:
    """`frames` open or recap a chapter. One is a home only to what no lesson near it takes up."""
    lessons = [lesson for lesson in sense if lesson.chance and lesson.section not in frames]
    if sense[0].section in frames:
        return _stand_in(survey, sense[0], name, chances, frames) or [*lessons, sense[0]][0]
    if not sense[0].entry:
        return sense[0]

    def surely_teaches(lesson: Lesson) -> bool:
        section = survey.book.sections[lesson.section]
        return lesson.chance >= (SURE_IN_TITLE if _is_titled(section, name) else SURE)

    # Authors may list a term in their glossary only on going over it again.
    return min(filter(surely_teaches, lessons), key=lambda lesson: lesson.section)


def _is_titled(section: Section, name: str) -> bool:
    return bool(section.number) and f"-{concept_id(name)}-" in f"-{concept_id(section.title)}-"


def _stand_in(
    survey: Survey, framed: Lesson, name: str, chances: Floats, frames: set[int]
) -> Lesson | None:
    """The likeliest lesson of the same chapter whose prose has the phrase."""
    sections, table = survey.book.sections, survey.table
    frame = sections[framed.section]
    rows = [
        row
        for row in survey.rows_of(framed.phrase)
        if table.section[row] not in frames
        and sections[table.section[row]].parent == frame.parent
        and table.prose[survey.occurrences_in(row)].any()
    ]
    if framed.chance >= SURE_IN_TITLE:
        # An opening that explains a term serves better than a later lesson that only uses it.
        rows = [
            row
            for row in rows
            if table.section[row] < framed.section
            or chances[row] >= TAUGHT_AGAIN
            or _is_titled(sections[table.section[row]], name)
        ]
    return lesson_at(survey, chances, max(rows, key=chances.__getitem__)) if rows else None
