"""A book that a command names: read and analysed once, and then recalled in the parts needed.

The parser and the analysis are imported only where they run: that alone takes over a second.
"""

import gc
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, BinaryIO

import click
import msgspec
from msgspec import Raw, Struct

from analysis.enrichment import DEFAULT_MODEL
from analysis.findings import Findings
from analysis.question import Question
from epub_tools.book import Book, Notice, Section, outline_of
from epub_tools.convert.suffixes import DOCUMENT_FORMATS
from lti_app.cli.cache import Cache, open_cache
from lti_app.cli.main import progress_bar
from lti_app.core.errors import Refusal
from lti_app.core.settings import Settings, read_settings

if TYPE_CHECKING:
    from analysis.enrichment.paper import PaperModel


class _Parse(Struct):
    outline: Book
    book: Raw


class _Sections(Struct):
    """A `Book`, as far as it must be decoded to reach one section."""

    sections: list[Raw]


class _Analysis(Struct):
    warnings: tuple[Notice, ...]
    findings: Raw
    questions: Raw


@dataclass(frozen=True)
class Setup:
    """All that a command's results depend on, but for its books and options."""

    settings: Settings
    model: "PaperModel | None"  # for enrichment; None is Foreread's own
    cache: Cache

    @cached_property
    def tagger_key(self) -> object:
        """A tagger can be trained again under its old name, so its files count too."""
        if not (name := self.settings.tagger):
            return None
        package = find_spec(name) if name.isidentifier() else None
        folder = Path(package.origin).parent if package and package.origin else Path(name)
        files = (path for path in sorted(folder.rglob("*")) if "__pycache__" not in path.parts)
        return [os.fsencode(name)] + [
            (os.fsencode(path), path.stat().st_size, path.stat().st_mtime_ns)
            for path in files
            if path.is_file()
        ]


def set_up(model_name: str | None = None) -> Setup:
    """For the command that is running."""
    settings, model, context = read_settings(), None, click.get_current_context()
    if (name := model_name or settings.enrichment_model) != DEFAULT_MODEL:
        from lti_app.core.files import open_files
        from lti_app.library.enrichment_models import load_model

        model = load_model(open_files(settings), name)
    cache = open_cache(settings)
    context.call_on_close(cache.trim)
    # A book is millions of objects, among which Python would look for cycles after every 700.
    thresholds = gc.get_threshold()
    context.call_on_close(lambda: gc.set_threshold(*thresholds))
    gc.set_threshold(1_000_000)
    return Setup(settings, model, cache)


@dataclass(frozen=True)
class BookFile:
    path: Path
    setup: Setup

    @property
    def is_document(self) -> bool:
        return self.path.suffix.lower() in DOCUMENT_FORMATS

    @cached_property
    def sha256(self) -> str:
        return _sha256_of(self.path)

    @property
    def key(self) -> object:
        """A document's name gives its format, and may give its title."""
        return self.sha256, self.is_document and os.fsencode(self.path.name)

    @property
    def analysis_key(self) -> object:
        return self.key, self.setup.tagger_key, self.setup.model

    @property
    def outline(self) -> Book:
        return self._parse.outline

    @cached_property
    def book(self) -> Book:
        return msgspec.msgpack.decode(self._parse.book, type=Book)

    def section(self, section_id: str) -> Section:
        return msgspec.msgpack.decode(self._sections[section_id], type=Section)

    @cached_property
    def findings(self) -> Findings:
        return msgspec.msgpack.decode(self._analysis.findings, type=Findings)

    @property
    def questions(self) -> list[Question]:
        return msgspec.msgpack.decode(self._analysis.questions, type=list[Question])

    @property
    def warnings(self) -> tuple[Notice, ...]:
        return self.outline.warnings + self._analysis.warnings

    @contextmanager
    def as_epub(self) -> Iterator[BinaryIO]:
        from epub_tools.convert.files import convert

        with self.path.open("rb") as source, TemporaryFile() as converted:
            if self.is_document:
                convert(self.path.name, source, converted)
            yield converted if self.is_document else source

    @cached_property
    def _parse(self) -> _Parse:
        return self.setup.cache.recall(("parse", self.key), _Parse, self._read)

    @cached_property
    def _sections(self) -> dict[str, Raw]:
        encoded = msgspec.msgpack.decode(self._parse.book, type=_Sections).sections
        return dict(zip((section.id for section in self.outline.sections), encoded, strict=True))

    @cached_property
    def _analysis(self) -> _Analysis:
        return self.setup.cache.recall(("analysis", self.analysis_key), _Analysis, self._analyse)

    def _read(self) -> _Parse:
        from epub_tools.convert.files import read_source

        with progress_bar() as progress:
            progress(f"Opening {self.path.name}", 0)
            book = read_source(self.path)
        if _sha256_of(self.path) != self.sha256:  # or it would be kept as the older file's
            raise Refusal(f"{self.path} changed while it was being read. Run the command again.")
        return _Parse(outline_of(book), _encoded(book))

    def _analyse(self) -> _Analysis:
        """The questions are made at once, as later they would need the book tagged again."""
        from analysis.concepts.index import TaggedText
        from analysis.pipeline import analyze
        from analysis.questions.collection import book_questions
        from epub_tools.write.spelling import speller
        from lti_app.course.quotations import with_quotations

        book, tagged = self.book, list[TaggedText]()
        with progress_bar() as progress:
            found = analyze(
                book,
                progress=lambda step, share: progress(f"{self.path.name}: {step}", 0.9 * share),
                tagger=self.setup.settings.tagger,
                enrichment_model=self.setup.model,
                keep=tagged.append,
            )
            progress(f"{self.path.name}: Making questions", 0.9)
            findings = with_quotations(book, found)
            questions = book_questions(book, findings, speller(book), *tagged)
        return _Analysis(findings.warnings, _encoded(findings), _encoded(questions))


def _sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _encoded(data: object) -> Raw:
    return Raw(msgspec.msgpack.encode(data))
