"""The book's own contents list and list of print pages, from EPUB 3's nav or EPUB 2's NCX."""

from collections.abc import Callable
from dataclasses import dataclass

from epub_tools.container.archive import Archive, resolve
from epub_tools.container.package import Package
from epub_tools.markup.parser import Element, page_xml, parse_data, parse_page, semantics


@dataclass(frozen=True, slots=True)
class ContentsEntry:
    title: str
    depth: int
    path: str  # "" for an entry that only groups others
    fragment: str


def read_contents(
    archive: Archive, package: Package, title_of: Callable[[Element], str]
) -> tuple[list[ContentsEntry], list[ContentsEntry]]:
    """The entries of the contents list, and those of the page list."""
    contents: list[ContentsEntry] = []
    pages: list[ContentsEntry] = []
    for path in package.navigation:
        if data := archive.read(path):
            read = _read_ncx if path.lower().endswith(".ncx") else _read_nav
            more_contents, more_pages = read(data, path, title_of)
            contents, pages = contents or more_contents, pages or more_pages
    return contents, pages


def _read_nav(
    data: bytes, path: str, title_of: Callable[[Element], str]
) -> tuple[list[ContentsEntry], list[ContentsEntry]]:
    def entries(nav: Element | None) -> list[ContentsEntry]:
        found = []
        for item in () if nav is None else nav.iter("li"):
            label = next((child for child in item if child.tag not in ("ol", "ul")), None)
            link = None if label is None else next(label.iter("a"), label)
            title = (
                " ".join((item.text or "").split())
                if link is None
                else title_of(link) or _description(link)
            )
            depth = sum(1 for _ in item.iterancestors("li"))
            found.append(_entry(title, depth, path, None if link is None else link.get("href")))
        return found

    navs = list(parse_page(page_xml(data), path)[0].iter("nav"))
    by_type = {kind: nav for nav in reversed(navs) for kind in semantics(nav).split() or ["toc"]}
    return entries(by_type.get("toc")), entries(by_type.get("page-list"))


def _read_ncx(
    data: bytes, path: str, title_of: Callable[[Element], str]
) -> tuple[list[ContentsEntry], list[ContentsEntry]]:
    root = parse_data(data)

    def entries(tag: str) -> list[ContentsEntry]:
        return [
            _entry(
                "".join(map(title_of, point.findall("navlabel")[:1])),
                sum(1 for _ in point.iterancestors(tag)),
                path,
                next((content.get("src") for content in point.findall("content")), None),
            )
            for point in root.iter(tag)
        ]

    return entries("navpoint"), entries("pagetarget")


def _description(link: Element) -> str:
    described = " ".join(image.get("alt", "") for image in link.iter("img")).strip()
    return described or link.get("title", "")


def _entry(title: str, depth: int, base: str, href: str | None) -> ContentsEntry:
    return ContentsEntry(title, depth, *(resolve(base, href) if href else ("", "")))
