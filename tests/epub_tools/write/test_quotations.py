import random
import re
from html import unescape
from io import BytesIO
from zipfile import ZipFile

import pytest
from lxml import etree

from epub_tools.book import Span
from epub_tools.read import read_book
from epub_tools.write.edited_quotations import reworded
from epub_tools.write.marks import Mark
from epub_tools.write.quotations import quote, verbatim
from tests import needs
from tests.epub_tools.small_books import files, only_section, read

CONTENTS = re.compile(r"(nav|toc)[^/]*$")
BLANK_PAGE = '<html xmlns="http://www.w3.org/1999/xhtml"><body><p>Blank.</p></body></html>'
HALF = "<mfrac><mn>1</mn><mn>2</mn></mfrac>"
ENERGY = f"<math>{HALF}<mi>m</mi><msup><mi>v</mi><mn>2</mn></msup></math>"


def quoted(body, words=None, **options):
    section = only_section(f"<h1>Tides</h1>{body}")
    start = section.text.index(words) if words else len("Tides")
    return quote(section, start, start + len(words or section.text), **options)


def inside(quotation):
    return quotation.html.removeprefix('<span class="quotation">').removesuffix("</span>")


def mathml(short):
    """ "frac[1 row[x + 1]]" as MathML."""
    markup, open_tags = "", []
    for word in re.findall(r"\w+\[|\]|[^\s\]]+", short):
        if word.endswith("["):
            open_tags.append(f"m{word[:-1]}")
            markup += f"<{open_tags[-1]}>"
        elif word == "]":
            markup += f"</{open_tags.pop()}>"
        else:
            tag = "mn" if word.isdigit() else "mi" if word.isalpha() else "mo"
            markup += f"<{tag}>{word}</{tag}>"
    return f"<math>{markup}</math>"


@pytest.mark.parametrize(
    ("short", "linear"),
    [
        ("frac[1 2] m sup[v 2]", "(1/2)mv²"),
        ("frac[sub[I 0] sqrt[2]]", "I₀/√2"),
        ("a = frac[sub[F net] m]", "a = F_net/m"),
        ("frac[h row[m v]]", "h/(mv)"),
        ("frac[row[a + b] row[2 c]]", "(a+b)/(2c)"),
        ("frac[frac[a b] frac[c d]]", "(a/b)/(c/d)"),
        ("x / frac[a b]", "x/(a/b)"),
        ("3 frac[1 2]", "3 1/2"),
        ("sup[frac[a b] 2]", "(a/b)²"),
        ("sup[sup[x 2] 3]", "(x²)³"),
        ("sup[10 row[− 19]]", "10⁻¹⁹"),
        ("sup[e row[2 x]] y", "e^(2x) y"),
        ("sub[m e] sup[c 2]", "m_e c²"),
        ("subsup[v 0 2]", "v₀²"),
        ("sqrt[2] x", "(√2)x"),
        ("sqrt[2 x]", "√(2x)"),
        ("sup[sqrt[x] 2]", "(√x)²"),
        ("root[x 3] + root[row[x + 1] n]", "∛x+(x+1)^(1/n)"),
        ("underover[∑ row[i = 1] n] sub[x i]", "∑_(i = 1)^n x_i"),
        ("under[lim row[x → 0]] sin x", "lim_(x → 0) sin x"),
        ("over[v -] + over[row[A B] →]", "v̄+vec(AB)"),
        ("multiscripts[U prescripts[] 92 238]", "²³⁸₉₂U"),
        ("( table[tr[td[1] td[− 2]] tr[td[3] td[4]]] )", "(1, −2; 3, 4)"),
        ("A = table[tr[td[1]] tr[td[2]]] x", "A = [1; 2]x"),
        ("table[tr[td[y] td[=] td[2 x]] tr[td[] td[=] td[4]]]", "y = 2x = 4"),
        ("table[tr[td[1] td[] td[2]] tr[td[3] td[] td[]]]", "1, 2; 3"),
        ("frac[1]", "1"),
    ],
)
def test_a_formula_has_a_true_linear_form(short, linear):
    assert quoted(f"<p>{mathml(short)}</p>").text == linear


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>10<sup>3</sup> kg H<sub>2</sub>O, the 4<sup>th</sup></p>", "10³ kg H₂O, the 4th"),
        ("<p>2<sup><i>n</i> + 1</sup> and K<sub>a</sub>x</p>", "2^(n + 1) and K_a x"),
        (f"<p><math>{HALF}</math><i>at</i> or <math>{HALF}</math> in</p>", "(1/2)at or 1/2 in"),
        ("<table><tr><td>Gold</td><td/><td><p>19.32</p></td></tr><tr><td>Ice</td></tr></table>",
         "Gold | | 19.32\nIce"),
        ('<ol start="3"><li>Ebb</li><li><p>Flow</p></li></ol><ul><li>Slack</li></ul>',
         "3. Ebb\n4. Flow\n• Slack"),
        ("<p>Run:</p><pre>if a &lt; b:\n    go()</pre>", "Run:\nif a < b:\n    go()"),
        ('<p>Ebb<a epub:type="noteref" href="#n">2</a> tide<br/>turns</p><p id="n">Low</p>',
         "Ebb tide\nturns\nLow"),
    ],
)  # fmt: skip
def test_scripts_cells_items_and_code_keep_their_meaning(body, text):
    assert quoted(body).text == text


def test_a_formula_comes_whole_and_so_does_its_mark():
    section = only_section(f"<p>It is {ENERGY} in all.</p>")
    at = section.text.index("mv")
    quotation = quote(section, at, len(section.text), [Mark(at, at + 6, "mark", {"id": "hit"})])
    assert quotation.text == "(1/2)mv² in all."
    assert re.sub(' xmlns="[^"]*"', "", inside(quotation)) == (
        f'<mark id="hit">{ENERGY}</mark> <mark>in</mark> all.'
    )


def test_markup_is_balanced_and_has_no_link_or_id():
    body = (
        '<p id="a">The <i>neap <a href="#a" id="b">tide</a></i> &amp; <code>&lt;b&gt; x</code></p>'
    )
    assert inside(quoted(body, "tide & <b>")) == "<i>tide</i> &amp; <code>&lt;b&gt;</code>"
    assert inside(verbatim("<b>")) == "&lt;b&gt;"


def test_other_words_can_stand_for_a_stretch():
    section = only_section("<p>A <b>neap</b> tide (Figure 2) is 10<sup>3</sup> mm.</p>")
    quotation = quote(section, 0, len(section.text), instead={Span(2, 11): "__", Span(11, 22): ""})
    assert quotation.text == "A __ is 10³ mm."


def test_two_equations_or_rows_stay_apart_on_one_line():
    block = '<math display="block"><mi>{}</mi><mo>=</mo><mi>𝑐</mi></math>'
    body = f"<p>So{block.format('a')}{block.format('b')}holds.</p>"
    assert quoted(body).line == "So a = c; b = c holds."


def test_a_script_that_only_a_style_raises_is_a_script():
    assert quoted('<p>10<span style="vertical-align: super">3</span></p>').text == "10³"


def test_a_title_has_the_formulas_of_its_heading():
    section = only_section(
        "<h1>Air and CO<sub>2</sub></h1>", contents=[("1 Air and CO2", "a.xhtml")]
    )
    assert (section.id, section.title) == ("air-and-co2", "1 Air and CO₂")


def test_a_placeholder_reference_names_what_it_leads_to_and_moves_no_offset():
    links = ("#a", "#b", "#c", "b.xhtml", "/gone#fig-ch01_02")
    bodies = {
        "a.xhtml": "<h1>Tides</h1><p>"
        + ", ".join(f'<a href="{href}">[link]</a>' for href in links)
        + '</p><figure id="a"><figcaption><div class="title">CO<sub>2</sub></div> rises.'
        '</figcaption></figure><figure id="b"><figcaption>Figure 1.2 Ebb</figcaption></figure>'
        '<table id="c"><tr><td>Heights</td></tr><tr><td>1</td><td>2</td></tr></table>',
        "b.xhtml": '<h1>Waves</h1><figure id="fig-ch01_02">'
        "<figcaption>Surf. It breaks.</figcaption></figure>",
    }
    section = read(files(bodies, [("Tides", "a.xhtml"), ("Waves", "b.xhtml")])).sections[0]
    assert section.text.startswith("Tides[link], [link]")
    assert quote(section, 5, section.blocks[1].end).text == (
        "Figure “CO₂”, Figure 1.2, Table “Heights”, “Waves”, Figure “Surf”"
    )


def test_an_edited_quotation_keeps_the_formulas_that_are_left_whole():
    original = quoted(f"<p>A <b>store</b> of {ENERGY} for a mass <math><mi>a</mi></math> here.</p>")
    edited = reworded(original, "<A> store of (1/2)mv² for a body.")
    assert (
        edited.html.count("<math") == 1 and "<mfrac>" in edited.html and "&lt;A&gt;" in edited.html
    )
    assert "<math" not in reworded(original, "A store of (1/3)mv².").html


def formulas_by_offset(html):
    """Found by counting characters, with none of the code under test."""
    offset = 0
    for number, part in enumerate(re.split(r"(<math\b.*?</math>)", html, flags=re.S)):
        length = len(unescape(re.sub(r"""<(?:[^>"]|"[^"]*")*>""", "", part)))
        if number % 2:
            yield offset, offset + length, shape(part)
        offset += length


def shape(formula):
    return unescape(re.sub(r"<(\w+)[^>]*/>", r"<\1></\1>", re.sub("<math[^>]*>", "", formula)))


def pages_with_formulas(path, chance):
    """The book with 25 such files, and the others blank: reading them all takes far longer."""
    copy = BytesIO()
    with ZipFile(path) as whole, ZipFile(copy, "w") as part:
        members = {name: whole.read(name) for name in whole.namelist()}
        pages = [name for name in members if name.endswith("html") and not CONTENTS.search(name)]
        formulaic = [name for name in pages if re.search(rb"<(\w+:)?math\b", members[name])]
        blank = set(pages).difference(chance.sample(formulaic, min(25, len(formulaic))))
        for name, content in members.items():
            part.writestr(name, BLANK_PAGE if name in blank else content)
    return read_book(copy)


@pytest.mark.parametrize(
    "name",
    ["college-physics", "chemistry-2e", "statistics-2e", "linear-algebra", "sicp", "anatomy"],
)
def test_any_quotation_has_the_formulas_of_its_range_of_the_page(name):
    chance, compared = random.Random(15), 0
    book = pages_with_formulas(next(needs.corpus("books/textbooks").glob(f"*{name}*")), chance)
    sections = [section for section in book.sections if "<math" in section.html]
    for section in chance.sample(sections, min(25, len(sections))):
        formulas = list(formulas_by_offset(section.html))
        for near, _, _ in chance.choices(formulas, k=8):
            start = max(0, near - chance.randrange(-5, 300))
            end = start + chance.randrange(1, 900)
            quotation = quote(section, start, end, [Mark(near - 3, near + 1, "mark")])
            expected = [
                re.sub(r"<(\w+) [^>]*>", r"<\1>", drawn)
                for first, last, drawn in formulas
                if first < end and start < last
            ]
            found = [
                re.sub(r"<(\w+) [^>]*>", r"<\1>", drawn)
                for _, _, drawn in formulas_by_offset(quotation.html)
            ]
            assert found == expected, (section.id, start, end)
            assert not etree.fromstring(quotation.html).xpath("//@id | //a | //p | //div")
            assert quotation.text.count("/") >= "".join(expected).count("<mfrac>") - (
                quotation.text.count(" choose ")
            )
            compared += len(expected)
    assert compared > 100
