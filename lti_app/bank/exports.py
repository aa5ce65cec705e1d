"""Questions as a file for an LMS, with their formulas and pictures."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from analysis.question import Words
from epub_tools.book import Book, Section
from epub_tools.clean.mathml import for_ereaders
from epub_tools.container.archive import open_zip
from lti_app.bank.formats import moodle, qti_writer
from lti_app.bank.formats.parts import Outgoing
from lti_app.bank.pictures import FOLDER, picture_name
from lti_app.bank.wording import as_text, html_in, tex_of, tree_of
from lti_app.core.errors import Refusal
from lti_app.core.site import Site
from lti_app.course.books import current_path
from lti_app.course.guides import course_guides
from lti_app.course.question_markup import BOOK_ADDRESS, DrawnQuestion
from lti_app.course.questions import find_question
from lti_app.course.responses import option_names
from lti_app.practice.options import options_of
from lti_app.tables.courses import Course
from lti_app.tables.practice import QuestionPicture

FindPicture = Callable[[str], bytes | None]  # by an address such as "files/images/cell.png"


class Format(NamedTuple):
    title: str
    suffix: str
    files: str  # what starts the address of a picture
    write: Callable[[list[Outgoing], Mapping[str, bytes]], bytes]


FORMATS = {
    "moodle": Format("Moodle XML", "xml", moodle.FILES, moodle.write_moodle),
    "qti": Format("QTI 1.2, for Canvas", "zip", qti_writer.FILES, qti_writer.write_qti),
}


def export_questions(
    book: Book, questions: Iterable[DrawnQuestion], find_picture: FindPicture, form: Format
) -> bytes:
    sections = {section.id: section for section in book.sections}
    places = {section.id: place for place, section in enumerate(book.sections)}
    pictures: dict[str, bytes] = {}
    counts: Counter[str] = Counter()

    def address_of(address: str) -> str | None:
        with suppress(Refusal):
            if content := find_picture(unquote(address.removeprefix(BOOK_ADDRESS))):
                pictures[name := picture_name(content)] = content
                return form.files + name
        return None

    def portable(words: Words, html: str) -> Words:
        return Words(" ".join(words.text.split()), html=_portable(html, address_of))

    outgoing = []
    for drawn in sorted(questions, key=lambda drawn: places[drawn.question.section]):
        question, names = drawn.question, option_names(drawn.question)
        # In the order that students get, since a made question has its right option first.
        order = [names.index(option.name) for option in options_of(drawn, attempt=1)]
        has_solution = question.solution and drawn.solution
        question = replace(
            question,
            stem=portable(question.stem, drawn.stem),
            options=tuple(portable(question.options[n], drawn.options[n]) for n in order),
            prompts=tuple(map(portable, question.prompts, drawn.prompts)),
            key=tuple(map(order.index, question.key)),
            solution=portable(Words(""), drawn.solution) if has_solution else None,
        )
        section = sections[question.section]
        counts[section.id] += 1
        name = f"{section.title[:200]} ({counts[section.id]:02})"
        outgoing.append(Outgoing(question, name, (book.title, *_path_to(section, sections))))
    if not outgoing:
        raise Refusal("There is no question to export. Choose more of the book, or more kinds.")
    return form.write(outgoing, pictures)


def _path_to(section: Section, sections: Mapping[str, Section]) -> list[str]:
    """The titles of its chapter and of itself."""
    parent = sections.get(section.parent or "")
    return [part.title or part.id for part in filter(None, (parent, section))]


def _portable(html: str, address_of: Callable[[str], str | None]) -> str:
    """Without what leans on our pages. Both LMSs typeset TeX, and pass MathML to the browser."""
    holder = tree_of(html)
    for formula in list(holder.iter("math")):
        if tex := tex_of(formula):
            as_text(formula, rf"\[{tex}\]" if formula.get("display") == "block" else rf"\({tex}\)")
    for picture in holder.xpath(".//img[starts-with(@src, $book)]", book=BOOK_ADDRESS):
        if address := address_of(picture.get("src")):
            picture.set("src", address)
        else:
            as_text(picture, f"[{picture.get('alt') or 'picture'}]")
    for link in holder.xpath(".//a[not(starts-with(@href, 'http'))]"):
        link.tag = "span"
        link.attrib.clear()
    for_ereaders(holder)
    ours = ("class", "data-kind", "data-type", "data-label", "data-page", "loading", "tabindex")
    etree.strip_attributes(holder, *ours)
    return html_in(holder)


def pictures_of(book: Book, archive: ZipFile) -> FindPicture:
    members = {f"files/{resource.path}": resource.member for resource in book.resources}
    return lambda address: archive.read(members[address]) if address in members else None


def export_from_course(site: Site, course_id: int, book: str, ids: list[str], form: str) -> bytes:
    """For `run_alone`, since a book's pictures may fill more memory than a web process has."""
    with site.session() as db:
        course = db.get_one(Course, course_id)
        guide = course_guides(db, course)[book]
        with site.files.open(current_path(db, guide.edition_id)) as epub:
            in_the_book = pictures_of(guide.book, open_zip(epub))

            def find_picture(address: str) -> bytes | None:
                own = db.get(QuestionPicture, (course_id, address.removeprefix(FOLDER)))
                return own.content if own else in_the_book(address)

            found = filter(None, (find_question(db, course, guide, key) for key in ids))
            drawn = [posed.drawn for posed in found]
            return export_questions(guide.book, drawn, find_picture, FORMATS[form])
