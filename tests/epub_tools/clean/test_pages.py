"""Pages are faithful to the book."""

import io

import pytest
from lxml import html

from epub_tools.write.marks import Mark, apply_marks
from lti_app.course.books import read_upload
from lti_app.demo.app import add_demo_book
from tests.browsing import PHONE, accessibility_faults, scrolls_sideways
from tests.epub_tools.small_books import (
    CHAPTER,
    PROSE,
    codes,
    edited,
    files,
    only_section,
    picture,
    read,
    zipped,
)

X_PLUS_1 = "<mrow><mi>x</mi><mo>+</mo><mn>1</mn></mrow>"


@pytest.mark.parametrize(
    ("mathml", "shown"),
    [
        (f"<mn>2</mn><mfenced>{X_PLUS_1}</mfenced>", "2(x+1)"),
        (
            '<mfenced open="[" close="" separators="; ,"><mi>a</mi><mi>b</mi><mi>c</mi><mi>'
            "d</mi></mfenced>",
            "[a;b,c,d",
        ),
        ('<mi mathvariant="double-struck">R</mi><mi mathvariant="bold">v</mi>', "ℝ𝐯"),
        ('<mi mathvariant="fraktur">C</mi><mi mathvariant="script">L</mi>', "ℭℒ"),
        (
            '<mstyle mathvariant="bold"><mi>α</mi><mn>1</mn><mi mathvariant="normal">d</mi>'
            "</mstyle>",
            "𝛂𝟏d",
        ),
        ('<mi fontweight="bold" fontstyle="italic">F</mi>', "𝑭"),
        (
            "<semantics><mi>x</mi><annotation>tex</annotation><annotation-xml><ci>y</ci>"
            "</annotation-xml></semantics>",
            "x",
        ),
        ("<mi>e<mn>2</mn>f</mi><mtext>a<mspace/>b</mtext><use><mi>c</mi></use>", "e2fabc"),
        ("<apply><plus/><ci>x</ci><cn>1</cn></apply>", "plus(x,1)"),
        ("<maction><mi>x</mi><mtext>tip</mtext></maction>", "x"),
        (
            "<mtable><mlabeledtr><mtd><mn>1</mn></mtd><mtd><mi>x</mi></mtd></mlabeledtr></mtable>",
            "x1",
        ),
        ("\n <mi>a</mi>\n <mo>&lt;</mo>\n <mtext> </mtext>\n <mi>b</mi>\n", "a< b"),
    ],
)
@pytest.mark.parametrize("prefixed", [False, True])
def test_mathml_is_rewritten_so_that_browsers_show_what_it_means(mathml, shown, prefixed):
    formula = f'<math xmlns="http://www.w3.org/1998/Math/MathML">{mathml}</math>'
    if prefixed:
        formula = formula.replace("<", "<m:").replace("<m:/", "</m:").replace("xmlns", "xmlns:m")
    section = only_section(f"<p>{formula}</p>")
    assert section.text == html.fromstring(section.html).text_content() == shown


def test_a_style_on_a_whole_formula_reaches_its_letters():
    section = only_section(
        '<p><math mathvariant="bold"><mi>v</mi></math><math><mi>v</mi></math></p>'
    )
    assert section.text == "𝐯v"


def test_enclosures_and_table_rules_become_classes():
    section = only_section("""<math><menclose notation="box updiagonalstrike"><mi>x</mi></menclose>
        <mtable columnlines="solid" columnalign="right left">
        <mtr><mtd/><mtd/></mtr></mtable></math>""")
    assert '<mrow class="b--box b--updiagonalstrike">' in section.html
    assert '<mtd columnalign="right"></mtd><mtd columnalign="left" class="b--left">' in section.html


@pytest.mark.parametrize(
    ("body", "shown", "formulas"),
    [
        (r'<p>So <span class="math">\(a &lt; b\)</span>.</p>', "So a<b.", 1),
        (
            r'<div class="math">\[\begin{aligned} a &amp;= 1 \\ b &amp;= 2 \end{aligned}\]</div>',
            "a=1b=2",
            1,
        ),
        (r"<p>If \(x^2\) <i>and</i> $$\alpha$$ hold</p>", "If x2 and α hold", 2),
        (
            r"<p>From $5 to $6, \(sic\) <code>\(x^2\)</code></p>",
            r"From $5 to $6, \(sic\) \(x^2\)",
            0,
        ),
    ],
)
def test_tex_is_typeset_and_prices_and_code_are_not(body, shown, formulas):
    section = only_section(body)
    assert (section.text, section.html.count("<math")) == (shown, formulas)


@pytest.mark.parametrize("tex", [r"\(\nosuchcommand x\)", r"\(\left( x^^\)"])
def test_tex_that_cannot_be_typeset_stays_as_written(tex):
    book = read(files(f'<span class="math">{tex}</span>'))
    assert (book.sections[0].text, codes(book)) == (tex, ["unreadable-formula"])


def test_images_load_lazily_with_their_size_reserved():
    extra = {
        "EPUB/a b.png": picture(40, 30),
        "EPUB/d.svg": '<svg width="100%" viewBox="0 0 80 20"/>',
    }
    body = (
        '<img src="a%20b.png"/><img src="a b.png" style="width: 20px"/>'
        '<object data="d.svg">Chart</object>'
    )
    images = html.fromstring(only_section(body, extra=extra).html).findall(".//img")
    assert [
        [image.get(name) for name in ("src", "width", "height", "loading", "alt")]
        for image in images
    ] == [
        ["files/EPUB/a%20b.png", "40", "30", "lazy", ""],
        ["files/EPUB/a%20b.png", "20", "15", "lazy", ""],
        ["files/EPUB/d.svg", "80", "20", "lazy", "Chart"],
    ]


def test_a_recording_plays_from_the_first_source_that_the_book_has():
    body = CHAPTER + '<audio><source src="gone.ogg"/><source src="s.mp3"/></audio>'
    section = only_section(body, extra={"EPUB/s.mp3": b"sound"})
    assert '<audio src="files/EPUB/s.mp3" controls="" preload="none">' in section.html


def test_an_image_in_a_foreign_format_shows_its_fallback():
    manifest = '<item id="t" href="p.psd" fallback="p"/><item id="p" href="p.png"/>'
    section = only_section(
        '<img src="p.psd"/>', manifest=manifest, extra={"EPUB/p.psd": b"x", "EPUB/p.png": picture()}
    )
    assert 'src="files/EPUB/p.png"' in section.html


def test_a_drawing_keeps_its_paint_and_its_inner_references():
    section = only_section("""<svg xmlns:xlink="http://www.w3.org/1999/xlink" width="8" height="4">
        <linearGradient id="g"/><rect id="r" style="fill: url('#g'); stroke: red"/>
        <use xlink:href="#r"/></svg>""")
    for kept in (
        'viewBox="0 0 8 4"',
        'id="b-svg1-g"',
        'fill="url(#b-svg1-g)"',
        'stroke="red"',
        'href="#b-svg1-r"',
    ):
        assert kept in section.html


def test_a_switch_shows_its_default_when_no_case_suits():
    switch = """<epub:switch><epub:case
        required-namespace="urn:chemistry">odd</epub:case><epub:default><p>water</p></epub:default></epub:switch>"""
    assert only_section(switch).text == "water"


def test_a_footnote_goes_to_the_page_that_cites_it_and_an_endnote_is_copied():
    bodies = {
        "a.xhtml": """<h1>Tides</h1><p>Ebb<a href="#f"><sup>1</sup></a>, flood<a epub:type="noteref"
            href="n.xhtml#e">2</a></p><h1 id="w">Waves</h1><p>Wind</p><div
            class="footnote" id="f">Foot</div>""",
        "n.xhtml": '<h1>Endnotes</h1><ol><li id="e">End</li></ol>',
    }
    tides, waves, notes = read(
        files(bodies, [("Tides", "a.xhtml"), ("Waves", "a.xhtml#w")])
    ).sections
    page = html.fromstring(tides.html)
    opened = [
        page.get_element_by_id(mark.get("popovertarget")).text for mark in page.iter("button")
    ]
    assert opened == ["Foot", "End"]
    assert (waves.text, notes.text) == ("WavesWind", "EndnotesEnd")


@pytest.fixture
def show(site, student, open_page):
    def show(members, **options):
        upload = read_upload("book.epub", io.BytesIO(zipped(members).getvalue()))
        section = upload.book.sections[0]
        return open_page(
            student, f"books/{add_demo_book(site, upload).book_id}/{section.id}", **options
        ), section

    return show


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_dense_page_fits_a_phone_and_its_note_opens_without_script(show, scheme):
    row = "<tr>" + "<td>measurement</td>" * 9 + "</tr>"
    body = f"""<h1>Tides</h1><p class="navy">Ebb<a epub:type="noteref" href="#n">1</a>
        <math>{X_PLUS_1 * 20}</math></p><table>{row * 2}</table><pre>\n\n{"code " * 40}&#13;</pre>
        <math display="block">{X_PLUS_1 * 20}</math><p class="yellow">{PROSE * 30}</p>
        <img src="p.png" alt="Sea"/><aside epub:type="footnote" id="n"><p>The fall.</p></aside>"""
    head = (
        "<style>"
        "body { color: #000; background: #fff }"
        ".navy { color: navy } .yellow { color: yellow }</style>"
    )
    members = files(body, head=head, extra={"EPUB/p.png": picture(2000, 100)})
    page, section = show(members, color_scheme=scheme, **PHONE)
    assert not scrolls_sideways(page)
    scrolling = "all => all.filter(e => e.scrollWidth > e.clientWidth).length"
    assert page.locator("#book [tabindex]").evaluate_all(scrolling) == 4
    assert page.locator("#book").text_content() == section.text
    assert accessibility_faults(page) == []
    page, _ = show(members, java_script_enabled=False, **PHONE)
    page.locator("#book button").click()
    assert page.locator("#book :popover-open").bounding_box()["y"] < 740


def test_vertical_and_right_to_left_text_keep_their_direction(show):
    members = files(head="<style>html { -epub-writing-mode: vertical-rl }</style>")
    page, _ = show(edited(members, "EPUB/a.xhtml", "<html ", '<html dir="rtl" '))
    style = page.locator("#book p").evaluate(
        "p => [getComputedStyle(p).writingMode, getComputedStyle(p).direction]"
    )
    assert style == ["vertical-rl", "rtl"]


def test_a_browser_finds_the_same_text_under_marks_that_cross_everything(show):
    body = """<h1>Tides</h1><table>\n<tr>\n<td>a</td> <td>b</td>\n</tr>stray</table>
        <p>c<div>d</div></p>
        <ul> <li><a href="#x">e <a href="#x">f</a></a></li> </ul>
        <pre id="x">\n\ng</pre><ruby>h<rt>i</rt></ruby>"""
    page, section = show(files(body))
    marks = [
        Mark(start, len(section.text) - start, tag) for start in range(12) for tag in ("a", "mark")
    ]
    parsed = "html => Object.assign(document.createElement('div'), {innerHTML: html}).textContent"
    assert page.evaluate(parsed, apply_marks(section.html, marks)) == section.text


def test_cells_keep_a_width_that_suits_their_words():
    cells = ["7", "pH &lt; 7", "Bending to the side", PROSE]
    section = only_section(f"<table><tr><td>{'</td><td>'.join(cells)}</td></tr></table>")
    widths = [cell.get("class") for cell in html.fromstring(section.html).iter("td")]
    assert widths == [None, "b--unbroken", "b--phrase", "b--wordy"]


def test_a_websites_arrows_are_left_out():
    body = '<a href="a.xhtml"><img src="p.png" alt="Next"/></a><img src="p.png" alt="Up"/>'
    section = only_section(body, extra={"EPUB/p.png": picture()})
    assert html.fromstring(section.html).xpath("//img/@alt") == ["Up"]
