"""Makes a note open where it is cited, as a popover, which needs no script."""

from collections import defaultdict
from copy import deepcopy

from lxml import etree

from epub_tools.book import BlockKind
from epub_tools.clean.documents import Document
from epub_tools.container.archive import resolve
from epub_tools.markup import roles, tags
from epub_tools.markup.parser import Element, all_text, is_remote, remove
from epub_tools.sections.links import Places, Targets

_LONGEST_MARK = 6
_LONGEST_NOTE = 10_000


def place_notes(
    documents: list[Document], places: Places, targets: Targets, body_pages: set[Element]
) -> None:
    """A note at the end of its file moves to the page that cites it. An endnote is copied."""
    popovers: defaultdict[Element, dict[Element, str]] = defaultdict(dict)  # by note and page
    for document, link, href in [(d, *link) for d in documents for link in d.links]:
        if "#" not in href or is_remote(href) or not _could_be_mark(link):
            continue
        home, target = targets.find(*resolve(document.path, href))
        note = None if target is None else _note_at(target, link)
        page = places.page_of(link)
        if home is None or note is None or page is None:
            continue
        if page not in popovers[note]:
            shown, its_page = note, places.page_of(note)
            if its_page is not page:
                is_free = home is document and note.tag != "li" and not popovers[note]
                shown = note if is_free and its_page in body_pages else _copy(note, home)
                remove(shown)
                page[-1].append(shown)
            popovers[note][page] = places.anchor(_popover_inside(shown), f"note-{len(popovers)}")
        link.tag = "button"
        link.set("type", "button")
        link.set("popovertarget", popovers[note][page])
        link.set("data-kind", roles.NOTE_MARK)


def _could_be_mark(link: Element) -> bool:
    if link.get("data-kind") == roles.NOTE_MARK:
        return True
    return (
        not _in_note(link)
        and len(all_text(link).strip()) <= _LONGEST_MARK
        and (
            link.find("sup") is not None
            or next(link.iterancestors("sup"), None) is not None
            or all_text(link).strip().startswith(("[", "*", "†"))
        )
    )


def _note_at(target: Element, link: Element) -> Element | None:
    if link.get("data-kind") != roles.NOTE_MARK and not _in_note(target):
        return None
    is_note = target.tag in tags.BLOCKS or target.get("data-kind") == BlockKind.FOOTNOTE
    note = target if is_note else next(target.iterancestors(*tags.BLOCKS), None)
    if note is None or note.tag not in ("aside", "dd", "div", "li", "p", "section", "span"):
        return None
    if note in link.iterancestors() or not 0 < len(all_text(note).strip()) <= _LONGEST_NOTE:
        return None
    return note


def _in_note(element: Element) -> bool:
    return any(
        outer.get("data-kind") == BlockKind.FOOTNOTE
        for outer in (element, *element.iterancestors())
    )


def _popover_inside(note: Element) -> Element:
    """The note keeps its place and its number; its content pops up."""
    popover = etree.Element("span" if note.tag in ("p", "span") else "div", popover="", role="note")
    popover.text, note.text = note.text, None
    popover.extend(list(note))
    note.append(popover)
    note.set("data-kind", BlockKind.FOOTNOTE)
    return popover


def _copy(note: Element, home: Document) -> Element:
    copy = deepcopy(note)
    twins = dict(zip(note.iter("a"), copy.iter("a"), strict=True))
    if twins:
        home.links.extend([(twins[link], href) for link, href in home.links if link in twins])
    etree.strip_attributes(copy, "id", "data-page", "popover")
    copy.tag, copy.tail = "div", None
    copy.set("class", "b--copy")
    return copy
