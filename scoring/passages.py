"""Whether the path to a section has a new student read what that section needs."""

import re
from statistics import fmean

from analysis.findings import Findings
from analysis.learning.plans.course_map import map_course
from analysis.learning.plans.planner import make_plan
from epub_tools.book import Book
from lti_app.course.step_quotations import text_of
from scoring.answers import answers
from scoring.measures import Scores, file_of_sections, grouped

WORDS_A_MINUTE = 200
TITLE_END = 20  # letters; its start may have a number that the answers lack


def passage_scores(name: str, book: Book, findings: Findings) -> Scores:
    """`met`: the share of needs with a key sentence on the path. `minutes`: a path's reading."""
    course, rows = map_course(findings), answers(name, "passages")
    sections = {section.id: section for section in book.sections}
    met, minutes = [], []
    for goal in dict.fromkeys(map(_goal_of, rows)):
        plan = make_plan(course, course.knowing(), sections=_goal_sections(book, *goal))
        reading = " ".join(text_of(step, sections[step.section]) for step in plan.preparation)
        needs = grouped(
            (row["need"], _letters(row["quote"]))
            for row in rows
            if row["need"] and _goal_of(row) == goal
        )
        letters = _letters(reading)
        met += [any(sentence in letters for sentence in keys) for keys in needs.values()]
        minutes.append(len(reading.split()) / WORDS_A_MINUTE)
    return {"met": fmean(met), "minutes": fmean(minutes)}


def _goal_of(row: dict[str, str]) -> tuple[str, str]:
    return row["goal_href"].partition("#")[0], row["goal_title"]


def _goal_sections(book: Book, file: str, title: str) -> list[str]:
    """The file's section of that title, or else its first, with the subsections."""
    file_of, ending = file_of_sections(book), _letters(title)[-TITLE_END:]
    in_file = [section for section in book.sections if file_of[section.id] == file]
    family = [max(in_file, key=lambda section: _letters(section.title).endswith(ending)).id]
    for section in book.sections:
        if section.parent in family:
            family.append(section.id)
    return family


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())
