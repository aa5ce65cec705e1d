"""A PDF -> an EPUB that holds its text, the PDF itself, and the map between the two.

The pages are read twice: once to learn what is usual in the document, and once to write it. They
wait in a temporary file in between, so memory holds only a few at a time.
"""

import hashlib
import io
import json
import pickle
import shutil
from collections.abc import Iterator
from contextlib import closing
from dataclasses import astuple, dataclass, field
from tempfile import TemporaryFile
from typing import IO, BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from epub_tools.convert.pdf import pictures
from epub_tools.convert.pdf.contents import Draft, divide
from epub_tools.convert.pdf.document import (
    PDFIUM_LOCK,
    Bookmark,
    bookmarks,
    damaged,
    open_pdf,
    page_by_page,
    page_labels,
    stated,
)
from epub_tools.convert.pdf.headings import (
    Heading,
    bookmarks_by_page,
    heading_of,
    is_title,
    mark_bookmarks,
    set_depths,
    take_title,
)
from epub_tools.convert.pdf.layout import PICTURED, Kind, Passage, Sheet
from epub_tools.convert.pdf.lines import read_sheet
from epub_tools.convert.pdf.markup import Scribe
from epub_tools.convert.pdf.page_map import ORIGINAL, PAGES, WORDS, PrintedPage
from epub_tools.convert.pdf.passages import joined_across_columns, passages_of
from epub_tools.convert.pdf.survey import Survey, take_survey
from epub_tools.notices import Notices
from epub_tools.write.new_book import UNDATED, Asset, write_epub

_FOLDER = "EPUB/"
_PAGES_A_PART = 10
_LONGEST_UNDIVIDED = 20  # pages


@dataclass(slots=True)
class _Work:
    """A conversion under way."""

    source: BinaryIO
    archive: ZipFile
    survey: Survey
    bookmarks: dict[int, list[Bookmark]]
    notices: Notices = field(default_factory=Notices)
    assets: list[Asset] = field(default_factory=list)  # already in the archive, so left empty
    marked: dict[Passage, Bookmark] = field(default_factory=dict)


def convert_pdf(source: BinaryIO, target: IO[bytes], stem: str) -> None:
    """`stem` is the title if the PDF has none. Raises `BookError` if it cannot be read."""
    with PDFIUM_LOCK, TemporaryFile() as spool, TemporaryFile() as words:
        with closing(open_pdf(source)) as document:
            labels, marks = page_labels(document), bookmarks(document)
            title, author = stated(document, "Title"), stated(document, "Author")
        survey = take_survey(_read_and_keep(source, len(labels), spool), labels)
        with ZipFile(target, "w") as archive:
            archive.writestr(_member("mimetype"), "application/epub+zip")
            work = _Work(source, archive, survey, bookmarks_by_page(marks, survey))
            spool.seek(0)
            draft = _write(joined_across_columns(_columns(work, spool), survey), work, words)
            _finish(work, draft, title if is_title(title) else "", stem, author)
            _copy(words, archive, _member(WORDS, ZIP_DEFLATED))
            _copy(source, archive, _member(ORIGINAL))


def _read_and_keep(source: BinaryIO, count: int, spool: IO[bytes]) -> Iterator[Sheet]:
    is_readable = False
    for number, document in page_by_page(source, count):
        sheet = read_sheet(document, number)
        is_readable |= "pdf-damaged-page" not in sheet.faults
        pickle.dump(sheet, spool)
        yield sheet
    if not is_readable:
        raise damaged()


def _columns(work: _Work, spool: IO[bytes]) -> Iterator[list[Passage]]:
    survey = work.survey
    shown: set[tuple[str, str]] = set()
    for number, document in page_by_page(work.source, len(survey.frames)):
        sheet: Sheet = pickle.load(spool)
        if number in survey.steps:
            continue
        label = survey.labels[number]
        is_scanned = number in survey.scanned
        for code in sheet.faults or (["pdf-scanned"] if is_scanned else []):
            work.notices.add(code, label)
        columns = (
            [] if is_scanned and survey.is_scan else passages_of(survey.content(sheet), survey)
        )
        if survey.is_slides:
            # A step may replace part of its slide. What it leaves as it was is not said again.
            columns = [[p for p in column if (label, p.text) not in shown] for column in columns]
            shown = {each for each in shown if each[0] == label}
            shown |= {(label, p.text) for column in columns for p in column if p.text}
        work.marked |= mark_bookmarks(columns, work.bookmarks, number, survey)
        pictured = [p for column in columns for p in column if p.kind in PICTURED]
        drawn = pictures.draw(document, pictured, sheet.frame, survey.size)
        for index, (passage, content) in enumerate(drawn, 1):
            passage.picture = f"page-{number + 1}-{index}.webp"
            work.archive.writestr(_member(_FOLDER + passage.picture), content)
            work.assets.append(Asset(passage.picture, pictures.MEDIA_TYPE, b""))
        yield from columns


def _write(passages: Iterator[Passage], work: _Work, words: IO[bytes]) -> Draft:
    survey = work.survey
    scribe = Scribe(survey)
    draft: Draft = []
    next_part = 0  # the first page that may start a part of its own

    def keep(part: str | Heading) -> None:
        draft.append(part)
        words.write(json.dumps(scribe.words, separators=(",", ":")).encode() + b"\n")

    def start_parts(until: int) -> None:
        nonlocal next_part
        while next_part <= until:
            last = min(next_part + _PAGES_A_PART, len(survey.frames)) - 1
            title = f"Pages {survey.labels[next_part]}–{survey.labels[last]}"
            draft.append(scribe.end_lists())
            html = scribe.unprinted(title, next_part, 0)
            keep(Heading(title, next_part, html, is_listed=True, opens_file=True))
            next_part = last + 1

    if (
        any(work.bookmarks.values())
        or len(survey.frames) <= _LONGEST_UNDIVIDED
        or survey.has_headings
    ):
        next_part = len(survey.frames)
    for passage in passages:
        start_parts(passage.page)
        is_first_line = not draft and passage.kind is Kind.PARAGRAPH and len(passage.lines) == 1
        if passage.kind is Kind.HEADING or (is_first_line and _may_be_title(passage, survey)):
            heading = heading_of(passage, work.marked.pop(passage, None))
            if ended := scribe.end_lists():
                draft.append(ended)
            heading.html = (
                scribe.heading(passage)
                if passage.lines
                else scribe.unprinted(heading.title, passage.page, passage.box.top)
            )
            keep(heading)
        elif passage.lines or passage.picture:
            keep(scribe.block(passage))
    start_parts(len(survey.frames) - 1)
    return [part for part in (*draft, scribe.end_lists()) if part]


def _may_be_title(first_line: Passage, survey: Survey) -> bool:
    """In a document that is all in one type."""
    return not survey.has_headings and not first_line.is_open and is_title(first_line.text)


def _finish(work: _Work, draft: Draft, stated_title: str, stem: str, author: str) -> None:
    survey = work.survey
    headings = [part for part in draft if isinstance(part, Heading)]
    title_heading = take_title(
        headings, stated_title, min({*range(len(survey.frames))} - survey.steps)
    )
    set_depths([h for h in headings if h is not title_heading and not h.is_plain], survey)
    title = (title_heading.title if title_heading else stated_title or stem) or "Untitled"
    pages, contents = divide(draft, title, title_heading, survey)
    work.source.seek(0)
    digest = hashlib.sha256()
    while chunk := work.source.read(1 << 20):
        digest.update(chunk)
    epub = write_epub(
        pages,
        title=title,
        identifier=f"urn:sha256:{digest.hexdigest()}",
        language="und",
        authors=[author] if author else [],
        assets=[Asset(ORIGINAL.removeprefix(_FOLDER), "application/pdf", b""), *work.assets],
        contents=contents,
    )
    written = {ORIGINAL, *work.archive.namelist()}
    with ZipFile(io.BytesIO(epub)) as text:
        for member in text.infolist():
            if member.filename not in written:
                work.archive.writestr(member, text.read(member))
    printed = [
        astuple(PrintedPage(*frame.size(frame.rotation), label, number in survey.steps))
        for number, (frame, label) in enumerate(zip(survey.frames, survey.labels, strict=True))
    ]
    work.archive.writestr(_member(PAGES, ZIP_DEFLATED), json.dumps(printed))


def _member(name: str, compression: int = ZIP_STORED) -> ZipInfo:
    """Undated, so that the same PDF always makes the same file."""
    member = ZipInfo(name, UNDATED.timetuple()[:6])
    member.compress_type = compression
    return member


def _copy(file: IO[bytes], archive: ZipFile, member: ZipInfo) -> None:
    file.seek(0)
    with archive.open(member, "w") as inside:
        shutil.copyfileobj(file, inside)
