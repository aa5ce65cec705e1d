"""Makes the book's links lead to our pages."""

import re
from collections import defaultdict

from lxml import etree

from epub_tools.clean.documents import Document
from epub_tools.container.archive import Archive, resolve
from epub_tools.container.contents import ContentsEntry
from epub_tools.container.resources import Resources
from epub_tools.markup import roles
from epub_tools.markup.parser import Element, is_blank, is_remote, located, words_of
from epub_tools.notices import Notices

_WEB = re.compile(r"\s*(https?://|mailto:)", re.I)
_IS_FIGURE = f"self::figure or @data-kind='{roles.FIGURE}'"
# A step to an attribute and back is much quicker than a test of every element.
_LANDMARKS = etree.XPath(
    "descendant::figure | descendant::*/@data-page/.."
    f" | descendant::*/@data-kind[.='{roles.FIGURE}']/.."
)
_CAPTIONED = etree.XPath(
    f"descendant::img[not(ancestor::*[{_IS_FIGURE}])]"
    "/ancestor::*[following-sibling::*[1]/@data-kind='caption']"
)
_TELLING_ID = re.compile(r"(?=.*\d).{10,}")  # as "fig-ch02_04_01" is, and "intro" is not
_CFI_ID = re.compile(r"/\d+\[([^\]]+)\]")


class Targets:
    """Finds what a link means, in whatever letter case it names the file."""

    def __init__(self, archive: Archive, documents: list[Document]) -> None:
        self._archive = archive
        self._all = documents
        self._documents = {
            member: document
            for document in reversed(documents)
            for path in (document.item.stands_for, document.path)
            if (member := archive.find(path))
        }

    def find(self, path: str, fragment: str) -> tuple[Document | None, Element | None]:
        if fragment.startswith("epubcfi("):
            return self._find_cfi(fragment)
        member = self._archive.find(path)
        document = self._documents.get(member) if member else None
        if document is None:
            return None, None
        return document, document.anchors.get(fragment) if fragment else document.body

    def find_only(self, fragment: str) -> tuple[Document | None, Element | None]:
        """The element that has this id, if the whole book has just one."""
        homes = [document for document in self._all if fragment in document.anchors]
        return (homes[0], homes[0].anchors[fragment]) if len(homes) == 1 else (None, None)

    def _find_cfi(self, cfi: str) -> tuple[Document | None, Element | None]:
        """The innermost element that the CFI names, such as the paragraph around its character."""
        step = re.match(r"epubcfi\(/\d+/(\d{1,9})", cfi)
        for document in self._all:
            if step and document.item.position == int(step[1]) // 2:
                names = _CFI_ID.findall(cfi.partition("!")[2])
                found = [document.anchors[name] for name in names if name in document.anchors]
                return document, found[-1] if found else document.body
        return None, None


class Places:
    """Knows the page that each element is on, and gives out ids that are unique there."""

    def __init__(self, section_ids: dict[Element, str]) -> None:
        self._section_ids = section_ids
        self._taken: defaultdict[Element | None, set[str]] = defaultdict(set)

    def page_of(self, element: Element) -> Element | None:
        return next((up for up in element.iterancestors("page") if up in self._section_ids), None)

    def anchor(self, element: Element, name: str) -> str:
        if existing := element.get("id"):
            return existing
        taken = self._taken[self.page_of(element)]
        anchor = "b-" + re.sub(r"[^A-Za-z0-9_-]", "_", name)
        while anchor in taken:
            anchor += f"-{len(taken)}"
        taken.add(anchor)
        element.set("id", anchor)
        return anchor

    def address(self, element: Element, name: str) -> str:
        page = self.page_of(element)
        if page is None:
            return ""
        return self._section_ids[page] + (name and f"#{self.anchor(element, name)}")


def link_pages(
    documents: list[Document],
    places: Places,
    targets: Targets,
    resources: Resources,
    notices: Notices,
) -> None:
    for document in documents:
        for link, href in document.links:
            # Nobody can see a blank link, yet the keyboard would stop there.
            if link.tag != "a" or is_blank(link):
                continue
            address = ""
            if _WEB.match(href):
                address = href.strip()
                link.set("target", "_blank")  # few sites will open inside an LMS's frame
            elif not is_remote(href):
                path, fragment = resolve(document.path, href)
                home, target = targets.find(path, fragment)
                if home is None and not resources.use(path) and _TELLING_ID.fullmatch(fragment):
                    home, target = targets.find_only(fragment)
                elif home and target is None and (only := targets.find_only(fragment))[0]:
                    home, target = only  # the book was one file when its links were written
                if home is None:
                    address = resources.use(path)
                elif target is None or not fragment:
                    # Several files may share a page, and then only the first is at its top.
                    name = "" if home.body.getprevious() is None else f"file-{home.item.position}"
                    address = places.address(home.body, name)
                else:
                    address = places.address(target, fragment)
                if not address or (home and target is None):
                    notices.add("broken-link", located(href, link))
            if address:
                link.set("href", address)


def mark_print_pages(entries: list[ContentsEntry], targets: Targets) -> None:
    """Add what the page list knows to the page breaks that the text marks itself."""
    for entry in entries:
        target = targets.find(entry.path, entry.fragment)[1]
        if target is not None and entry.title:
            target.set("data-page", entry.title)


def anchor_landmarks(page: Element, places: Places) -> None:
    """Give an id to each figure and print page, so that the product can link to them."""
    for picture in _CAPTIONED(page):
        if not words_of(picture):
            picture.set("data-kind", roles.FIGURE)
    labels = set()
    figures = 0
    for element in _LANDMARKS(page):
        label = element.get("data-page")
        if label in labels:
            del element.attrib["data-page"]
        elif label:
            labels.add(label)
            places.anchor(element, f"page-{label}")
        else:
            figures += 1
            places.anchor(element, f"figure-{figures}")
