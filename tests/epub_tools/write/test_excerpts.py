import pytest

from epub_tools.book import Section
from epub_tools.clean.sanitiser import page_tree
from epub_tools.markup.parser import all_text
from epub_tools.write.excerpts import excerpt

FIGURE = '<figure><img src="files/a.png" alt="A"><figcaption>A lever</figcaption></figure>'


def cut(html, first, last, **options):
    text = all_text(page_tree(html))
    section = Section("s", "s", "S", text, html)
    return excerpt(section, text.index(first), text.rindex(last) + len(last), **options)


@pytest.mark.parametrize(
    ("html", "first", "last", "expected"),
    [
        ("<p>No. Yes &amp; <i>so</i>. No.</p>", "Yes", "so.", "<p>Yes &amp; <i>so</i>.</p>"),
        (f"<p>No</p><p>Yes</p>{FIGURE}<p>No</p>", "Yes", "A l", f"<p>Yes</p>{FIGURE}"),
        (f"{FIGURE}<p>Yes</p>{FIGURE}", "Yes", "Yes", "<p>Yes</p>"),
        ('<p>Yes</p><p><img alt=""></p><p>No</p>', "Yes", "Yes", "<p>Yes</p>"),
        ('<p>So <img alt="x"></p><p>No</p>', "So", "So ", '<p>So <img alt="x"></p>'),
        ("<p>No</p><pre>if a:\n  b</pre>", "if", "b", "<pre>if a:\n  b</pre>"),
        ("<math><mi>x</mi><mn>2</mn></math>", "2", "2", "<math><mi>x</mi><mn>2</mn></math>"),
        ('<h1 id="b-t">Yes</h1>', "Yes", "Yes", "<h3>Yes</h3>"),
        ('<p>A<button popovertarget="b-n">1</button> b</p>', "A", "b", "<p>A b</p>"),
    ],
)
def test_an_excerpt_keeps_the_blocks_of_its_range_and_no_more(html, first, last, expected):
    assert cut(html, first, last) == expected


def test_a_long_table_keeps_its_head_and_the_rows_in_the_range():
    head = "<thead><tr><th>Name</th></tr></thead>"
    rows = "".join(f"<tr><td>row {number}.</td></tr>" for number in range(400))
    html = f"<table>{head}<tbody>{rows}</tbody></table>"
    expected = f"<table>{head}<tbody><tr><td>row 7.</td></tr></tbody></table>"
    assert cut(html, "row 7.", "row 7.") == expected


def test_only_the_books_own_addresses_are_moved():
    html = f'<p><a href="next#b-x">A</a><a href="https://example.org/">B</a></p>{FIGURE}'
    moved = page_tree(cut(html, "A", "lever", address="/book/{}".format))
    assert moved.xpath("//@href | //@src") == [
        "/book/next#b-x",
        "https://example.org/",
        "/book/files/a.png",
    ]
