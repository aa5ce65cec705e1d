"""The text that is read from a PDF's pages."""

import io
import re
import textwrap
from zipfile import ZipFile

import pytest
from PIL import Image

from epub_tools.book import BlockKind, BookError
from epub_tools.convert.files import as_epub, convert
from epub_tools.convert.pdf import limits
from epub_tools.convert.pdf.page_map import printed_pages
from epub_tools.read import read_book
from tests.lessons import LESSONS
from tests.pdfs import Page, build_pdf, photograph, prose, rule, run, runs, text, triangle

PARAGRAPHS = [paragraph for lesson in LESSONS.values() for paragraph in lesson]
OPENING = text(60, 60, "Notes", size=18) + prose(60, 90, PARAGRAPHS[0])


def read(*pages, **options):
    return read_book(io.BytesIO(as_epub("a.pdf", build_pdf(pages, **options))))


def blocks(book, kind=BlockKind.PROSE):
    return [
        section.text[block.start : block.end]
        for section in book.sections
        for block in section.blocks
        if block.kind is kind
    ]


def markup(content):
    """Of what follows the opening, without attributes."""
    html = read(OPENING + content).sections[0].html.split(PARAGRAPHS[0][-20:] + "</p>")[1]
    return re.sub(r" (class|data-\w+|tabindex)=\"[^\"]*\"|</?div[^>]*>", "", html).strip()


def small(words, rise):
    return run(words, size=7, rise=rise)


def shifted(thousandths):
    return f"[{thousandths}] TJ "


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([run("About 10"), small("9", 4), run(" cells")], "About 10<sup>9</sup> cells"),
        ([run("Add H"), small("2", -2), run("O now")], "Add H<sub>2</sub>O now"),
        ([run("Add 1½ cups and 10³ grams")], "Add 1½ cups and 10³ grams"),
        ([run("The l"), shifted(-110), run("¨"), shifted(443), run("oss")], "The löss"),
        ([run("The re"), shifted(445), run("´"), shifted(-112), run("gime")], "The régime"),
        (
            [run("Then "), run('"', "symbol"), run("x "), run("Î", "symbol"), run(" S")],
            "Then ∀x ∈ S",
        ),
        ([run("The pair "), run("h1,2i", "tex")], "The pair ⟨1,2⟩"),
        ([run("A "), run("water table", "bold"), run(" is")], "A <b>water table</b> is"),
        ([run("In "), run("situ", "italic"), run(" use")], "In <i>situ</i> use"),
        ([run("Call "), run("len(x)", "code"), run(" on it")], "Call <code>len(x)</code> on it"),
        ([run("So 1 < 2 & <b>")], "So 1 &lt; 2 &amp; &lt;b&gt;"),
        ([run("So e"), small("x", 4), run("2", size=5, rise=8)], "So e<sup>x²</sup>"),
        ([run("So U"), small("i", -2), run("k", size=5, rise=-4)], "So U<sub>i_k</sub>"),
    ],
)
def test_a_line_reads_as_it_looks(parts, expected):
    assert markup(runs(60, 400, *parts)) == f"<p>{expected}</p>"


ANSWER = text(125, 400, "It is gravel.")
PATCH = "122 -405 80 17 re "


@pytest.mark.parametrize(
    "hidden",
    [
        f"1 g {ANSWER}",
        f"3 Tr {ANSWER}",
        f"{PATCH} f {ANSWER}",
        f"0.8 g {PATCH} f {ANSWER}",
        f"{ANSWER} {PATCH} f",
        f"{ANSWER} 1 g {PATCH} f",
        f"0 0 9 9 re W n {ANSWER}",
        f"{rule(122, 401, 200)} 1 g {ANSWER}",
    ],
    ids=["white", "invisible", "black", "grey", "redacted", "covered", "clipped", "on a blank"],
)
def test_text_that_the_page_does_not_show_is_not_read(hidden):
    assert markup(f"{text(60, 400, 'Which soil?')} q {hidden} Q") == "<p>Which soil?</p>"


@pytest.mark.parametrize("ink", ["0.9 g", f"{PATCH} f 1 g", ANSWER])
def test_faint_white_and_doubled_text_is_read(ink):
    assert markup(f"{ink} {ANSWER}") == "<p>It is gravel.</p>"


def test_struck_words_stay_struck():
    content = text(60, 400, "It costs 40 50 pounds.") + rule(97.5, 396.7, 110)
    assert markup(content) == "<p>It costs <s>40</s> 50 pounds.</p>"


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_page_that_is_shown_turned_reads_forwards(turn):
    words = runs(60, 400, run("Sand "), run("drains ", "bold"), run("fast."))
    assert blocks(read(Page(OPENING + words, entries=f"/Rotate {turn}")))[-1] == "Sand drains fast."


def test_a_question_and_its_marks_are_no_running_heads():
    pages = [
        text(60, 60, f"Question {number}", "bold")
        + prose(60, 90, PARAGRAPHS[number])
        + text(60, 780, f"({marks} marks)")
        for number, marks in enumerate([5, 12, 8], 1)
    ]
    found = re.findall(r"Question \d|\d+ marks", "".join(s.text for s in read(*pages).sections))
    assert found == ["Question 1", "5 marks", "Question 2", "12 marks", "Question 3", "8 marks"]


def test_a_cell_stays_under_its_heading_beside_an_empty_one():
    cells = [(0, 0, "Soil"), (1, 0, "Clay"), (2, 0, "Sand"), (0, 1, "Loam"), (2, 1, "40")]
    cells += [(0, 2, "Silt"), (1, 2, "12")]
    table = markup("".join(text(100 + 80 * x, 400 + 15 * y, cell) for x, y, cell in cells))
    assert re.findall("<td>(.*?)</td>", table)[3:] == ["Loam", "", "40", "Silt", "12", ""]


def test_a_fraction_is_written_in_a_line():
    fraction = text(123, 395, "4", size=8) + rule(123, 397, 127.5) + text(123, 405, "3", size=8)
    content = text(60, 400, "The sum is") + fraction + text(129, 400, "r in all.")
    assert markup(content) == "<p>The sum is (4/3)r in all.</p>"


def test_lists_nest_and_code_keeps_its_indents():
    items = [(60, "1. Dig."), (80, "• Use a spade."), (60, "2. Sieve.")]
    content = "".join(text(x, 400 + 14 * n, item) for n, (x, item) in enumerate(items))
    content += text(60, 470, "for pit in pits:", "code") + text(86.4, 484, "dig(pit)", "code")
    assert markup(content).replace("\n<", "<") == (
        '<ol start="1"><li value="1">Dig.<ul><li>Use a spade.</li></ul></li>'
        '<li value="2">Sieve.</li></ol><pre>for pit in pits:\n    dig(pit)</pre>'
    )


def test_sentences_on_lines_of_their_own_stay_apart():
    lines = ["Sand drains in an hour or two.", "Clay drains in a year or more.", "Silt is between."]
    assert (
        blocks(read("".join(text(60, 100 + 14 * n, each) for n, each in enumerate(lines)))) == lines
    )


def test_a_hyphen_at_a_lines_end_stays_only_where_the_document_spells_it():
    lines = [
        "A well-known rule says that rain will find the chan-",
        "nel that is lowest, and this is the reason for the well-",
        "known floods.",
    ]
    content = "".join(text(60, 100 + 14 * n, line) for n, line in enumerate(lines))
    assert blocks(read(content))[-1] == (
        "A well-known rule says that rain will find the channel that is lowest, "
        "and this is the reason for the well-known floods."
    )


@pytest.mark.parametrize("order", ["by column", "by row", "backwards"])
def test_columns_are_read_one_after_the_other_however_the_file_writes_them(order):
    lines = textwrap.wrap(PARAGRAPHS[1], 40)
    half = (len(lines) + 1) // 2
    placed = [(60 + 250 * (n // half), 400 + 14 * (n % half), line) for n, line in enumerate(lines)]
    keys = {"by column": lambda p: p[0], "by row": lambda p: p[1], "backwards": lambda p: -p[0]}
    content = "".join(text(*each) for each in sorted(placed, key=keys[order]))
    assert " ".join(blocks(read(OPENING + content))) == " ".join(PARAGRAPHS[:2])


def test_a_paragraph_runs_on_past_a_footnote_a_running_head_and_a_figure():
    ending = [
        run("Rain falls on the hills"),
        small("1", 4),
        run(" and runs down to the valley, and on"),
    ]
    note = runs(60, 780, run("1", size=6, rise=3), run("Mostly in winter.", size=8))
    figure = triangle(100, 80, 300, 200) + text(100, 220, "Figure 1: A slope.")
    book = read(
        text(60, 30, "River notes 11") + OPENING + runs(60, 740, *ending) + note,
        text(60, 30, "12 River notes") + figure + text(60, 260, "to the sea."),
    )
    assert (
        blocks(book)[-1]
        == "Rain falls on the hills1 and runs down to the valley, and on to the sea."
    )
    assert blocks(book, BlockKind.FOOTNOTE) == ["1 Mostly in winter."]
    (section,) = book.sections
    assert "River notes" not in section.text
    assert [figure.caption for figure in section.figures] == ["Figure 1: A slope."]
    assert [page.label for page in section.pages] == ["11", "12"]


def test_figures_tables_and_formulas_are_pictures_that_keep_their_words():
    rows = [("Soil", "Pores", "Days"), ("Sand", "0.4", "1"), ("Clay", "0.5", "900")]
    table = "".join(
        text(100 + 80 * x, 400 + 15 * y, cell)
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    )
    pdf = build_pdf(
        [
            OPENING
            + table
            + text(230, 500, "n = 1 + x")
            + text(440, 500, "(1)")
            + photograph(100, 600, 300, 700)
        ]
    )
    epub = io.BytesIO(as_epub("a.pdf", pdf))
    book = read_book(epub)
    assert blocks(book, BlockKind.TABLE) == [cell for row in rows for cell in row]
    assert blocks(book, BlockKind.FORMULA) == ["(1) n = 1 + x"]
    pictures = [
        Image.open(io.BytesIO(ZipFile(epub).read(resource.member))).convert("L")
        for resource in book.resources
        if resource.media_type.startswith("image/")
    ]
    assert [picture.getextrema()[0] < 100 for picture in pictures] == [True] * 3
    assert pictures[1].width / pictures[1].height < 5
    assert pictures[2].width / pictures[2].height == pytest.approx(2, abs=0.1)


def test_a_slides_steps_are_read_once():
    def slide(title, *points):
        lines = (text(30, 80 + 20 * n, f"• {point}") for n, point in enumerate(points))
        return Page(text(30, 40, title, "bold", 16) + "".join(lines), (450, 340))

    steps = [slide("Sand", *["It drains.", "It is loose."][:count]) for count in (1, 2)]
    book = read(*steps, slide("Clay", "It swells."), slide("Clay", "It cracks."))
    assert blocks(book)[-4:] == ["It drains.", "It is loose.", "It swells.", "It cracks."]
    assert book.sections[0].text.count("It drains.") == 1


@pytest.mark.parametrize(
    ("first", "second", "size"),
    [
        (text(30, 80, "Why?"), text(30, 80, "Why? Because."), (595, 842)),
        (text(30, 80, "Sand beats clay"), text(30, 80, "clay beats Sand"), (450, 340)),
        (triangle(30, 80, 200, 200), triangle(200, 80, 30, 200), (450, 340)),
        ("30 -200 40 50 re f ", "30 -200 40 90 re f ", (450, 340)),
        (
            photograph(30, 80, 200, 200),
            photograph(30, 80, 200, 200).replace("40c0", "c040") + text(30, 250, "Clay"),
            (450, 340),
        ),
    ],
    ids=["no slides", "words", "drawings", "bars", "photographs"],
)
def test_a_page_that_is_only_like_the_next_is_kept(first, second, size):
    pages = [Page(text(30, 40, "Soils", "bold", 16) + each, size) for each in (first, second)]
    archive = ZipFile(io.BytesIO(as_epub("a.pdf", build_pdf(pages))))
    assert [page.is_step for page in printed_pages(archive)] == [False, False]


def test_a_warning_names_all_its_pages():
    unnamed = OPENING + runs(60, 400, run("a\1b", "private"))
    (warning,) = read(*[unnamed, OPENING] * 4, unnamed, unnamed).warnings
    assert "pages 1, 3, 5, 7, 9–10" in warning.message


def test_what_cannot_be_read_is_named_by_its_page(capfd):
    unnamed = runs(60, 400, run("The sign "), run("a\1b", "private"), run(" is ours."))
    book = read(OPENING, prose(60, 90, PARAGRAPHS[1]) + unnamed, photograph(0, 0, 595, 842))
    warnings = {warning.code: warning.message for warning in book.warnings}
    assert "page 2" in warnings.pop("pdf-unknown-characters")
    assert "page 3" in warnings.pop("pdf-scanned")
    assert warnings == {}
    assert capfd.readouterr().err == ""


def test_the_text_that_ocr_laid_over_a_scan_is_read():
    book = read(photograph(0, 0, 595, 842) + "3 Tr " + OPENING)
    assert (blocks(book)[-1], book.warnings) == (PARAGRAPHS[0], ())


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (build_pdf([OPENING], locked=True), "a.pdf has a password. Save a copy without one"),
        (build_pdf([OPENING])[:300], "a.pdf is damaged or is not a PDF. Download"),
        (b"", "a.pdf is damaged"),
        (build_pdf([]), "a.pdf is damaged"),
        (build_pdf([""] * 2001), "a.pdf has 2,001 pages, and the limit is 2,000. Split"),
    ],
    ids=["locked", "cut", "empty", "no pages", "long"],
)
def test_a_refusal_gives_cause_and_remedy(content, words, capfd):
    with pytest.raises(BookError, match=words):
        as_epub("a.pdf", content)
    assert capfd.readouterr().err == ""


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.pdf").open("w+b") as source:
        source.truncate(limits.MAX_BYTES + 1)
        with pytest.raises(BookError, match="larger than 500 MB"):
            convert("a.pdf", source, io.BytesIO())
