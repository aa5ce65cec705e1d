import io
from zipfile import ZIP_STORED, ZipFile

import pytest
from lxml import etree
from PIL import Image

from epub_tools.read import read_book
from epub_tools.write.annotated_copy import (
    Additions,
    AidLine,
    Box,
    Highlight,
    Picture,
    Popup,
    annotate,
)
from tests import needs
from tests.epub_tools.small_books import edited, files, with_ncx, zipped
from tests.epub_tools.write.copy_checks import errors, faults_in_text, random_additions

BODIES = {
    "a.xhtml": """<hgroup><h1>Tides</h1><p>An outline</p></hgroup><!-- sea --><p>The sea, caf&#233;
        <math><mfenced><mi>sea</mi></mfenced></math> and the <i>open</i> sea, by <a
        href="sub/b.xhtml">the sea wall</a>.</p>""",
    "sub/b.xhtml": "<h1>Waves</h1><p>Wind makes them.</p>",
}
MEMBERS = files(BODIES)


def annotated(members, additions_for):
    source, out = zipped(members), io.BytesIO()
    book = read_book(source)
    unplaced = annotate(source, book, additions_for(book.sections[0].text), out)
    return ZipFile(out), unplaced


def first_page(copy):
    return etree.fromstring(copy.read("EPUB/a.xhtml"))


def at(text, words):
    return text.index(words), text.index(words) + len(words)


def test_a_box_follows_the_heading_and_links_to_a_place_in_another_file():
    box = Box("Before <you> read", (AidLine("Waves", "waves", "2 & a half minutes"),))
    copy, unplaced = annotated(MEMBERS, lambda text: {"tides": Additions((box,))})
    added = first_page(copy).find(".//{*}hgroup").getnext()
    assert "".join(added.itertext()) == "Before <you> readWaves 2 & a half minutes"
    path, fragment = added.find(".//{*}a").get("href").split("#")
    assert f'id="{fragment}"></span>Waves' in copy.read(f"EPUB/{path}").decode()
    assert unplaced == []


def test_a_popup_opens_from_the_very_occurrence_that_was_meant():
    def additions(text):
        return {
            "tides": Additions(
                popups=(Popup(*at(text, "open sea"), "sea", (AidLine("Salt water."),)),)
            )
        }

    page = first_page(annotated(MEMBERS, additions)[0])
    links = page.xpath("//*[@*[local-name()='type']='noteref']")
    assert [(link.text, link.tail) for link in links] == [("open", None), ("sea", ", by ")]
    note = page.find(f".//{{*}}aside[@id='{links[0].get('href')[1:]}']")
    assert "".join(note.itertext()) == "sea: Salt water."


def test_a_picture_joins_the_manifest_in_a_core_type_and_only_web_addresses_link():
    webp = io.BytesIO()
    Image.new("RGB", (4, 3)).save(webp, "WEBP")
    lines = (
        AidLine('A "wave"', picture=Picture(webp.getvalue(), "image/webp")),
        AidLine("Source", url="https://example.org/é?a=1&b=2"),
        AidLine("Not a link", url="javascript:alert(1)"),
    )
    copy, _ = annotated(MEMBERS, lambda text: {"waves": Additions((Box("Aids", lines),))})
    page = etree.fromstring(copy.read("EPUB/sub/b.xhtml"))
    image = page.find(".//{*}img")
    assert (image.get("src"), image.get("alt")) == ("../foreread-1.jpg", 'A "wave"')
    assert Image.open(copy.open("EPUB/foreread-1.jpg")).format == "JPEG"
    assert b'href="foreread-1.jpg" media-type="image/jpeg"' in copy.read("EPUB/book.opf")
    assert page.xpath("//@href") == ["https://example.org/%C3%A9?a=1&b=2"]


def test_a_malformed_file_takes_notes_in_line_and_no_link_leads_into_it():
    def additions(text):
        box = Box("First", (AidLine("Tides", "tides"),))
        return {
            "tides": Additions(highlights=(Highlight(0, 5, "Mine"),)),
            "waves": Additions((box,)),
        }

    copy, _ = annotated(files(BODIES | {"a.xhtml": "<h1>Tides</h1><p>Unclosed"}), additions)
    assert b" [Mine]</em></h1><p>Unclosed</body>" in copy.read("EPUB/a.xhtml")
    assert b'href="../a.xhtml"' in copy.read("EPUB/sub/b.xhtml")


def test_links_never_nest():
    def additions(text):
        words = at(text, "sea wall")
        return {"tides": Additions((), (Popup(*words, "wall", ()),), (Highlight(*words, "Mine"),))}

    copy, unplaced = annotated(MEMBERS, additions)
    assert [type(addition) for addition in unplaced] == [Popup]
    assert first_page(copy).findall(".//{*}a//{*}a") == []
    assert b"Mine" in copy.read("EPUB/a.xhtml")


def test_links_do_not_nest_in_a_file_that_the_spine_lists_twice():
    listed = '<itemref idref="i0"/>'
    source, out = zipped(edited(files(), "EPUB/book.opf", listed, listed * 2)), io.BytesIO()
    book = read_book(source)
    popups = {
        s.id: Additions(popups=(Popup(*at(s.text, "Moon"), "Moon", ()),)) for s in book.sections
    }
    assert len(annotate(source, book, popups, out)) == 1
    assert first_page(ZipFile(out)).findall(".//{*}a//{*}a") == []


def test_a_link_leads_to_the_spines_item_and_not_to_its_fallback():
    data = '<item id="data" href="b.json" media-type="application/json" fallback="i1"/>'
    members = files(BODIES, manifest=data, extra={"EPUB/b.json": "{}"})
    members = edited(members, "EPUB/book.opf", 'idref="i1"', 'idref="data"')
    box = Box("Later", (AidLine("Waves", "waves"),))
    copy, _ = annotated(members, lambda text: {"tides": Additions((box,))})
    assert first_page(copy).xpath("//*[@class='foreread-added']//@href") == ["b.json"]


def test_no_mark_stands_where_epub_2_allows_only_blocks():
    quoted = files("<h1>Tides</h1><blockquote>Bare words</blockquote>")
    copy, _ = annotated(
        with_ncx(quoted, [("Tides", "a.xhtml")]),
        lambda text: {"tides": Additions(highlights=(Highlight(*at(text, "Bare"), "Mine"),))},
    )
    page = copy.read("EPUB/a.xhtml")
    assert b"<blockquote>Bare words</blockquote>" in page and b"Mine" in page


def noted_on(body, words):
    """The page of a copy with a note on these words, the link to the note, and the note."""
    copy, _ = annotated(
        files(body),
        lambda text: {"tides": Additions(highlights=(Highlight(*at(text, words), "Why?"),))},
    )
    page = first_page(copy)
    (link,) = page.iterfind(".//{*}sup/{*}a")
    return page, link.getparent(), page.find(f".//{{*}}aside[@id='{link.get('href')[1:]}']")


@pytest.mark.parametrize("top", "abc")
def test_a_note_on_a_formula_marks_it_quotes_it_and_opens_from_it(top):
    a, b, c = (
        f'<math xmlns="http://www.w3.org/1998/Math/MathML"><mfrac><mi>{letter}</mi><mn>2</mn>'
        "</mfrac></math>"
        for letter in "abc"
    )
    page, link, note = noted_on(f"<h1>Tides</h1><p>Take {a}</p><p>{b}</p><p>and {c}</p>", f"{top}2")
    (marked,) = page.iterfind(".//{*}span[@class='foreread-mark']")
    assert marked.getnext() is link
    for holder in (marked, note):
        assert [part.text for part in holder.find(".//{*}mfrac")] == [top, "2"]
    assert "".join(note.itertext()).endswith("” Why?")
    assert page.xpath("//*[@id=$back]", back=note.find(".//{*}a").get("href")[1:])


def test_a_note_on_tex_quotes_the_formula_and_opens_from_the_words_before_it():
    _, link, note = noted_on(r"<h1>Tides</h1><p>Take \(\frac{m}{V}\) here.</p>", "mV")
    assert link.tail.startswith(r" \(")
    assert [part.findtext("{*}mi") for part in note.find(".//{*}mfrac")] == ["m", "V"]


@pytest.mark.parametrize("encoding", ["utf-16", "windows-1252"])
def test_a_file_keeps_its_encoding(encoding):
    members = MEMBERS | {
        "EPUB/a.xhtml": MEMBERS["EPUB/a.xhtml"]
        .replace("utf-8", encoding)
        .replace("The", "Thé")
        .encode(encoding)
    }
    copy, _ = annotated(
        members,
        lambda text: {"tides": Additions(highlights=(Highlight(*at(text, "café"), "潮\0"),))},
    )
    assert first_page(copy).find(".//{*}span[@class='foreread-mark']").text == "café"
    assert "Note: 潮" in "".join(first_page(copy).itertext())


def test_an_epub_2_copy_gets_no_epub_3_markup():
    members = with_ncx(MEMBERS, [("Tides", "a.xhtml")])
    copy, _ = annotated(
        members, lambda text: {"tides": Additions(highlights=(Highlight(0, 5, "Mine"),))}
    )
    page = copy.read("EPUB/a.xhtml")
    assert b"Mine" in page and b"<aside" not in page and b"epub:type" not in page


def test_a_book_zipped_with_its_folder_gives_a_proper_copy():
    copy, _ = annotated(
        {f"Sea/{name}": data for name, data in reversed(MEMBERS.items())}, lambda text: {}
    )
    first = copy.infolist()[0]
    assert (first.filename, first.compress_type) == ("mimetype", ZIP_STORED)
    assert {name: copy.read(name).decode() for name in copy.namelist()} == MEMBERS


def test_a_copy_of_the_sample_is_valid_and_has_its_text(sample_epub, tmp_path):
    needs.program("epubcheck")
    book, copy = read_book(sample_epub), tmp_path / "copy.epub"
    with copy.open("wb") as out:
        assert annotate(sample_epub, book, random_additions(book), out) == []
    assert faults_in_text(sample_epub, copy) == []
    assert errors(copy) == {}


@pytest.mark.parametrize("name", ["EPUB/a.xhtml", "EPUB/tide.png", "the end record"])
def test_a_store_that_fails_for_a_moment_gives_an_error_and_no_copy_with_holes(name):
    source = zipped(MEMBERS | {"EPUB/tide.png": b"picture"})
    offsets = {info.filename: info.header_offset for info in ZipFile(source).infolist()}
    failing_at = offsets.get(name, len(source.getvalue()) - 22)

    class Flaky(io.BytesIO):
        def read(self, size=-1):
            if self.tell() == failing_at:
                raise OSError("Slow down")
            return super().read(size)

    with pytest.raises(OSError, match="Slow down"):
        annotate(Flaky(source.getvalue()), read_book(source), {}, io.BytesIO())
