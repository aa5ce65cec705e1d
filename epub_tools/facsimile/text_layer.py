"""A section's text as markup that a script lays, unseen, over the pictures of its pages."""

from bisect import bisect_right
from html import escape
from itertools import groupby, zip_longest

from epub_tools.book import BlockKind, Section
from epub_tools.convert.pdf.layout import Box
from epub_tools.convert.pdf.page_map import WordBox
from epub_tools.facsimile.leaves import Facsimile, Leaf, follows_in_line, unpacked


def text_layer(section: Section, facsimile: Facsimile) -> str:
    """Its text is `section.text` exactly, so marks are written into it as into `section.html`.

    Each word gives its left, top, width and height. It is "" if no word is on a page.
    """
    words = list(unpacked(facsimile.words))
    starts = [block.start for block in section.blocks]
    headings = [n for n, block in enumerate(section.blocks) if block.kind is BlockKind.HEADING]
    tags = dict.fromkeys(headings, "h2")
    if headings and "<h1" in section.html:
        tags[headings[0]] = "h1"
    spans = [
        (word.page, bisect_right(starts, word.start) - 1, _span(section.text, word, following))
        for word, following in zip_longest(words, words[1:])
    ]
    if not words:
        return ""
    markup = [_unseen(section.text[: words[0].start])]
    links = {leaf.page: _links(section, leaf) for leaf in facsimile.leaves if leaf.links}
    for page, on_page in groupby(spans, key=lambda span: span[0]):
        markup.append(f'<div data-leaf="{page}">')
        for block, in_block in groupby(on_page, key=lambda span: span[1]):
            tag = tags.get(block, "p")
            markup += [f"<{tag}>", *(span for _, _, span in in_block), f"</{tag}>"]
        markup += ["</div>", links.pop(page, "")]
    return "".join([*markup, *links.values()])


def _links(section: Section, leaf: Leaf) -> str:
    """Each has the PDF's own box, since it may lie on a picture or on part of a word."""
    anchors = []
    for link in leaf.links:
        label = " ".join(section.text[link.start : link.end].split()) or link.name
        attributes = link.attributes | {"aria-label": label, "title": link.name}
        written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
        anchors.append(f"<a {_box(link.box)}{written}></a>")
    return f'<div data-leaf="{leaf.page}">{"".join(anchors)}</div>'


def _box(box: Box) -> str:
    lengths = box.left, box.top, box.right - box.left, box.bottom - box.top
    return 'data-box="{}"'.format(" ".join(f"{round(length, 1):g}" for length in lengths))


def _span(text: str, word: WordBox, following: WordBox | None) -> str:
    """A word takes in the space after it, so that a highlight runs on unbroken."""
    box, end = word.box, word.end
    reach = following.start if following else len(text)
    if following and text[end:reach] == " " and follows_in_line(word, following):
        box, end = box._replace(right=following.box.left), reach
    shown = escape(text[word.start : end], quote=False)
    return f"<span {_box(box)}>{shown}{_unseen(text[end:reach])}</span>"


def _unseen(text: str) -> str:
    """Text that has no place on the page, such as the space at the end of a line."""
    return text and f"<small>{escape(text, quote=False)}</small>"
