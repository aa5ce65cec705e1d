"""Tells a slide's step, which is left out, from a page that is only like the next one."""

from collections import Counter

from epub_tools.convert.pdf.layout import ShapeKind, Sheet

_FOOT = 0.88  # of the page's height


def is_step(sheet: Sheet, following: Sheet) -> bool:
    """Whether it is a slide, and the next one shows all that it does."""
    page = sheet.frame.page
    if page.width <= page.height or not (sheet.lines and following.lines):
        return False
    tops = [min(each.lines, key=lambda line: line.baseline).text for each in (sheet, following)]
    if tops[0] != tops[1] or not _pictures(sheet) <= _pictures(following):
        return False
    lines, later = _lines(sheet), _lines(following)
    return _words(lines) <= _words(later) and all(
        any(_is_within(line, whole) for whole in later) for line in lines
    )


def _lines(sheet: Sheet) -> list[list[str]]:
    """Without the page's number, which may go up with each step."""
    foot = _FOOT * sheet.frame.page.height
    return [
        line.text.split() for line in sheet.lines if line.box.top < foot or line.prose_words > 3
    ]


def _words(lines: list[list[str]]) -> Counter[str]:
    return Counter(word for line in lines for word in line)


def _is_within(line: list[str], whole: list[str]) -> bool:
    """In the same order, though a step may fill the gaps between them."""
    words = iter(whole)
    return all(word in words for word in line)


def _pictures(sheet: Sheet) -> Counter[tuple[int, int, int]]:
    """A rectangle counts unless it tints text, since it may be a chart's bar."""
    return Counter(
        (round(box.width), round(box.height), digest)
        for kind, box, digest in sheet.shapes
        if kind in (ShapeKind.IMAGE, ShapeKind.DRAWING)
        or (kind is ShapeKind.PANEL and not any(box.meets(line.box) for line in sheet.lines))
    )
