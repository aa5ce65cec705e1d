"""What particular producers write into an EPUB."""

import pytest

from epub_tools.write.source_text import SourceText
from tests.epub_tools.small_books import codes, files, only_section, page, read, with_ncx

PHI = '<math><semantics><mi>ϕ</mi><annotation encoding="TeX">\\phi</annotation></semantics></math>'
KATEX = f'<span class="katex"><span>{PHI}</span><span class="katex-html">phi</span></span>'


def test_soft_hyphens_are_not_part_of_the_text_yet_it_is_found_in_the_source():
    body = "<h1>Ti&shy;des</h1><p>Po\xadros&#173;i\u200bty is the share that is emp&#xAD;ty.</p>"
    (section,) = read(files(body, [("Ti\xaddes", "a.xhtml")])).sections
    assert (section.title, section.text) == ("Tides", "TidesPorosity is the share that is empty.")
    source = SourceText({"a": (markup := page(body))})
    (matches,) = source.align([section], ["a"])
    ((_, start, end),) = source.pieces(section, matches, 5, 13)
    assert markup[start:end] == "Po\xadros&#173;i\u200bty"


def test_katex_gives_its_formula_once():
    section = only_section(f'<p>So <span class="katex-display">{KATEX}</span> grows.</p>')
    assert (section.text, 'display="block"' in section.html) == ("So ϕ grows.", True)


@pytest.mark.parametrize(
    ("listed", "heading", "title"),
    [
        (f"The {PHI} scale", f"The {PHI} scale", "The ϕ scale"),
        (f"The {KATEX} scale", f"The {KATEX} scale", "The ϕ scale"),
        (r"The \(x^2\) law", r"The \(x^2\) law", "The x² law"),
        ("I. &lt;em&gt;In situ&lt;/em&gt;", "<em>In situ</em>", "I. In situ"),
        ("CO&lt;sub&gt;2&lt;/sub&gt;", "CO<sub>2</sub>", "CO₂"),
        ("Using &lt;b&gt;x&lt;/b&gt;", "Using &lt;b&gt;x&lt;/b&gt;", "Using <b>x</b>"),
    ],
)
def test_a_title_reads_as_its_heading_does(listed, heading, title):
    members = files(f"<h1>{heading}</h1><p>Text.</p>", [(listed, "a.xhtml")])
    for book in (members, with_ncx(members, [(listed, "a.xhtml")])):
        assert read(book).sections[0].title == title


def test_a_link_by_id_alone_finds_the_one_place_with_that_id():
    bodies = {
        "a.xhtml": '<h1>A</h1><p><a href="#drains">One</a> <a href="#twice">Two</a></p>',
        "b.xhtml": '<h1>B</h1><p id="drains">Drains</p><p id="twice">B</p>',
        "c.xhtml": '<h1>C</h1><p id="twice">C</p>',
    }
    book = read(files(bodies, [(name[0].upper(), name) for name in bodies]))
    assert 'href="b#b-drains"' in book.sections[0].html
    assert codes(book) == ["broken-link"]
    assert ": #twice under “A”." in book.warnings[0].message


def test_a_drawing_is_painted_by_whichever_selector_wins():
    css = '[data-kind="t"] > rect[data-frame]{fill:none} rect{fill:red} #d :not(rect){stroke:blue}'
    shapes = '<g data-kind="t"><rect data-frame="1"/><rect/><rect style="fill:tan"/></g>'
    section = only_section(f'<svg id="d"><style>{css}</style>{shapes}</svg>')
    painted = '<g stroke="blue"><rect fill="none"></rect><rect fill="red"></rect><rect fill="tan">'
    assert painted in section.html
