"""Makes inline SVG fit a page that allows no inline style and shares its ids with others."""

import re

from lxml import etree

from epub_tools.clean.media import INLINE_IMAGE
from epub_tools.container.archive import resolve
from epub_tools.container.package import Item
from epub_tools.container.resources import Resources, pixels
from epub_tools.markup.parser import Element, is_remote, located, words_of
from epub_tools.markup.tags import BLOCKS, INLINE, MATHML
from epub_tools.notices import Notices

_NOT_SHAPES = (BLOCKS | INLINE | MATHML) - {"a"}
_HREFS = ("href", "{http://www.w3.org/1999/xlink}href", "xlink:href")
_REFERENCE = re.compile(r"""url\(\s*["']?#([^"'()\s]+)["']?\s*\)""")


def rewrite_drawings(body: Element, item: Item, resources: Resources, notices: Notices) -> None:
    prefix = f"b-svg{item.position}-"
    for drawing in body.xpath("descendant::svg[not(ancestor::svg)]"):
        for label in drawing.iter("foreignObject", "foreignobject"):
            if words_of(label) and next(label.itersiblings("text"), None) is None:
                notices.add("left-out", located("the HTML labels of a drawing", drawing))
        etree.strip_elements(drawing, "metadata", "foreignObject", "foreignobject", with_tail=False)
        width, height = pixels(drawing.get("width", "")), pixels(drawing.get("height", ""))
        if width and height and not (drawing.get("viewBox") or drawing.get("viewbox")):
            drawing.set("viewBox", f"0 0 {width} {height}")  # so that it shrinks, uncropped
        for shape in drawing.iterdescendants():
            if shape.tag in _NOT_SHAPES:
                shape.tag = "g"  # or it would end the drawing, or lose its text
            for name, value in shape.items():
                if "url(" in value:
                    shape.set(name, _REFERENCE.sub(rf"url(#{prefix}\1)", value))
            if own_id := shape.get("id"):
                shape.set("id", prefix + own_id)
            if classes := shape.get("class"):
                shape.set("class", " ".join(f"b-{name}" for name in classes.split()))
            href = next(filter(None, [shape.attrib.pop(name, "") for name in _HREFS]), "")
            if href and shape.tag != "a":
                shape.set("href", _address(href, prefix, item.path, resources, notices))


def _address(href: str, prefix: str, base: str, resources: Resources, notices: Notices) -> str:
    if href.startswith("#"):
        return f"#{prefix}{href[1:]}"
    if INLINE_IMAGE.match(href):
        return href
    if is_remote(href):
        notices.add("remote-resource", href)
        return ""
    path = resolve(base, href)[0]
    url = resources.use(path)
    if not url:
        notices.add("missing-resource", path)
    return url
