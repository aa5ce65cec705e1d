import pytest

from epub_tools.clean.sanitiser import page_tree
from epub_tools.markup.parser import all_text
from epub_tools.write.veils import Veil, apply_veils

PAGE = (
    '<p>One &amp; <i>two</i> three</p><ol><li>four</li><li><p id="a">five</p><p>six</p></li></ol>'
    "<table><tbody><tr><td>seven</td><td>x<math><mn>8</mn></math></td></tr></tbody></table>"
)
TEXT = all_text(page_tree(PAGE))


@pytest.mark.parametrize("start", range(0, len(TEXT), 3))
def test_a_veil_takes_out_its_words_alone_and_moves_no_offset(start):
    for end in range(start, len(TEXT) + 1):
        if end == start + 1:  # which may be a bare space
            continue
        page = page_tree(apply_veils(PAGE, [Veil(start, end, "<hr>")]))
        assert all_text(page) == TEXT[:start] + " " * (end - start) + TEXT[end:]
        assert page.xpath("//*[@id='a']")
        (slot,) = page.iter("hr")
        assert slot.getparent().tag not in ("p", "i", "ol", "tr", "tbody")
        assert not slot.xpath("ancestor::*[@hidden]")


@pytest.mark.parametrize(("leaves_boxes", "after"), [(False, "five</p>"), (True, "</ol>")])
def test_an_empty_veil_follows_its_block_or_the_whole_list(leaves_boxes, after):
    end = TEXT.index("six")
    assert f"{after}<hr>" in apply_veils(PAGE, [Veil(end, end, "<hr>", leaves_boxes)])
