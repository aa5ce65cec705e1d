"""Reads, marks and annotates damaged books, and checks what must hold for any input.

    python -m tests.epub_tools.fuzzing CPU-SECONDS [FIRST-CASE] [FOLDER-OF-EPUBS]

A case's number is its seed. The smallest book with each kind of fault is saved in `fuzz-faults/`.
"""

import io
import random
import re
import sys
import time
import traceback
from collections import Counter
from contextlib import suppress
from html import unescape
from itertools import count, pairwise
from pathlib import Path
from tempfile import TemporaryFile
from zipfile import ZipFile

import msgspec
import nh3
import tinycss2
from lxml import etree

from epub_tools.book import Book, BookError
from epub_tools.container.archive import DAMAGE, MAX_DOCUMENT_BYTES, open_archive
from epub_tools.container.package import is_page, read_package
from epub_tools.container.served_files import open_resource
from epub_tools.markup import tags
from epub_tools.read import read_book
from epub_tools.write.annotated_copy import Additions, AidLine, Box, Highlight, Popup, annotate
from epub_tools.write.marks import Mark, apply_marks
from tests.epub_tools.mutations import mutated, own_seeds
from tests.epub_tools.source_letters import letters

SLOW_SECONDS = 4
LARGEST_SEED = 30_000  # bytes of markup
# Code, controls, and alternatives to what is shown.
UNSHOWN = tags.names("""
    annotation annotation-xml audio embed foreignObject head iframe img input link maction map
    meta metadata mglyph object script select style svg switch template textarea track video
""")
# nh3 parses by the HTML standard, so with everything allowed it shows what a browser would build.
BROWSER = nh3.Cleaner(
    tags={*tags.BLOCKS, *tags.INLINE, *tags.MATHML, *tags.SVG, "main"}, link_rel=None
)
TAG = re.compile(r"""<(?:[^>"]+|"[^"]*")*+>""")
ACTIVE = re.compile(
    r"""<(script|style|form|iframe|object)\b| (on\w+|style)=| src="(?!files/|data:)"""
)


def check(data, chance):
    """Returns "read", or the code of the refusal."""
    try:
        with TemporaryFile() as file:  # which fails in ways that bytes in memory do not
            file.write(data)
            book = read_book(file)
    except BookError as refusal:
        return refusal.code
    assert msgspec.json.decode(msgspec.json.encode(book), type=Book) == book, "cannot be stored"
    assert "\0" not in book.title, "PostgreSQL cannot store the title"
    _check_outline(book)
    _check_nothing_lost(data, book)
    for section in book.sections:
        _check_offsets(section)
        _check_page(section, chance)
    for rule in tinycss2.parse_stylesheet(book.css, skip_whitespace=True):
        is_scoped = rule.serialize().startswith((".book", "@font-face")) and "," not in rule.prelude
        assert is_scoped, "a rule is not scoped"
    for resource in book.resources:
        try:
            open_resource(ZipFile(io.BytesIO(data)), resource).read()
        except DAMAGE:
            continue
    _check_copy(data, book, chance)
    return "read"


def _check_outline(book):
    seen = {None: None}
    for section in book.sections:
        assert re.fullmatch("[a-z0-9-]{1,200}", section.id), "an id is malformed"
        assert section.id not in seen, "an id recurs"
        assert section.parent in seen, "a parent follows its child"
        assert section.title.strip(), "a section has no title"
        seen[section.id] = section
    for entry in (*book.glossary, *book.index):
        assert 0 <= entry.offset <= len(seen[entry.section].text), "an entry is off its page"
    for section in book.sections:
        assert all(link.target in seen for link in section.links), "a link leads to no section"


def _check_nothing_lost(data, book):
    archive = open_archive(io.BytesIO(data))
    shown = letters("".join(section.text for section in book.sections))
    for item in filter(is_page, read_package(archive).spine):
        source = archive.read(item.path)
        # UTF-16 needs a byte order mark. Without one, a file gets a warning and may lose text.
        if (root := _well_formed(source)) is None or 0 in source[:2]:
            continue
        for unshown in list(root.iter(*(f"{{*}}{tag}" for tag in UNSHOWN))):
            unshown.clear(keep_tail=True)
        for piece in {piece for body in root.iterfind("{*}body") for piece in body.itertext()}:
            if re.fullmatch(r"[\w\s.,]*", piece):  # not TeX, nor a control character
                assert letters(piece) in shown, "text is lost"


def _check_offsets(section):
    for spans in (section.blocks, section.symbols, section.terms, section.emphasis):
        edges = [0, *(edge for span in spans for edge in (span.start, span.end)), len(section.text)]
        assert all(a <= b for a, b in pairwise(edges)), "spans overlap, or leave the text"


def _check_page(section, chance):
    for tag in TAG.findall(section.html):
        assert not ACTIVE.search(re.sub('(?<! src)="[^"]*"', "=", tag)), "active markup got through"
    marks = [Mark(*_stretch(section, chance), chance.choice(("a", "mark"))) for _ in range(4)]
    for name, html in (("page", section.html), ("marked page", apply_marks(section.html, marks))):
        built = BROWSER.clean(f"<main><div>{html}</div>|</main>")
        assert built.endswith("</div>|</main>"), f"the {name} swallows what follows it"
        inside = built.removeprefix("<main><div>").removesuffix("</div>|</main>")
        depth = 0
        for closing in re.findall("<(/?)div[ >]", inside):
            depth += -1 if closing else 1
            assert depth >= 0, f"the {name} breaks out of its element"
        assert unescape(TAG.sub("", inside)) == section.text, f"the {name} has other text"


def _stretch(section, chance):
    start = chance.randint(0, len(section.text))
    return start, min(start + chance.randrange(80), len(section.text))


def _check_copy(data, book, chance):
    additions = {
        section.id: Additions(
            (Box("Before <you> read", (AidLine("See", chance.choice(book.sections).id),)),),
            (Popup(*_stretch(section, chance), "Term", (AidLine("A & B"),)),),
            tuple(Highlight(*_stretch(section, chance), note) for note in ("", "Why?")),
        )
        for section in book.sections[:20]
    }
    copy = io.BytesIO()
    annotate(io.BytesIO(data), book, additions, copy)
    before, after = open_archive(io.BytesIO(data)), open_archive(copy)
    for path in filter(re.compile(r"\.x?html$").search, before.members):
        if before.members[path].file_size > MAX_DOCUMENT_BYTES:  # a false size, outside the spine
            continue
        original, patched = before.read(path), after.read(path)
        if patched not in (None, original) and (text := _own_text(original)) is not None:
            assert (kept := _own_text(patched)) is not None, "a copy's file is no longer XML"
            assert kept == text, "a copy has other text"


def _own_text(data):
    """The text of a well-formed file, less what a copy adds."""
    if (root := _well_formed(data)) is None:
        return None
    return "".join(root.xpath("//text()[not(ancestor::*[@class='foreread-added'])]"))


def _well_formed(data):
    for encoding in ("utf-8", None):  # what is valid UTF-8 is that, whatever it declares
        with suppress(etree.XMLSyntaxError):
            parser = etree.XMLParser(resolve_entities=False, encoding=encoding)
            return etree.fromstring(data or b"", parser)
    return None


def run_case(number, seeds):
    """The damaged book, and the check that is to be made of it."""
    chance = random.Random(number)
    data = mutated(chance.choice(seeds), chance)
    return data, lambda: check(data, chance)


def _small_books(folder):
    for path in sorted(Path(folder).glob("*.epub")):
        with ZipFile(path) as book:
            members = {name: book.read(name)[:LARGEST_SEED] for name in book.namelist()}
        if sum(len(data) for name, data in members.items() if name.endswith("html")) < LARGEST_SEED:
            yield members


def _kind(error):
    frame = [f for f in traceback.extract_tb(error.__traceback__) if "epub_tools" in f.filename][-1]
    return (
        str(error) if type(error) is AssertionError else f"{type(error).__name__} in {frame.name}"
    )


def main(seconds, first="0", folder=None):
    others = list(_small_books(folder)) if folder else []
    seeds = own_seeds() * max(1, len(others)) + others
    outcomes, faults = Counter(), {}
    for number in count(int(first)):
        data, run = run_case(number, seeds)
        if (started := time.process_time()) > float(seconds):
            break
        try:
            outcome = run()
            assert time.process_time() - started < SLOW_SECONDS, "slow"
        except Exception as error:
            outcome = _kind(error)
            if outcome == "slow" or len(data) < faults.get(outcome, len(data) + 1):
                faults[outcome] = len(data)
                Path("fuzz-faults").mkdir(exist_ok=True)
                Path("fuzz-faults", re.sub(r"\W+", "-", outcome) + ".epub").write_bytes(data)
                print(f"case {number}: {outcome}", flush=True)
        outcomes[outcome] += 1
    print(f"{outcomes.total():,} cases in {started:.0f} CPU seconds: {dict(outcomes)}")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main(*sys.argv[1:])
