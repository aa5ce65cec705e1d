"""A title as plain words, though its source holds tags, TeX or formulas."""

import re
from copy import deepcopy
from html import unescape

from lxml import etree

from epub_tools.clean.drawn_formulas import keep_true_forms
from epub_tools.clean.mathml import rewrite_mathml
from epub_tools.clean.tex import Typesetter
from epub_tools.markup.linear_form import formula_pieces, in_line, script
from epub_tools.markup.parser import Element, words_of
from epub_tools.notices import Notices

_TAGGED = re.compile(
    r"<(a|abbr|b|cite|code|em|i|small|span|strong|sub|sup|tt|u|var)(?:\s[^<>]*)?>([^<]+)</\1>"
)
_SCRIPTS = {"sub": "_", "sup": "^"}
_LONGEST_TITLE = 1000


def title_of(label: Element) -> str:
    """The words of a heading or a link, with each formula once, in its linear form."""
    if not len(label) and "\\" not in (label.text or ""):
        return words_of(label)
    holder = etree.Element("div")
    holder.append(deepcopy(label))
    holder[0].tag, holder[0].tail = "span", None
    unheard = Notices()  # the page's own copy of the title gives any warning
    keep_true_forms(holder, unheard)
    Typesetter(unheard).typeset(holder)
    rewrite_mathml(holder, unheard)
    for part in reversed(list(holder.iter("math", *_SCRIPTS))):
        if part.tag == "math":
            written = in_line(formula_pieces(part))
        else:
            written = script(_SCRIPTS[str(part.tag)], words_of(part)).text
        part.text, part[:] = written, []
    return words_of(holder)


def without_markup(title: str) -> str:
    r"""Some producers escape a title's tags, or leave its TeX, where only text may stand.

    >>> without_markup("CO<sub>2</sub> <em>in situ</em>"), without_markup("The <em> tag")
    ('CO₂ in situ', 'The <em> tag')
    """
    while len(title) <= _LONGEST_TITLE and _TAGGED.search(title):
        title = _TAGGED.sub(_untagged, title)
    if "\\" not in title:
        return title
    label = etree.Element("span")
    label.text = re.sub(r"(?<!\$)\$([^$]*\\[^$]*)\$", r"\\(\1\\)", title)
    return title_of(label)


def _untagged(tagged: re.Match[str]) -> str:
    words = unescape(tagged[2])
    return script(_SCRIPTS[tagged[1]], words).text if tagged[1] in _SCRIPTS else words
