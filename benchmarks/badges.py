"""Whether badges help, in books that the hardness model was not fitted on.

This counts the judgements in `badges.tsv`. `--draw SEED` prints 30 badges to judge afresh.
"""

import csv
import random
import sys
from itertools import groupby
from pathlib import Path

from analysis.course.several_books import join_books, split_key
from analysis.findings import Label
from analysis.learning.plans.course_map import map_course
from analysis.pipeline import analyze
from analysis.terms import DEFAULT_READERSHIP
from epub_tools.read import read_book
from lti_app.course.book_index import index_of
from lti_app.course.guides import EditedBook, Guide
from lti_app.course.quotations import with_quotations
from lti_app.study.aids import hard_passages
from lti_app.study.book_aids import book_aids
from lti_app.study.curriculum import Curriculum, JoinedBooks, familiar_after
from lti_app.tables.books import Analysis
from scoring.answers import book_path

BOOKS = ("opendsa", "prealgebra-2e", "elementary-algebra-2e")
FROM_EACH = 10
LABELS = Path(__file__).with_name("badges.tsv")


def unedited_course(book, findings):
    edited = EditedBook(book, findings, index_of(book, findings))
    unedited = {name: {} for name in ("rulings", "standings", "marked_terms", "aids")}
    guide = Guide(("", ""), "book", "", edited, Analysis.DONE, DEFAULT_READERSHIP, **unedited)
    course_map = map_course(join_books({"book": findings}, []))
    joined = JoinedBooks(course_map, frozenset(), {}, {}, {}, familiar_after(course_map), {})
    return guide, Curriculum(0, (book.title,), {"book": guide}, joined, DEFAULT_READERSHIP)


def print_badges(book, findings, draw):
    guide, syllabus = unedited_course(book, findings)
    scored = (section for section in findings.sections.values() if section.hardness)
    badged = [section for section in scored if section.hardness.label is Label.ENRICH]
    for found in draw.sample(badged, FROM_EACH):
        section = guide.sections[found.id]
        print(f"\n{book.title}: {section.id}")
        for passage in hard_passages(guide, section):
            text = " ".join(section.text[passage.offset :].split()[:70])
            print(f"  {passage.why} [{passage.opening.line}]\n      {text}")
        for aid in book_aids(syllabus, guide, section, lambda k: guide.sections[split_key(k)[1]]):
            print(f"  {aid.heading}")
            terms = (f"{term.concept.name}: {term.concept.definition}" for term in aid.terms)
            headings = (step.heading for step in aid.steps)
            for line in (*(words.line for words in aid.quotations), *terms, *headings):
                print(f"      {line}")


def print_counts():
    with LABELS.open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    for seed, group in groupby(rows, lambda row: row["seed"]):
        badges = list(group)
        helping = sum(badge["helps"] == "yes" for badge in badges)
        faulty = sum(bool(badge["bad_line"]) for badge in badges)
        print(f"Seed {seed}: of {len(badges)}, {helping} help, and {faulty} have a bad line")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--draw"]:
        draw = random.Random(int(sys.argv[2]))
        for book in (read_book(book_path(name)) for name in BOOKS):
            print_badges(book, with_quotations(book, analyze(book)), draw)
    else:
        print_counts()
