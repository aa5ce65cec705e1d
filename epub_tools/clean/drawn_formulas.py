"""Keeps the one true form of a formula that a script or a site has already drawn.

KaTeX, MathJax and Wikipedia write each formula twice: as MathML or TeX, and as boxes or a picture
that mean nothing without their own style sheets.
"""

import re
from urllib.parse import unquote

from lxml import etree

from epub_tools.markup.parser import Element, all_text, located, remove, replace
from epub_tools.notices import Notices

_DRAWN = re.compile(
    r"(?:^|\s)(katex(?:-display)?|mwe-math-element|MathJax(?:_Display|_SVG(?:_Display)?|_CHTML"
    r"|_Preview|_MathML)?|MJXc-display)(?:\s|$)"
)
_CANDIDATES = etree.XPath(
    "descendant::*/@class[contains(., 'katex') or contains(., 'Jax') or contains(., 'mwe-math')"
    " or contains(., 'MJXc')]/.."
)
_DISPLAYED = re.compile("display", re.I)
_PICTURE_CLASS = re.compile(r"\b(math|latex|tex|texrender|equation_image|ql-img-\w+)\b")
_PICTURE_SERVICE = re.compile(
    r"(?:latex\.codecogs\.com/[\w.]+\?|githubusercontent\.com/render/math\?math=)(.+)"
)


def tex_span(tex: str, *, displayed: bool) -> Element:
    """TeX, marked as the typesetter will find it."""
    span = etree.Element("span", {"class": "math"})
    span.text = rf"\[{tex} \]" if displayed else rf"\({tex} \)"
    return span


def keep_true_forms(root: Element, notices: Notices) -> None:
    """Call it before scripts are dropped, as MathJax 2 keeps its TeX in them."""
    for script in list(root.iter("script")):
        if (kind := script.get("type", "")).startswith("math/tex"):
            while (drawn := script.getprevious()) is not None and _is_drawn(drawn):
                if (drawn.tail or "").strip():
                    break
                remove(drawn)
            tex = re.sub(r"%\s*<!\[CDATA\[|%\s*\]\]>", "", script.text or "")
            replace(script, tex_span(tex, displayed="display" in kind))
    found = [*filter(_is_drawn, _CANDIDATES(root)), *root.iter("mjx-container")]
    for drawn in found:
        if root not in drawn.iterancestors():
            continue  # it was inside one that is done
        formula = next(drawn.iter("math"), None)
        if formula is not None:
            if _DISPLAYED.search(drawn.get("class", "")) or drawn.get("display") == "true":
                formula.set("display", "block")
            replace(drawn, formula)
        elif drawn.find(".//svg") is None and (
            drawn.tag == "mjx-container" or drawn.get("class") == "katex"
        ):
            notices.add("unreadable-formula", located(all_text(drawn) or "a formula", drawn))
    for renderer in root.iter("math-renderer"):  # GitHub's
        renderer.tag = "span"
        renderer.set("class", "math")
    for span in root.iter("span"):  # pandoc leaves out the delimiters for KaTeX
        is_bare = not len(span) and re.match(
            r"(?!\s*(\$|\\[(\[]|\\begin)).*[\\^_]", span.text or ""
        )
        if span.get("class") in ("math inline", "math display") and is_bare:
            span.text = tex_span(span.text or "", displayed="display" in span.attrib["class"]).text


def pictured_tex(image: Element) -> Element | None:
    """The formula, if this is a picture that carries its TeX, as those of Moodle and Canvas do."""
    parent = image.getparent()
    around = "" if parent is None else parent.get("class", "")
    tex = image.get("data-equation-content", "")
    if not tex and _PICTURE_CLASS.search(image.get("class", "")):
        tex = image.get("alt", "").removeprefix("LaTeX: ").strip("$ ")
    if not tex and (service := _PICTURE_SERVICE.search(image.get("src", ""))):
        tex = unquote(service[1]).replace("&space;", " ")
    return tex_span(tex, displayed="display" in around) if tex.isprintable() and tex else None


def _is_drawn(element: Element) -> bool:
    return bool(_DRAWN.search(element.get("class", "")))
