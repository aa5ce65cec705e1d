"""What the first words of a line announce: an item of a list, or a caption."""

import re

from epub_tools.convert.pdf.layout import Line

BULLET = re.compile(r"[•●○◦▪■□‣▶►▸➢➤✓⋆∗*·–—-]|\ufffd")
ENUMERATOR = re.compile(r"\(?(\d{1,3}|[a-zA-Z]|[ivx]{1,5})[.)]")
CAPTION = re.compile(
    r"(fig(ure|ura)?|tab(le|leau|la|ella|elle)?|abb(ildung)?|exhibit|chart|plate|listing|cuadro)"
    r"\.? ?[A-Z]?\d+([.-]\d+)*(?P<stop> ?[:.|–—](?!\d))?",
    re.I,
)


def starts_item(line: Line) -> bool:
    first = line.words[0].text
    return len(line.words) > 1 and bool(BULLET.fullmatch(first) or ENUMERATOR.fullmatch(first))
