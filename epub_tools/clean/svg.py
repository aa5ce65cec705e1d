"""Makes inline SVG fit a page that allows no inline style and shares its ids with others."""

import re

import tinycss2
from lxml import etree

from epub_tools.clean.media import INLINE_IMAGE
from epub_tools.container.archive import resolve
from epub_tools.container.package import Item
from epub_tools.container.resources import Resources, pixels
from epub_tools.markup.parser import Element, is_remote
from epub_tools.markup.tags import BLOCKS, INLINE, MATHML, SVG_PRESENTATION
from epub_tools.notices import Notices

_NOT_SHAPES = (BLOCKS | INLINE | MATHML) - {"a"}
_HREFS = ("href", "{http://www.w3.org/1999/xlink}href", "xlink:href")
_REFERENCE = re.compile(r"""url\(\s*["']?#([^"'()\s]+)["']?\s*\)""")


def rewrite_drawings(body: Element, item: Item, resources: Resources, notices: Notices) -> None:
    prefix = f"b-svg{item.position}-"
    for drawing in body.xpath("descendant::svg[not(ancestor::svg)]"):
        etree.strip_elements(drawing, "metadata", "foreignObject", "foreignobject", with_tail=False)
        width, height = pixels(drawing.get("width", "")), pixels(drawing.get("height", ""))
        if width and height and not (drawing.get("viewBox") or drawing.get("viewbox")):
            drawing.set("viewBox", f"0 0 {width} {height}")  # so that it shrinks, uncropped
        for shape in drawing.iterdescendants():
            if shape.tag in _NOT_SHAPES:
                shape.tag = "g"  # or it would end the drawing, or lose its text
            _inline_style(shape)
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


def _inline_style(shape: Element) -> None:
    for declaration in tinycss2.parse_blocks_contents(shape.attrib.pop("style", "")):
        if declaration.type == "declaration" and declaration.lower_name in SVG_PRESENTATION:
            value = tinycss2.serialize(declaration.value).strip()
            if value.isprintable():
                shape.set(declaration.lower_name, value)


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
