from hypothesis import given
from hypothesis import strategies as st

from epub_tools.clean.sanitiser import page_tree
from epub_tools.write.marks import Mark, apply_marks
from tests.epub_tools.small_books import only_section

SECTION = only_section("""<h1>Tides &amp; 🌊</h1><p
    title="a > b">The <b>Mo<i>on</i></b>&nbsp;pulls<br/>
    <a href="https://example.org">the <i>sea</i></a> by
    <math><mi>G</mi><mo>&lt;</mo><mn>2</mn></math>.</p>
    <table>\n<tr> <td>high</td> <td>low</td> </tr>\n</table><pre>a\n  b</pre>
    <svg><svg><text>in</text></svg><text>out</text></svg><ul> <li>last</li> </ul>""")
OFFSETS = st.integers(0, len(SECTION.text) + 2)


def marked_offsets(tree):
    """The offsets that each mark's pieces cover, and those in formulas and drawings."""
    covered = {}

    def walk(element, offset):
        start = offset
        offset += len(element.text or "")
        for child in element:
            offset = walk(child, offset) + len(child.tail or "")
        name = "island" if element.tag in ("math", "svg") else element.get("data-mark")
        covered.setdefault(name, set()).update(range(start, offset))
        return offset

    walk(tree, 0)
    return covered


@given(st.lists(st.tuples(OFFSETS, OFFSETS, st.sampled_from(["a", "mark"])), max_size=8))
def test_any_marks_keep_the_text_and_cover_just_their_offsets(drawn):
    marks = [Mark(*place, {"data-mark": str(n), "id": f"m{n}"}) for n, place in enumerate(drawn)]
    tree = page_tree(apply_marks(SECTION.html, marks))
    assert "".join(tree.itertext()) == SECTION.text
    assert tree.xpath("//a//a | //math//*[@data-mark] | //svg//*[@data-mark]") == []
    assert tree.xpath("(//table | //tbody | //tr | //ul)/*[@data-mark]") == []
    ids = tree.xpath("//@id")
    assert len(ids) == len(set(ids))
    covered = marked_offsets(tree)
    letters = {n for n, letter in enumerate(SECTION.text) if not letter.isspace()} - covered[
        "island"
    ]
    for number, mark in enumerate(marks):
        found, wanted = (
            covered.get(str(number), set()) & letters,
            set(range(mark.start, mark.end)) & letters,
        )
        assert found == wanted if mark.tag == "mark" else found <= wanted


def test_a_link_stays_whole_across_a_highlight_and_its_attributes_stay_text():
    marks = [Mark(0, 6, "mark"), Mark(4, 8, "a", {"title": '"><b>'})]
    assert apply_marks("<p>The Moon</p>", marks) == (
        '<p><mark>The </mark><a title="&quot;&gt;&lt;b&gt;"><mark>Mo</mark>on</a></p>'
    )


def test_a_highlight_takes_a_whole_formula():
    formula = "<math><mi>a</mi><mi>b</mi></math>"
    assert apply_marks(formula, [Mark(1, 2, "mark")]) == f"<mark>{formula}</mark>"
