import pytest

from epub_tools.clean.sanitiser import page_tree
from epub_tools.markup.parser import all_text
from epub_tools.write.veils import Veil, apply_veils

PAGE = (
    "<p>One &amp; <i>two</i> three</p><ol><li>four</li><li><p>five</p><p>six</p></li></ol>"
    "<table><tbody><tr><td>seven</td><td>x<math><mn>8</mn></math></td></tr></tbody></table>"
)
TEXT = all_text(page_tree(PAGE))


@pytest.mark.parametrize("start", range(0, len(TEXT), 3))
def test_a_veil_hides_its_words_alone_and_moves_no_offset(start):
    for end in range(start + 2, len(TEXT) + 1):
        page = page_tree(apply_veils(PAGE, [Veil(start, end, "a", "<hr>")]))
        shown = "".join(page.xpath("//text()[not(ancestor::*[@hidden])]"))
        assert all_text(page) == TEXT
        assert shown.replace(" ", "") == (TEXT[:start] + TEXT[end:]).replace(" ", "")
        (slot,) = page.iter("hr")
        assert slot.getparent().tag not in ("p", "i", "ol", "tr", "tbody")
        assert not slot.xpath("ancestor::*[@hidden]")
