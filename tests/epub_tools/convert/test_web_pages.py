import pytest

from epub_tools.book import BookError
from tests.epub_tools.convert.documents import formulas, messages, read, texts, tree, words
from tests.epub_tools.small_books import PROSE, files, picture, zipped

TEXT = f"<p>{PROSE * 3}</p>"
MATHML = "<math><msup><mi>x</mi><mn>2</mn></msup></math>"
MATHJAX = '<script src="mathjax.js"></script>'


def folder(members):
    return read("Week 1.zip", zipped(members).getvalue())


@pytest.mark.parametrize(
    "body",
    [
        f'<h3>Menu</h3><div role="main"><h1>Tides<a href="#t">¶</a></h1>{TEXT}</div>Powered by',
        f'<main><div class="md-sidebar">Menu</div><b>Edit</b>'
        f"<article><h1>Tides</h1>{TEXT}</article></main>",
        f"<main><h1>Tides</h1>Read Edit"
        f'<div id="mw-content-text">{TEXT}<div class="navbox">Seas</div></div></main>',
        f'<header><h1>My site</h1></header><nav @click="go">Home</nav>'
        f"<h1>Tides</h1>{TEXT}<footer>©</footer>",
        f"<header><h1>Tides</h1></header><form>{TEXT}<input></form>",
        f'<p class="c0 title">Tides</p>{TEXT}'
        '<div><p><a href="#cmnt_ref1">[a]</a>Cut this?</p></div>',
    ],
)
def test_a_page_is_read_without_its_site(body):
    book = read("a.html", f"<title>Tides | Site</title><body>{body}")
    assert (book.title, words(book), book.warnings) == ("Tides", f"Tides {PROSE * 3}".strip(), ())


def test_styles_that_carry_meaning_become_tags():
    css = """span{font-weight:400;vertical-align:baseline} .a,.z{font-weight:700}
        p > .b{vertical-align:super} @media print{.c{font-weight:bold}} .key{display:none}
        .lst-k-1>li:before{content:counter(lst-ctn-k-1,lower-latin)}"""
    book = read(
        "a.html",
        f"""<style>{css}</style><h1>Life</h1><p><span class="a">Mass</span>
        10<span class="a b">9</span> CO<span style="vertical-align: sub">2</span>
        <span class="c">m</span><span
        style="position:relative;top:-4.0pt">3</span> <span class="key">It is gravel.</span></p>
        <ol class="lst-k-1"><li>Sand</li></ol>""",
    )
    assert (texts(book, "b"), texts(book, "sup"), texts(book, "sub")) == (
        ["Mass", "9"],
        ["9", "3"],
        ["2"],
    )
    assert (words(book), tree(book).xpath("//ol/@type")) == ("Life Mass 109 CO2 m3 Sand", ["a"])
    assert "hidden text under “Life”" in messages(book)["left-out"]


@pytest.mark.parametrize(
    "source",
    [
        f'<span class="katex"><span class="katex-mathml">{MATHML}</span><span>x2</span></span>',
        f"<mjx-container><mjx-math>x2</mjx-math>"
        f"<mjx-assistive-mml>{MATHML}</mjx-assistive-mml></mjx-container>",
        f'<span class="mwe-math-element"><span style="display:none">{MATHML}</span>'
        '<img src="x"></span>',
        '<span class="MathJax_Preview"></span><span class="MathJax">x2</span>'
        '<script type="math/tex">x^2</script>',
        '<span class="math inline">x^2</span>',
        "<math-renderer>$x^2$</math-renderer>",
        '<img class="equation_image" src="https://lms.example/x" data-equation-content="x^2">',
        "<b>\\[<br>x^2<br>\\]</b>",
        f"{MATHJAX}\\begin{{equation}}x^2\\end{{equation}}",
        """<script>MathJax = {tex: {inlineMath: [['$', '$']],
           macros: {one: "{x}", sq: ["{#1}^2", 1]}}}</script>$\\sq\\one$""",
    ],
)
def test_every_way_of_publishing_a_formula_gives_it_once(source):
    book = read("a.html", f"<p>So {source}.</p>")
    assert (formulas(book), words(book), book.warnings) == (["x²"], "So x2.", ())


def test_a_saved_page_brings_its_pictures_and_styles():
    book = folder(
        {
            "Tides.html": '<link rel="stylesheet" href="Tides_files/s.css"><h1>Tides</h1>'
            '<p>m<span class="up">2</span><img src="./Tides_files/a%20b.PNG"><img src="no.png">',
            "Tides_files/a b.png": picture(),
            "Tides_files/s.css": ".up{vertical-align:super}",
            "Tides_files/advert.html": "<p>Buy</p>",
            "__MACOSX/._Tides.html": "x",
        }
    )
    assert (book.title, words(book), texts(book, "sup")) == ("Tides", "Tides m2", ["2"])
    assert (len(book.resources), list(messages(book))) == (1, ["missing-resource"])
    assert "no.png under “Tides”" in messages(book)["missing-resource"]


def test_a_folders_documents_are_chapters_that_link_to_each_other():
    book = folder(
        {
            "notes/part 10.md": f"# Waves\n\n{PROSE} ![[moon.png|20]]\n\n## Surf\n\nIt breaks.",
            "notes/part 2.md": f"# Tides\n\n{PROSE} See [[part 10#Surf]].",
            "notes/attachments/moon.png": picture(),
            "notes/.obsidian/help.md": "# Help",
            "notes/slides.pptx": b"x",
            "notes/old.docx": b"x",
        }
    )
    assert (book.title, [s.title for s in book.sections]) == ("Week 1", ["Tides", "Waves"])
    assert tree(book).xpath("//a/@href | //img/@width") == ["waves#b-surf", "20"]
    assert list(messages(book)) == ["left-out"]
    assert all(name in messages(book)["left-out"] for name in ("slides.pptx", "old.docx"))


def test_an_opening_page_names_and_orders_the_rest():
    book = folder({"a.md": "# Last", "b.md": "# First", "README.md": "# Seas\n\n[B](b.md)"})
    assert (book.title, [s.title for s in book.sections]) == ("Seas", ["Seas", "First", "Last"])


def test_a_zip_may_be_a_renamed_epub_but_must_hold_a_document():
    assert folder(files()).title == "The Sea"
    with pytest.raises(BookError, match="Week 1.zip holds no Markdown.*upload each EPUB or PDF"):
        folder({"a.pdf": b"x"})


@pytest.mark.parametrize(
    ("style", "tag"),
    [
        ("vertical-align:.5em", "sup"),
        ("vertical-align:text-top;font-size:70%", "sup"),
        ("position:relative;bottom:0.5em", "sup"),
        ("font-variant-position:super", "sup"),
        ("vertical-align:-25%", "sub"),
        ("text-decoration-line:line-through", "s"),
    ],
)
def test_every_way_of_styling_a_script_is_read(style, tag):
    assert texts(read("a.html", f'<p>It is 10<span style="{style}">9</span>.'), tag) == ["9"]


def test_nothing_that_a_page_hides_is_shown():
    hidden = [
        *(f'span style="{s}"' for s in ("opacity:0", "font-size:0", "color:#FFF", "mso-hide:all")),
        *(f"{tag} hidden" for tag in ("label", "form", "center", "my-answer")),
        *(f"div class={name}" for name in ("layered", "unprinted", "d-none")),
    ]
    book = read(
        "a.html",
        "<style>@layer a{.layered{display:none}} @media not print{.unprinted{display:none}}</style>"
        + "".join(f"<{tag}>It is gravel.</{tag.split()[0]}>" for tag in hidden)
        + '<details><p hidden>It is gravel.</p></details><p class="d-none d-md-block">Which</p>'
        + '<p style="background:navy"><span style="color:white">soil?</span></p>',
    )
    assert (words(book), [*messages(book)]) == ("Which soil?", ["left-out"])
