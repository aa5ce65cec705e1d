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
from html import escape
from itertools import groupby
from tempfile import TemporaryFile
from typing import IO, BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from epub_tools.book import ORIGINAL
from epub_tools.clean.media import WARNING
from epub_tools.convert.pdf import pictures
from epub_tools.convert.pdf.contents import divide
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
from epub_tools.convert.pdf.draft import Draft, page_ranges, write_draft
from epub_tools.convert.pdf.headings import (
    Heading,
    bookmarks_by_page,
    is_title,
    mark_bookmarks,
    take_title,
)
from epub_tools.convert.pdf.layout import PICTURED, Kind, Passage, Sheet
from epub_tools.convert.pdf.lines import read_sheet
from epub_tools.convert.pdf.page_map import PAGES, WORDS, PrintedPage
from epub_tools.convert.pdf.passages import joined_across_columns, passages_of
from epub_tools.convert.pdf.survey import Survey, take_survey
from epub_tools.write.new_book import UNDATED, Asset, write_epub

_FOLDER = "EPUB/"
_MOST_PICTURES = 24  # on a page, which keeps the longest PDF within an EPUB's limit on files


@dataclass(slots=True)
class _Work:
    """A conversion under way."""

    source: BinaryIO
    archive: ZipFile
    survey: Survey
    bookmarks: dict[int, list[Bookmark]]
    faults: dict[str, list[int]] = field(default_factory=dict)  # the pages, by warning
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
            passages = joined_across_columns(_columns(work, spool), survey)
            ranges = page_ranges(survey) if len(marks) < 2 or survey.is_slides else []
            draft = write_draft(passages, ranges, work.marked, survey, words)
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
        for code in _faults(sheet, survey):
            work.faults.setdefault(code, []).append(number)
        is_picture = survey.is_scan and number in survey.scanned
        columns = [] if is_picture else passages_of(survey.content(sheet), survey)
        if survey.is_slides:
            # A step may replace part of its slide. What it leaves as it was is not said again.
            columns = [[p for p in column if (label, p.text) not in shown] for column in columns]
            shown = {each for each in shown if each[0] == label}
            shown |= {(label, p.text) for column in columns for p in column if p.text}
        work.marked |= mark_bookmarks(columns, work.bookmarks, number, survey)
        pictured = [p for column in columns for p in column if p.kind in PICTURED]
        pictured.sort(key=lambda passage: passage.kind is Kind.FORMULA)
        drawn = pictures.draw(document, pictured[:_MOST_PICTURES], sheet.frame, survey.size)
        for index, (passage, content) in enumerate(drawn, 1):
            passage.picture = f"page-{number + 1}-{index}.webp"
            work.archive.writestr(_member(_FOLDER + passage.picture), content)
            work.assets.append(Asset(passage.picture, pictures.MEDIA_TYPE, b""))
        yield from columns


def _faults(sheet: Sheet, survey: Survey) -> tuple[str, ...]:
    """A cover, or a photograph on a slide, is no scan."""
    is_inner = sheet.number > 0 and not survey.is_slides
    is_scanned = sheet.number in survey.scanned and (survey.is_scan or is_inner)
    return sheet.faults or (("pdf-scanned",) if is_scanned else ())


def _warnings(work: _Work) -> Iterator[str]:
    """As markup that the reader reports. Each names all its pages."""
    for code, pages in work.faults.items():
        spans = []
        for _, run in groupby(enumerate(pages), key=lambda pair: pair[1] - pair[0]):
            first, *rest = (work.survey.labels[page] for _, page in run)
            spans.append(f"{first}–{rest[-1]}" if rest else first)
        place = f"{'pages' if len(pages) > 1 else 'page'} {', '.join(spans)}"
        yield f'<span {WARNING}="{code}" title="{escape(place)}"></span>'


def _finish(work: _Work, draft: Draft, stated_title: str, stem: str, author: str) -> None:
    survey = work.survey
    headings = [part for part in draft if isinstance(part, Heading)]
    title_heading = take_title(
        headings, stated_title, min({*range(len(survey.frames))} - survey.steps)
    )
    title = (title_heading.title if title_heading else stated_title or stem) or "Untitled"
    pages, contents = divide(draft, title, title_heading, survey, "".join(_warnings(work)))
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
