"""How many lettered multiple-choice questions are answerable, and whether their keys are right.

They are counted in the publisher's own markup, with none of the code that finds them.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from zipfile import ZipFile

from lxml import html

from analysis.question import Question
from analysis.questions.own.exercises import own_questions
from analysis.questions.own.ties import Query, ties_of
from epub_tools.book import Book
from epub_tools.read import read_book
from epub_tools.write.spelling import speller
from scoring.answers import book_path

BOOKS = (
    "openstax-anatomy-physiology-cnx",
    "openstax-sociology-3e-converted",
    "american-government-4e",
    "principles-financial-accounting",
    "openstax-college-physics-2e-converted",
)
KEY = re.compile(r"\(?[a-e]\)?(?:(?:,| and) \(?[a-e]\)?)*(?:\.?$|(?<=\(\w\))[.,] )", re.I)
WORDS = ".//text()[not(ancestor::*[contains(name(), 'math') or name() = 'a'])]"


@dataclass(frozen=True)
class Printed:
    words: list[str]
    options: list[str]  # the first words of each
    key: tuple[int, ...]  # empty where the book gives none


def bare(text: str) -> str:
    return "".join(text.split())


def printed_choices(name: str) -> Iterator[Printed]:
    """Those whose solution is letters, and those with no solution that ask and then list."""
    with ZipFile(book_path(name)) as archive:
        pages = [archive.read(file) for file in archive.namelist() if file.endswith("html")]
    parser = html.HTMLParser(encoding="utf-8")
    for page in pages:
        tree = html.fromstring(page, parser=parser)
        for problem in tree.xpath("//div[@data-type='problem' or @class='problem']"):
            solution = problem.xpath("../div[@data-type='solution' or @class='solution']")
            items = problem.xpath("(.//ol | .//ul)[last()]/li")
            options = [bare("".join(item.xpath(WORDS)[:1])) for item in items]
            words = [bare(text) for text in problem.xpath(WORDS)]
            if not solution:
                asks = re.search(r"\?|___", problem.text_content())
                if asks and len(items) > 1 and not any("?" in i.text_content() for i in items):
                    yield Printed(words, options, ())
                continue
            first = (solution[0].xpath("p") or solution)[0].text_content()
            key = KEY.match(" ".join(first.split()))
            if key and "(b)" not in solution[0].text_content().replace(first, ""):
                letters = re.findall(r"\b[a-e]\b", key[0].lower())
                yield Printed(words, options, tuple(map("abcde".index, letters)))


def outcomes(name: str, book: Book, questions: list[Question]) -> Counter[str]:
    texts = {section.id: section.text for section in book.sections}
    unused = {
        question: bare(texts[place.section][place.start : place.end])
        for question in questions
        if (place := question.printed)
    }
    counts: Counter[str] = Counter()
    for printed in printed_choices(name):
        alike = (q for q, text in unused.items() if all(words in text for words in printed.words))
        question = min(alike, key=lambda question: len(unused[question]), default=None)
        if question is None or not question.key:
            counts["missed" if printed.key else "no key in the book"] += 1
        else:
            shown = [
                bare(texts[r.section][r.start : r.end]) for o in question.options for r in o.ranges
            ]
            in_order = not (shown and printed.options) or (
                len(shown) == len(printed.options)
                and all(map(str.__contains__, shown, printed.options))
            )
            counts["right" if question.key == printed.key and in_order else "wrong"] += 1
        if question is not None:
            del unused[question]
    return counts


def tied_back(book: Book, questions: list[Question]) -> tuple[int, int]:
    """Of the choices that stand in a section, how many find it when given only its chapter."""
    parents = {section.id: section.parent for section in book.sections}
    known = [q for q in questions if q.key and q.printed and parents[q.printed.section]]
    queries = [
        Query(
            question.section,
            parents[question.section] or "",
            " ".join((question.stem.text, *(question.options[n].text for n in question.key))),
        )
        for question in known
    ]
    ties = zip(known, ties_of(book, queries), strict=True)
    return sum(question.section == tie.section for question, tie in ties), len(known)


def main() -> None:
    for name in BOOKS:
        book = read_book(book_path(name))
        questions = own_questions(book, None, speller(book))
        right, known = tied_back(book, questions)
        print(f"{name}: {dict(outcomes(name, book, questions))}; tied back {right} of {known}")


if __name__ == "__main__":
    main()
