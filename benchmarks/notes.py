"""A crowded section, and writes among many notes: python -m benchmarks.notes [BOOK HIGHLIGHTS]

Times are of CPU, so that a busy machine does not change them. The second edition is the
book with a sentence put before each section, and its new parse lacks that, so every offset moves.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import click
from sqlalchemy import func, insert, select

from benchmarks.campus import SMALL_BOOK
from epub_tools.book import Book
from lti_app.core.settings import Settings
from lti_app.core.site import Site, open_site
from lti_app.course.books import load_book, read_upload, store_edition, store_parse
from lti_app.course.guides import course_guides
from lti_app.course.members import local_course, local_user
from lti_app.course.parses import packed_text
from lti_app.demo.app import COURSE, add_demo_book
from lti_app.library import carry_over, note_copies
from lti_app.library.course_copy import copy_course
from lti_app.privacy.erasure import erase_course, erase_person
from lti_app.server.app import create_app
from lti_app.tables.anchors import FormerParse
from lti_app.tables.notes import Note, Reader
from scoring.answers import book_path
from tests.lti_app.notes.crowds import add_notes, recording_writes
from tests.people import Person, sign_in

PREFACE = "Read this first. "
WORDS = "I wonder why this holds, since the last section seemed to say the opposite. " * 2


def shifted(book: Book) -> Book:
    def moved(block):
        return replace(block, start=block.start + len(PREFACE), end=block.end + len(PREFACE))

    sections = (
        replace(section, text=PREFACE + section.text, blocks=tuple(map(moved, section.blocks)))
        for section in book.sections
    )
    return replace(book, sections=tuple(sections))


def cost(person: Person, path: str) -> str:
    times = []
    for _ in range(15):
        start = time.thread_time()
        response = person.get(path)
        times.append(1000 * (time.thread_time() - start))
        assert response.status_code == 200, response.text
    return f"{statistics.median(times):6.1f} ms {len(response.data) / 1000:4.0f} kB"


def report_writes(site: Site, name: str, work: Callable[[], object]) -> None:
    with recording_writes(site) as writes:
        start = time.thread_time()
        work()
    print(
        f"{name:22} {time.thread_time() - start:5.1f} s in {len(writes):3} writes, the longest "
        f"{1000 * max(write.seconds for write in writes):3.0f} ms, "
        f"the largest {max(write.rows for write in writes)} rows"
    )


def report(site: Site, path: Path, highlights: int) -> None:
    with path.open("rb") as file, site.session() as db:
        upload = read_upload(path.name, file)
        first = add_demo_book(site, upload)
        course, owner = local_course(db, COURSE), local_user(db, "Instructor")
        second = store_edition(site, db, owner, upload, first)
        store_parse(db, second, shifted(upload.book))
        authors = [local_user(db, f"Student {number}").id for number in range(200)]
        db.commit()
        guide = course_guides(db, course)[first.book_id]
        sections = [part for part in load_book(db, first.id).sections if len(part.text) > 2000]
        reader = sign_in(create_app(site), "Student 0", "student")

        crowds = [("class", 50), ("class", 5000), ("group", 5000)]
        for (audience, count), section in zip(crowds, sections[3:], strict=False):
            fields = {"audience": audience, "text": WORDS, "group_key": "lms"}
            here = f"{guide.book_id}/{section.id}"
            bare = cost(reader, f"books/{here}")
            notes = add_notes(db, course, guide, [section], authors[1:], count, **fields)
            if audience == "group":  # the reader's is one of twenty
                named = {"user_id": reader.user_id, "course_id": course.id}
                db.execute(insert(Reader), [named | {"note_id": row["id"]} for row in notes[::20]])
                db.commit()
            print(f"{count} {audience} notes")
            print(f"  page       {cost(reader, f'books/{here}')} (with none: {bare})")
            print(f"  its notes  {cost(reader, f'notes/{here}')}")
            print(f"  more notes {cost(reader, f'notes/{here}?page=1')}")

        add_notes(db, course, guide, sections, authors, highlights)
        add_notes(db, course, guide, sections, [owner.id], highlights // 10, role="instructor")
        print(f"notebook {cost(reader, f'notebook/{guide.book_id}')}")
        print(f"{db.scalar(select(func.count(Note.id))):,} notes in all")

        def switch() -> None:
            carry_over.adopt_edition(db, course, second)
            db.commit()
            carry_over.sweep(site)

        def renew() -> None:
            old_text = packed_text(load_book(db, second.id))
            store_parse(db, second, upload.book)
            db.add(FormerParse(edition_id=second.id, number=0, content=old_text))
            db.commit()
            carry_over.sweep(site)

        def copy() -> None:
            copy_course(db, course, local_course(db, "Next term"))
            db.commit()
            note_copies.sweep(site)

        report_writes(site, "Switching edition", switch)
        report_writes(site, "Following a new parse", renew)
        report_writes(site, "Copying the course", copy)
        report_writes(site, "Erasing the instructor", lambda: erase_person(db, owner, course))
        report_writes(site, "Erasing the course", lambda: erase_course(site, db, course))


@click.command()
@click.argument("book", default=SMALL_BOOK)
@click.argument("highlights", default=50_000)
def main(book: str, highlights: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        site = open_site(Settings(home=Path(home), public_url="https://localhost"))
        report(site, book_path(book), highlights)


if __name__ == "__main__":
    main()
