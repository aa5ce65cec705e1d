"""Nothing in a book runs, loads from elsewhere, or reaches outside its own content."""

import re

import pytest
from lxml import html

from tests.epub_tools.small_books import CHAPTER, codes, edited, files, only_section, picture, read

HOSTILE = [
    "<script>evil()</script>",
    '<p onclick="evil()" style="background:url(https://evil.example/a)">x</p>',
    '<a href="javascript:evil()">x</a><a href=" jav&#9;ascript:evil()">x</a>',
    '<a href="data:text/html,evil">x</a><A HREF="//evil.example">x</A><A HREF="/evil">x</A>',
    '<IMG SRC="https://evil.example/a.png"/><img SRC="//evil.example/a.png"/>',
    '<image src="https://evil.example/a.png"/>',
    '<img src="p.png" srcset="https://evil.example/a.png 2x"/>',
    '<picture><source srcset="https://evil.example/a.png"/><img src="p.png"/></picture>',
    '<video src="v.mp4" poster="https://evil.example/a.png" autoplay="">'
    '<track src="//evil.example"/></video>',
    '<form action="https://evil.example"><input name="evil"/>'
    '<button formaction="evil">x</button></form>',
    '<base href="https://evil.example/"/><meta http-equiv="refresh" content="0;url=evil"/>',
    '<link rel="stylesheet" href="https://evil.example/a.css"/>',
    '<iframe srcdoc="evil"></iframe>',
    '<svg onload="evil()"><script>evil()</script><a href="javascript:evil()"><text>'
    "x</text></a></svg>",
    '<svg><use href="https://evil.example/a.svg#a"/><image href="//evil.example/a.png"/></svg>',
    '<svg><rect fill="url(https://evil.example/a)" style="filter:u\\72l(//evil.example)"/></svg>',
    '<svg><set attributeName="href" to="evil"/><foreignObject><p>evil</p></foreignObject></svg>',
    '<svg><desc><img SRC="//evil.example"/></desc></svg>',
    '<math href="javascript:evil()"><mi onclick="evil()" id="evil" class="evil">x</mi></math>',
    '<math><mtext><table><mglyph><style><img src="x" onerror="evil()"/></style>'
    "</mglyph></table></mtext></math>",
    '<div ID="evil" CLASS="evil" popovertarget="evil" role="evil">x</div>',
    '<style>@import "https://evil.example/a.css"; p { list-style: url(evil) }</style>',
    "<style>@font-face { font-family: a; src: url(https://evil.example/a.woff) }</style>",
    '<style>p::before { content: image-set("evil" 1x) } p { font-weight: var(--evil) }</style>',
]


@pytest.mark.parametrize("broken", ["", "<br>"])
@pytest.mark.parametrize("markup", HOSTILE)
def test_hostile_markup_leaves_no_trace(markup, broken):
    extra = {"EPUB/p.png": picture(), "EPUB/v.mp4": b"film"}
    book = read(files(CHAPTER + markup + broken, extra=extra))
    page = html.fragment_fromstring(book.sections[0].html, create_parent="div")
    for offered in page.find_class("b--absent"):
        assert offered.tag in ("a", "span") and "src" not in offered.attrib
        offered.drop_tree()
    assert "evil" not in html.tostring(page, encoding="unicode").replace("b-evil", "") + book.css
    assert "The Moon pulls the sea." in book.sections[0].text


def test_an_external_entity_is_not_read(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("classified")
    doctype = f'<!DOCTYPE html [<!ENTITY s SYSTEM "{secret.as_uri()}"><!ENTITY own "Luna">]><html '
    book = read(edited(files("<p>&s; &own;</p>"), "EPUB/a.xhtml", "<html ", doctype))
    assert book.sections[0].text == "&s; Luna"


def test_no_path_leads_out_of_the_archive(tmp_path):
    (tmp_path / "p.png").write_bytes(picture())
    sources = [f"{'../' * 20}{tmp_path}/p.png", f"{tmp_path}/p.png", "../../up.png"]
    body = CHAPTER + "".join(f'<img src="{source}"/>' for source in sources)
    book = read(files(body, extra={"../up.png": picture()}))
    assert book.resources == ()
    assert codes(book) == ["missing-resource"]


def test_a_file_is_never_served_as_a_page_or_script():
    manifest = '<item id="x" href="x.png" media-type="text/html"/>'
    body = CHAPTER + '<img src="x.png"/><img src="y.js"/><a href="z.html">z</a>'
    extra = {"EPUB/x.png": picture(), "EPUB/y.js": "1", "EPUB/z.html": "<p/>"}
    book = read(files(body, manifest=manifest, extra=extra))
    assert [(found.path, found.media_type) for found in book.resources] == [
        ("EPUB/x.png", "image/png")
    ]


def test_ids_and_classes_cannot_be_taken_for_ours():
    section = only_section('<h1 id="book" class="bar sheet">Tides</h1><a href="#book">Up</a>')
    assert '<h1 class="b-bar b-sheet" id="b-book">' in section.html


def test_every_rule_is_scoped_and_none_places_or_sizes_anything():
    css = """html, body, :root, *, body ~ div, .bar, #message, a:not(p), p:has(a) {
        font-style: italic; position: fixed; z-index: 9;
        width: 900px; font-size: 9px; background: #fff; color: #000 }
        ~ p, } .x { font-style: italic } @media screen { .y { font-weight: bold } }
        .z::after { content: "a\\"} body { display: none } " } .open { content: "no end"""
    book = read(files(head=f"<style>{css}</style>"))
    assert len(book.css.splitlines()) == 7
    assert all(
        re.fullmatch(
            r'\.book \.b--sheet-\w+[^{},]*(:where\(.*\))?\{([^{}"]|"(\\.|[^"\\])*")*\}', rule
        )
        for rule in book.css.splitlines()
    )
    assert not re.search("position|z-index|width|font-size|background|color", book.css)
