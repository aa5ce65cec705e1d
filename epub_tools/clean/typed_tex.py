"""The TeX in what people type into a form, such as a note or a question."""

import re
from html import escape

from lxml import etree

from epub_tools.clean.mathml import rewrite_mathml
from epub_tools.clean.sanitiser import sanitise
from epub_tools.clean.tex import DOLLARS, Typesetter
from epub_tools.markup.parser import Element, add_class, all_text
from epub_tools.notices import Notices

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
FROM_TEX = "b--tex"  # the class of a formula whose `alttext` is its TeX
_SIGNS = re.compile(rf"\\. | \$\$ | {DOLLARS} | \$", re.S | re.X)
_BARE_PERCENT = re.compile(r"(?<!\\)%")
_PERCENT = "\ufdd0"  # no text has this character
_PRICES = re.compile(r"\d[\d.,]*\s[^\\^_=]*\b[^\W\d]{2}[^\\^_=]*")  # as in "$10, or 5$"


def typeset_safely(holder: Element, *, dollars: bool) -> tuple[str, list[str]]:
    """Safe HTML for what a `div` holds, with its TeX typeset, and the TeX that could not be."""
    written, notices = list(holder.iter("math")), Notices()
    Typesetter(notices).typeset(holder, everywhere=True, dollars=dollars)
    unread = [all_text(span) for span in holder.iterfind(".//span[@class='math']")]
    for formula in (formula for formula in holder.iter("math") if formula not in written):
        add_class(formula, FROM_TEX)
    rewrite_mathml(holder, notices)
    (page := etree.Element("page")).append(holder)
    return sanitise(page)[0].removeprefix("<div>").removesuffix("</div>").strip(), unread


def with_plain_dollars(html: str) -> str:
    r"""`\$` is how one types a dollar sign that opens no formula."""
    return re.sub(r"(<code.*?</code>|<math.*?</math>)|\\(\$)", r"\1\2", html, flags=re.S)


def text_with_formulas(text: str) -> str:
    """Plain text as HTML. What is not TeX, or cannot be read as such, stays as it was typed."""
    if "$" not in text and "\\" not in text:
        return escape(text)
    text = _SIGNS.sub(_with_prices_escaped, text)
    holder = etree.Element("div")
    # Whoever types "$r = 5%$" means a percentage, where TeX would drop the rest of the line.
    holder.text = _BARE_PERCENT.sub(_PERCENT, NOT_XML.sub("", text))
    return with_plain_dollars(typeset_safely(holder, dollars=True)[0]).replace(_PERCENT, "%")


def _with_prices_escaped(found: re.Match[str]) -> str:
    is_money = found[0] == "$" or _PRICES.fullmatch(found["single"] or "")
    return found[0].replace("$", r"\$") if is_money else found[0]
