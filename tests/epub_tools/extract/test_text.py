"""What the analysis is handed."""

import pytest

from tests.epub_tools.small_books import CHAPTER, files, only_section, picture, read, spelled


def test_blocks_have_the_kinds_that_markup_and_headings_give():
    section = only_section("""<h1>Tides</h1>
        <section class="learning-objectives"><p>aim</p></section>
        <div>before<p>inner</p>after</div><pre>code</pre><div class="equation">formula</div>
        <table><caption>caption</caption><tr><td>cell</td><td>cell</td></tr></table>
        <p><b>Exercise 2.</b> run-in</p><aside epub:type="footnote">note</aside>
        <h2>Review Questions</h2><h3>Easy</h3><p>question</p><h2>Summary</h2><p>recap</p>
        <h2>References</h2><p>Lamb, 1932</p><h2>Neaps</h2><p>prose</p>""")
    kinds = {
        text: block.kind
        for text, block in zip(spelled(section, section.blocks), section.blocks, strict=True)
    }
    assert {text: kind for text, kind in kinds.items() if kind != "heading"} == {
        "aim": "objectives",
        "before": "prose",
        "inner": "prose",
        "after": "prose",
        "code": "code",
        "formula": "formula",
        "caption": "caption",
        "cell": "table",
        "Exercise 2. run-in": "exercise",
        "note": "footnote",
        "question": "exercise",
        "recap": "summary",
        "Lamb, 1932": "reference",
        "prose": "prose",
    }


def test_terms_emphasis_and_symbols_are_found_however_they_are_marked():
    section = only_section(
        """<p>🌊 <dfn> ebb </dfn> <span class="term">flood</span> <span data-type="term">neap</span>
        <em>slack</em> <span class="c4">bore</span> <span style="font-style: italic">rip</span>
        <code>f()</code> <span class="c5">g()</span> <math><mi>h</mi></math></p>""",
        head="<style>.c4 { font-weight: bold } .c5 { font-family: Courier }</style>",
    )
    assert spelled(section, section.terms) == ["ebb", "flood", "neap"]
    assert spelled(section, section.emphasis) == ["slack", "bore", "rip"]
    assert spelled(section, section.symbols) == ["f()", "g()", "h"]


@pytest.mark.parametrize(
    "entries",
    [
        "<dl><dt>ebb:</dt><dd>the fall</dd><dt>flood</dt> <dd><p>the\n rise</p></dd></dl>",
        "<dl><dfn>ebb</dfn><dd>the fall</dd></dl><dl><dfn>flood</dfn><dd>the rise</dd></dl>",
        "<p><b>ebb</b> the fall</p><p><b>flood</b>—the rise</p>",
        "<ul><li>ebb: the fall</li><li>flood – the rise</li></ul>",
        "<table><tr><td>ebb</td><td>the fall</td></tr><tr><td>flood</td><td>"
        "the rise</td></tr></table>",
    ],
)
def test_glossary_entries_are_read_in_each_common_form(entries):
    book = read(files(f"{CHAPTER}<dl><dt>not</dt><dd>one</dd></dl><h2>Key Terms</h2>{entries}"))
    assert [(e.term, e.definition) for e in book.glossary] == [
        ("ebb", "the fall"),
        ("flood", "the rise"),
    ]
    assert book.sections[0].text[book.glossary[1].offset :].startswith("flood")


def test_a_stray_colon_in_a_glossary_makes_no_entry():
    assert read(files("<h1>Glossary</h1><p>Note: see below.</p><p>More.</p>")).glossary == ()


@pytest.mark.parametrize(
    "index",
    [
        '<ul><li>Moon, <a href="a.xhtml#m">3</a><ul><li>full, <a href="a.xhtml#f">4</a>'
        "</li></ul></li></ul>",
        '<dl><dt><a href="a.xhtml#m">Moon</a></dt><dd><dl><dt><a href="a.xhtml#f">'
        "full</a></dt></dl></dd></dl>",
        '<div>Moon, <a href="a.xhtml#m">3</a><br/>Moon, full, <a href="a.xhtml#f">4</a></div>',
    ],
)
def test_index_entries_lead_to_their_offsets(index):
    bodies = {
        "a.xhtml": '<p>The <a id="m"/>Moon is <a id="f"/>full.</p>',
        "i.xhtml": f"<h1>Index</h1>{index}",
    }
    book = read(files(bodies, [("Tides", "a.xhtml"), ("Index", "i.xhtml")]))
    assert [(e.term, e.section, e.offset) for e in book.index] == [
        ("Moon", "tides", 4),
        ("Moon, full", "tides", 12),
    ]


def test_previous_and_next_links_are_not_cross_references():
    links = (
        '<nav><a href="a.xhtml">Up</a></nav><a rel="prev" href="a.xhtml">Back</a>'
        ' <a href="a.xhtml">tides</a>'
    )
    section = read(files({"a.xhtml": CHAPTER, "b.xhtml": f"<h1>Waves</h1>{links}"})).sections[1]
    assert spelled(section, section.links) == ["tides"]


def test_the_lines_of_a_caption_do_not_run_together():
    section = only_section(
        '<figure><svg/><figcaption>Fig. 1<div class="title">Tides</div>H<sub>2</sub>O rises<br/>'
        "twice</figcaption></figure>"
    )
    assert section.figures[0].caption == "Fig. 1 Tides H2O rises twice"


def test_figures_come_with_their_captions_and_an_anchor():
    section = only_section(
        """<figure><figcaption>First</figcaption><img src="p.png" alt="x"/></figure>
        <div class="figure"><img src="p.png"/><p class="caption">Second</p></div>
        <figure><svg viewBox="0 0 1 1"/><figcaption>Third</figcaption></figure>
        <div><img src="p.png"/></div><div class="caption">Fourth</div>""",
        extra={"EPUB/p.png": picture()},
    )
    assert [(f.path, f.caption) for f in section.figures] == [
        ("EPUB/p.png", "First"),
        ("EPUB/p.png", "Second"),
        ("", "Third"),
        ("EPUB/p.png", "Fourth"),
    ]
    assert all(f'id="{figure.anchor}"' in section.html for figure in section.figures)


def test_print_pages_come_from_the_text_and_from_the_page_list():
    members = files(
        '<p>ab<span epub:type="pagebreak" title="iv"/>cd<a id="Page_5"/>ef<i id="x">g</i></p>'
    )
    pages = '<nav epub:type="page-list"><ol><li><a href="a.xhtml#x">6</a></li></ol></nav></body>'
    members["EPUB/nav.xhtml"] = members["EPUB/nav.xhtml"].replace("</body>", pages)
    (section,) = read(members).sections
    assert [(page.label, page.offset) for page in section.pages] == [("iv", 2), ("5", 4), ("6", 6)]
