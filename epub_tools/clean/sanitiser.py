"""The last gate before a page is stored: only what is listed here gets through."""

import re

import nh3
from lxml import etree

from epub_tools.clean import plain_formulas
from epub_tools.clean.media import INLINE_IMAGE
from epub_tools.markup import tags
from epub_tools.markup.parser import VOID, Element
from epub_tools.markup.tags import names

_SVG = tags.SVG_PRESENTATION | names("""
    clipPathUnits cx cy d dx dy fx fy gradientTransform gradientUnits height in in2 markerHeight
    markerUnits markerWidth maskUnits mode offset operator orient patternTransform patternUnits
    points preserveAspectRatio r refX refY result rotate rx ry spreadMethod startOffset stdDeviation
    textLength transform type values viewBox width x x1 x2 y y1 y2 href
""")
_MATHML = names("""
    accent accentunder columnalign columnspan depth display displaystyle fence form height largeop
    linethickness lspace mathsize mathvariant maxsize minsize movablelimits rowspan rspace
    scriptlevel separator stretchy symmetric voffset width
""")
_CELL = {"colspan", "rowspan", "scope"}
_HTML = names("""
    aria-hidden aria-label data-kind data-type dir hidden lang popover role tabindex title
""")
_OWN = {
    "a": {"href", "target", "data-label"},
    "audio": {"src", "controls", "preload"},
    "button": {"type", "popovertarget"},
    "col": {"span"},
    "colgroup": {"span"},
    "details": {"open"},
    "img": {"src", "alt", "width", "height", "loading"},
    "li": {"value"},
    "ol": {"start", "type", "reversed"},
    "td": _CELL,
    "th": _CELL,
    "track": {"src", "kind", "srclang", "label"},
    "video": {"src", "controls", "preload", "poster", "width", "height"},
}
_FILE = r"files/(?!.*(?:\.|%2[eE]){2}(?:/|$))[\w%./~-]+"
_PICTURE = rf"{_FILE}|{INLINE_IMAGE.pattern}.*"
_LINK = re.compile(rf"(?i:https?://|mailto:).+|{_FILE}|[a-z0-9-]+(#b-[\w-]+)?", re.S)
_VALUES = {
    "class": re.compile(r"b-\S*( b-\S*)*"),
    "href": re.compile(rf"#b-\S+|{_PICTURE}", re.S),
    "id": re.compile(r"b-\S+"),
    "popovertarget": re.compile(r"b-\S+"),
    "poster": re.compile(_FILE),
    "role": re.compile("img|note"),
    "src": re.compile(_PICTURE, re.S),
    "tabindex": re.compile("0"),
    "target": re.compile("_blank"),
    # A paint or a filter may name a part of the drawing, but no other file.
    **dict.fromkeys(tags.SVG_PRESENTATION, re.compile(r"(?i)(url\(#b-|(?!url|image|src)[^\\])*+")),
}


def _check_value(tag: str, name: str, value: str) -> str | None:
    """Earlier steps wrote these values. Markup that slipped past them loses its own here."""
    pattern = _LINK if (tag, name) == ("a", "href") else _VALUES.get(name)
    return value if pattern is None or pattern.fullmatch(value) else None


_CLEANER = nh3.Cleaner(
    tags=set(tags.BLOCKS | tags.INLINE | tags.MATHML | tags.SVG),
    clean_content_tags={"script", "style", "annotation", "annotation-xml"},
    attributes={
        "*": {"id", "class", "data-page"},
        **{tag: {*_HTML, *_OWN.get(tag, ())} for tag in tags.BLOCKS | tags.INLINE},
        **{tag: set(_SVG) for tag in tags.SVG},
        **{tag: set(_MATHML) for tag in tags.MATHML},
        "math": {*_MATHML, "alttext", "dir", plain_formulas.ATTRIBUTE},
        "svg": {*_SVG, "role", "aria-label", "aria-hidden"},
    },
    attribute_filter=_check_value,
    url_schemes={"http", "https", "mailto", "data"},
    link_rel=None,
)
# A browser drops a newline that opens a `pre`, which would shift every later offset.
_OPENING_NEWLINES = re.compile(r"(<pre(?: [^>]*)?>)\n+")
_VOID_TAG = re.compile(rf"""<((?:{"|".join(sorted(VOID))})(?: (?:[^>"]+|"[^"]*")*+)?)>""")


def sanitise(page: Element) -> tuple[str, Element]:
    """Safe HTML for the children of `page`, and the tree that a browser will build from it."""
    unsafe = "".join(etree.tostring(part, method="html", encoding="unicode") for part in page)
    html = _OPENING_NEWLINES.sub(r"\1", _CLEANER.clean(unsafe).replace("\r", ""))
    return html, page_tree(html)


def page_tree(html: str) -> Element:
    """Sanitised HTML as the children of a `page` element."""
    xml = _VOID_TAG.sub(r"<\1/>", html).replace("&nbsp;", "\xa0")
    parser = etree.XMLParser(recover=True, huge_tree=True, collect_ids=False)
    return etree.fromstring(f"<page>{xml}</page>".encode(), parser)
