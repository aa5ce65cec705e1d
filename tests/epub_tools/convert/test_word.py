import io
import re
from zipfile import ZipFile

import pytest

from epub_tools.convert.files import as_epub
from tests.epub_tools.convert.documents import formulas, messages, read, texts, tree, words
from tests.epub_tools.small_books import picture, zipped

SPACES = " ".join(
    f'xmlns:{prefix}="http://schemas.openxmlformats.org/{path}"'
    for prefix, path in {
        "w": "wordprocessingml/2006/main",
        "m": "officeDocument/2006/math",
        "r": "officeDocument/2006/relationships",
        "wp": "drawingml/2006/wordprocessingDrawing",
        "a": "drawingml/2006/main",
        "pic": "drawingml/2006/picture",
        "mc": "markup-compatibility/2006",
    }.items()
)


def docx(body, styles="", numbering="", extra=None, **parts):
    parts |= {"document": f"<w:body>{body}</w:body>", "styles": styles, "numbering": numbering}
    members = {
        f"word/{name}.xml": f"<w:{name} {SPACES}>{xml}</w:{name}>" for name, xml in parts.items()
    }
    return zipped(members | (extra or {})).getvalue()


def word(*body, **parts):
    return read("a.docx", docx("".join(body), **parts))


def setting(name, value):
    return f'<w:{name} w:val="{value}"/>'


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def para(content, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{content if '<' in content else run(content)}</w:p>"


def field(instruction, result, inner=""):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    code = f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return begin + code + inner + (result and separate + result) + end


def style(name, content, kind="paragraph"):
    return f'<w:style w:type="{kind}" w:styleId="{name}">{setting("name", name)}{content}</w:style>'


def listed(level, number=1):
    return f"<w:numPr>{setting('ilvl', level)}{setting('numId', number)}</w:numPr>"


def scheme(*levels, start=1):
    rules = "".join(
        f'<w:lvl w:ilvl="{level}">{setting("start", 1 if level else start)}'
        f"{setting('numFmt', form)}{setting('lvlText', text)}{''.join(more)}</w:lvl>"
        for level, (form, text, *more) in enumerate(levels)
    )
    uses = setting("abstractNumId", 0)
    restart = f'<w:lvlOverride w:ilvl="0">{setting("startOverride", 1)}</w:lvlOverride>'
    return (
        f'<w:abstractNum w:abstractNumId="0">{rules}</w:abstractNum>'
        f'<w:num w:numId="1">{uses}</w:num>'
        f'<w:num w:numId="2">{uses}</w:num><w:num w:numId="3">{uses}{restart}</w:num>'
    )


def labels(book):
    """Each item's depth and label, from its style or else from its value."""
    stated = dict(re.findall(r'\.([\w-]+)\{list-style:\w+ "(.*) "', book.css))
    return [
        (len(item.xpath("ancestor::li")), stated.get(item.get("class")) or f"{item.get('value')}.")
        for item in tree(book).iter("li")
    ]


def omml(shorthand):
    """Tags lose their prefix, and text in brackets is a run."""
    runs = re.sub(r"\[(.*?)\]", r"<r><t>\1</t></r>", shorthand).replace(" val=", " m:val=")
    return "<m:oMath>" + re.sub(r"<(/?)(?!w:|/)", r"<\1m:", runs) + "</m:oMath>"


def graphic(kind, inside=""):
    return (
        '<w:r><w:drawing><wp:inline><wp:extent cx="952500"/><wp:docPr descr="Rainfall"/><a:graphic>'
        f'<a:graphicData uri="urn:x/{kind}">{inside}</a:graphicData></a:graphic></wp:inline>'
        "</w:drawing></w:r>"
    )


@pytest.mark.parametrize(
    ("shorthand", "line"),
    [
        ("[ρ=]<f><num>[W]</num><den>[V-1.5]</den></f>", "ρ=W/(V−1.5)"),
        ("<sSubSup><e>[x]</e><sub>[1]</sub><sup>[2]</sup></sSubSup>", "x₁²"),
        ("<rad><radPr><degHide/></radPr><deg/><e>[a+b]</e></rad>", "√(a+b)"),
        ('<d><dPr><endChr val=""/><sepChr val=","/></dPr><e>[a]</e><e>[b]</e></d>', "(a,b"),
        ("<nary><sub>[0]</sub><sup>[1]</sup><e>[x]</e></nary>", "∫₀¹x"),
        ("<sPre><sub>[6]</sub><sup>[14]</sup><e>[C]</e></sPre>", "¹⁴₆C"),
        ('<r><rPr><scr val="double-struck"/></rPr><t>R</t></r>', "ℝ"),
        ("[a]<w:del>[+b]</w:del><w:ins>[+c]</w:ins>", "a+c"),
        ("[a]<r><w:rPr><w:vanish/></w:rPr><t>=5</t></r>", "a"),
        ("<eqArr><e>[a&amp;=b]</e><e>[&amp;=c]</e></eqArr>", "a=b=c"),
    ],
)
def test_equations_keep_their_meaning(shorthand, line):
    book = word(para(run("So ") + omml(shorthand)))
    assert (formulas(book), book.warnings) == ([line], ())


def test_an_equation_on_its_own_line_is_displayed():
    book = word(para(run("If ") + omml("[x]")), para(f"<m:oMathPara>{omml('[y]')}</m:oMathPara>"))
    assert [math.get("display") for math in tree(book).iter("math")] == ["inline", "block"]


def test_lists_count_on_past_other_paragraphs_and_restart_when_told():
    numbering = scheme(("decimal", "%1."), ("lowerLetter", "(%2)"), ("upperRoman", "Case %1.%3"))
    places = [(0, 1), (1, 1), None, (0, 2), (1, 1), (1, 1), (2, 1), (0, 3), (0, 3), (0, 0)]
    body = [para("Step", listed(*place) if place else "") for place in places]
    assert labels(word(*body, numbering=numbering)) == [
        (0, "1."), (1, "(a)"), (0, "2."), (1, "(a)"), (1, "(b)"), (2, "Case 2.I"),
        (0, "1."), (0, "2."),
    ]  # fmt: skip


def test_headings_come_from_outline_levels_and_are_numbered_through_their_styles():
    numbered = f"<w:numPr>{setting('numId', 1)}</w:numPr>"
    styles = (
        style("Kapitel", f"<w:pPr>{numbered}{setting('outlineLvl', 0)}</w:pPr>")
        + style("Teil", f"{setting('basedOn', 'Kapitel')}<w:pPr>{setting('outlineLvl', 1)}</w:pPr>")
        + style("Mine", setting("basedOn", "Teil"))
    )
    numbering = scheme(("decimal", "%1"), ("decimal", "%1.%2", setting("pStyle", "Teil")), start=3)
    body = [para(name, setting("pStyle", name)) for name in ("Kapitel", "Teil", "Mine")]
    book = word(*body, para("Direct", setting("outlineLvl", 2)), styles=styles, numbering=numbering)
    assert texts(book, "h1", "h2", "h3") == ["3 Kapitel", "3.1 Teil", "3.2 Mine", "Direct"]


def test_nothing_that_word_hides_is_stored():
    hides = "<w:rPr><w:vanish/></w:rPr>"
    styles = (
        style("Key", hides)
        + style("Sub", setting("basedOn", "Key"))
        + style("Aside", hides, "character")
    )
    note = '<w:r><w:rPr><w:vanish/></w:rPr><w:footnoteReference w:id="1"/></w:r>'
    body = (
        para(run("One") + run("SECRET", "<w:vanish/>") + note, listed(0)),
        para("SECRET", setting("pStyle", "Sub") + listed(0)),
        para(f"<w:del>{run('SECRET')}</w:del>", listed(0) + "<w:rPr><w:del/></w:rPr>"),
        para(f"<w:ins>{run('Two')}</w:ins><w:moveFrom>{run('SECRET')}</w:moveFrom>", listed(0)),
        para(
            run("SECRET", setting("rStyle", "Aside")) + '<w:r><w:commentReference w:id="1"/></w:r>'
        ),
        para(run("Shown", setting("vanish", 0)), setting("pStyle", "Key")),
        f"<w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc>{para('SECRET')}</w:tc></w:tr></w:tbl>",
        para(run("SECRET", setting("color", "FFFFFF"))),
        para(run("SECRET", setting("highlight", "black"))),
        para(run("SECRET", setting("color", "003366")), '<w:shd w:fill="003366"/>'),
        para(field("IF 1 = 2 ", "", inner=field("REF key", run("SECRET")))),
        para(run("Banner", setting("color", "FFFFFF")), '<w:shd w:fill="003366"/>'),
    )
    file = docx(
        "".join(body),
        styles,
        scheme(("decimal", "%1.")),
        footnotes=f'<w:footnote w:id="1">{para("SECRET")}</w:footnote>',
        comments=f'<w:comment w:id="1">{para("SECRET")}</w:comment>',
        extra={"mammoth/style-map": "comment-reference => sup"},
    )
    with ZipFile(io.BytesIO(as_epub("a.docx", file))) as stored:
        assert not any(b"SECRET" in stored.read(name) for name in stored.namelist())
    book = read("a.docx", file)
    assert (words(book), labels(book)) == ("One Two Shown Banner", [(0, "1."), (0, "2.")])
    assert "colour of its ground" in messages(book)["left-out"]


def test_scripts_symbols_fields_and_text_boxes_are_read():
    styles = style("Power", f"<w:rPr>{setting('vertAlign', 'superscript')}</w:rPr>", "character")
    box = graphic("wordprocessingShape", f"<w:txbxContent>{para('Boxed')}</w:txbxContent>")
    twice = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice>"
    twice += f"<mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    micro = (
        run("m", '<w:rFonts w:ascii="Symbol"/>')
        + '<w:r><w:sym w:font="Symbol" w:char="F057"/></w:r>'
    )
    field = f"<w:fldSimple>{run(' in Table 2')}</w:fldSimple>"
    book = word(
        para(run("10") + run("9", setting("rStyle", "Power")) + micro + field + twice),
        styles=styles,
    )
    assert (words(book), texts(book, "sup"), book.warnings) == ("109μΩ in Table 2 Boxed", ["9"], ())


def test_breaks_part_words_and_fields_without_a_result_are_drawn_or_named():
    breaks = '<w:r><w:t>1</w:t><w:br w:type="page"/><w:t>2</w:t><w:cr/><w:t>3</w:t></w:r>'
    book = word(
        para(breaks + "<w:r><w:ptab/></w:r>" + run("4")),
        para(field('SYMBOL 109 \\f "Symbol"', "") + run("g") + field("LISTNUM", "")),
    )
    assert words(book) == "1 2 3 4 μg"
    assert "Number" in messages(book)["unconverted"]


def test_a_page_header_is_named_unless_it_only_counts_pages():
    book = word(para("Dig."), header1=para("Due on Friday"), footer1=para("Page 1 of 3"))
    assert "left out: the page header or footer “Due on Friday”." in messages(book)["left-out"]


def test_what_cannot_be_shown_is_named_with_its_place():
    def pictured(name):
        return graphic(
            "picture", f'<pic:pic><pic:blipFill><a:blip r:embed="{name}"/></pic:blipFill></pic:pic>'
        )

    links = "".join(
        f'<Relationship Id="{name}" Type="image" Target="{name}"/>' for name in ("a.png", "b.emf")
    )
    extra = {
        "word/_rels/document.xml.rels": '<Relationships xmlns="http://schemas.openxmlformats.org/'
        f'package/2006/relationships">{links}</Relationships>',
        "word/a.png": picture(400, 200),
        "word/b.emf": b"EMF",
    }
    old_equation = '<w:r><w:object><w:OLEObject ProgID="Equation.DSMT4"/></w:object></w:r>'
    parts = graphic("chart") + old_equation + pictured("a.png") + pictured("b.emf")
    book = word(para("Rain", setting("outlineLvl", 0)), para(parts), extra=extra)
    listing = "Chart under “Rain”, Equation under “Rain”, Picture under “Rain”."
    assert listing in messages(book)["unconverted"]
    assert 'aria-label="Chart not shown: Rainfall"' in book.sections[0].html
    assert [image.get("width") for image in tree(book).iter("img")] == ["100"]


def test_a_large_first_letter_a_short_row_and_a_footnote_keep_their_places():
    row = f"<w:tr><w:trPr>{setting('gridBefore', 1)}</w:trPr><w:tc>{para('Late')}</w:tc></w:tr>"
    book = word(
        para("R", '<w:framePr w:dropCap="drop"/>'),
        para(run("ain") + '<w:r><w:footnoteReference w:id="1"/></w:r>'),
        f"<w:tbl>{row}</w:tbl>",
        footnotes=f'<w:footnote w:id="1">{para(run("Or ") + omml("[x]"))}</w:footnote>',
    )
    assert (texts(book, "p")[0], texts(book, "td")) == ("Rain[1]", ["", "Late"])
    assert len(tree(book).xpath("//*[@popover]//math")) == 1
