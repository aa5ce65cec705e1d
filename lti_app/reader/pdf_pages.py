"""What a section's page adds when its book is a PDF."""

from collections.abc import Mapping
from dataclasses import dataclass

from markupsafe import Markup

from epub_tools.book import Section
from epub_tools.facsimile.leaves import Facsimile, Leaf
from epub_tools.facsimile.text_layer import text_layer
from epub_tools.write.marks import Mark, add_signposts, apply_marks
from lti_app.course.page_pictures import WIDTHS


@dataclass(frozen=True)
class PdfPages:
    leaves: tuple[Leaf, ...]
    layer: Markup  # empty for a scan
    anchors: Mapping[str, str]  # by a page's label: the id that "Go to page" leads to
    widths: tuple[int, ...] = WIDTHS


def pdf_pages(
    section: Section, facsimile: Facsimile, signposts: Mapping[int, str], marks: list[Mark]
) -> PdfPages:
    layer = apply_marks(add_signposts(text_layer(section, facsimile), signposts), marks)
    anchors = {page.label: page.anchor for page in section.pages}
    return PdfPages(facsimile.leaves, Markup(layer), anchors)


def link_marks(facsimile: Facsimile) -> list[Mark]:
    """The PDF's links, for its flowing text."""
    links = (link for leaf in facsimile.leaves for link in leaf.links)
    return [Mark(link.start, link.end, "a", link.attributes) for link in links]
