import base64
import io
import textwrap
from zipfile import ZipFile

import pytest
from PIL import Image

from epub_tools.book import BlockKind, BookError
from epub_tools.container.served_files import open_resource
from epub_tools.convert import files
from epub_tools.convert.files import as_epub, read_source
from epub_tools.read import read_book
from tests.lessons import LESSONS, TITLES, WRITERS, as_pdf, pdf_of

TITLE, PARAGRAPHS = TITLES[0], LESSONS[TITLES[0]]


def read(name, content):
    return read_book(io.BytesIO(as_epub(name, content)))


def blocks(book, kind=BlockKind.PROSE):
    return [
        " ".join(section.text[block.start : block.end].split())
        for section in book.sections
        for block in section.blocks
        if block.kind is kind
    ]


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_title_and_prose(suffix):
    book = read(f"Lesson{suffix.upper()}", WRITERS[suffix](TITLE, PARAGRAPHS))
    assert book.title == TITLE
    assert " ".join(blocks(book)).endswith(" ".join(PARAGRAPHS))
    assert book.warnings == ()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_text_reads_alike_however_windows_saved_it(encoding, ending):
    text = "Café notes\n\nThe naïve “café rule” costs £5 — or €6.\n".replace("\n", ending)
    book = read("notes.txt", text.encode(encoding))
    assert book.title == "Café notes"
    assert blocks(book) == ["The naïve “café rule” costs £5 — or €6."]


def test_markdown_front_matter_gives_the_credit_and_is_not_text():
    book = read("a.md", b"---\ntitle: 'Tides: a note'\nauthor: Port Office\nlicense: CC0\n---\nHi.")
    assert (book.title, book.authors, book.rights) == ("Tides: a note", ("Port Office",), "CC0")
    assert blocks(book) == ["Hi."]


def test_markdown_tells_formulas_from_prices():
    html = read("a.md", b"Pay $5 or $10, since $x^2$ grows.").sections[0].html
    assert "Pay $5 or $10, since " in html
    assert html.count("<math") == 1


def test_a_page_loses_its_scripts_and_menus_but_keeps_its_pictures():
    picture = io.BytesIO()
    Image.new("RGB", (3, 2)).save(picture, "PNG")
    data = base64.b64encode(picture.getvalue()).decode()
    page = f"""<nav>Home</nav><main><o:p>Seen</o:p><script>alert(1)</script>
        <img src="data:image/png;base64,{data}" alt="A dot" onerror="alert(2)"></main>"""
    book = read("page.html", page.encode())
    assert book.sections[0].text.split() == ["Seen"]
    assert "alert" not in book.sections[0].html
    assert [resource.media_type for resource in book.resources] == ["image/png"]


def test_a_long_document_divides_at_its_main_headings():
    prose = "Water runs downhill to the sea. " * 300
    book = read("a.md", f"# Rivers\n\n## Source\n\n{prose}\n\n## Mouth\n\n{prose}".encode())
    assert [(s.title, s.parent is None) for s in book.sections] == [
        ("Rivers", True),
        ("Source", False),
        ("Mouth", False),
    ]


def test_a_pdf_is_offered_as_the_file_itself():
    pdf = as_pdf(TITLE, PARAGRAPHS)
    epub = io.BytesIO(as_epub("a.pdf", pdf))
    book = read_book(epub)
    assert open_resource(ZipFile(epub), book.resources[0]).read() == pdf


def test_a_pdfs_headings_are_told_by_their_size():
    prose = textwrap.wrap(PARAGRAPHS[0], 80)
    book = read("a.pdf", pdf_of([["Autumn term", "#Rivers and", "#their basins", *prose]]))
    assert book.title == "Rivers and their basins"
    assert blocks(book) == ["Autumn term", PARAGRAPHS[0]]


@pytest.mark.parametrize("name", ["notes", "index", "exercises", "preface"])
def test_a_files_name_never_keeps_its_text_from_the_analysis(name):
    book = read(f"{name}.txt", PARAGRAPHS[0].encode())
    assert (book.title, book.sections[0].kind, blocks(book)) == (name, "body", PARAGRAPHS[:1])


@pytest.mark.parametrize("opening", [f"{PARAGRAPHS[0]}\n\n## Gauges", "## Objectives\n\nMeasure."])
def test_a_heading_that_is_not_the_title_gives_way_to_the_files_name(opening):
    assert read("Rivers.md", f"{opening}\n\n## Basins\n\nText.".encode()).title == "Rivers"


def test_a_pdf_loses_its_running_heads_and_mends_broken_words():
    places = ("north", "south", "east", "west")
    pages = [
        [
            "River Notes",
            f"Rain in the {place} drains into the chan-",
            f"nel to the {place}.",
            str(n),
        ]
        for n, place in enumerate(places, 1)
    ]
    assert blocks(read("a.pdf", pdf_of(pages)))[-4:] == [
        f"Rain in the {place} drains into the channel to the {place}." for place in places
    ]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("cut.pdf", as_pdf(TITLE, PARAGRAPHS)[:200], "cut.pdf is damaged"),
        ("old.docx", b"\xd0\xcf\x11\xe0 older", "old.docx is damaged"),
        ("empty.md", b"", "empty.md has no text"),
        ("blank.html", b"<html><script>go()</script></html>", "blank.html has no text"),
        ("zip.txt", WRITERS[".docx"](TITLE, PARAGRAPHS), "zip.txt does not hold text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_told_why(name, content, words):
    with pytest.raises(BookError, match=words):
        as_epub(name, content)


def test_a_file_past_the_limit_is_refused_unread():
    with pytest.raises(BookError, match="larger than 50 MB"):
        as_epub("big.txt", bytes(files.MAX_SOURCE_BYTES + 1))


def test_an_unknown_kind_of_file_is_told_the_kinds_that_work(tmp_path):
    (tmp_path / "slides.pptx").write_bytes(b"Slides")
    with pytest.raises(BookError, match=r"slides.pptx is not .* Word \(.docx\)"):
        read_source(tmp_path / "slides.pptx")
