"""A zip of a folder: its documents, with their pictures and their links to one another."""

import io
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from epub_tools.book import DOCUMENT, BookError
from epub_tools.container.archive import CONTAINER, DAMAGE, Archive, open_archive, resolve
from epub_tools.container.resources import MEDIA_TYPES
from epub_tools.convert.draft import as_html, check_unpacked, parse_html, warning
from epub_tools.convert.formats import read_manuscript
from epub_tools.convert.suffixes import DOCUMENT_FORMATS
from epub_tools.convert.wrapper import Chapter, as_chapter, bind
from epub_tools.markup.parser import Element, decode, is_remote
from epub_tools.write.new_book import Asset

# Of two files of one name, the earlier kind is read.
_KINDS = ("word", "html", "markdown", "text")
_LITTER = re.compile(
    r"(^|/)(\.|~\$|(_sources|_static|node_modules|site_libs|[^/]+(_files|-Dateien|\.fld))/"
    r"|(genindex|py-modindex|search|404)\.html$|(licen[cs]e|requirements|robots)\.(md|txt)$)",
    re.I,
)
_OTHER_READING = re.compile(r"\.(pdf|epub|docx?|odt|rtf|pptx?|odp|xlsx?|ipynb|tex|rst|zip)$", re.I)
_OPENING = re.compile(r"(index|readme|summary)\.\w+", re.I)
_MENTION = re.compile(r"""href=["']([^"']+)|\]\(<?([^)>]+)|\[\[([^\]|#]+)""")
_ADDRESSES = ("src", "href", "data", "poster")


def folder_as_epub(content: bytes, file_stem: str, identifier: str) -> bytes:
    """Several documents are the chapters of one book."""
    try:
        archive = open_archive(io.BytesIO(content))
    except BookError as error:
        is_no_zip = error.code == "not-epub"
        cause = "Zip the folder again." if is_no_zip else str(error)
        raise BookError(error.code, f"cannot be opened as a zip. {cause}") from error
    if archive.find(CONTAINER):
        return content  # an EPUB that a download renamed
    check_unpacked(archive.zip)
    folder = _Folder(archive)
    chapters = list(folder.chapters())
    if not chapters:
        raise BookError(
            "no-documents",
            "holds no Markdown, HTML, Word or text file that has any text. "
            "Unzip it, and upload each EPUB or PDF by itself.",
        )
    title = chapters[0].page.title if len(chapters) == 1 or folder.has_opening else file_stem
    return bind(chapters, title, identifier)


class _Folder:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        folders = [posixpath.dirname(path) for path in archive.members]
        self._root = posixpath.commonpath(folders) if folders else ""
        self._path_of = {member: path for path, member in archive.members.items()}
        self._by_name: dict[str, list[str]] = {}
        for path in archive.members:
            self._by_name.setdefault(posixpath.basename(path).casefold(), []).append(path)
        self._asset_names: dict[str, str] = {}
        self._paths = [path for path in archive.members if not _LITTER.search(self._short(path))]
        self._documents = self._find_documents()
        self.has_opening = any(_OPENING.fullmatch(self._short(path)) for path in self._documents)

    def chapters(self) -> Iterator[Chapter]:
        drafts, left_out = {}, []
        for path in self._documents:
            try:
                draft = read_manuscript(_kind(path), self._read(path), partial(self._linked, path))
                as_chapter(draft, "", "")  # so that nothing links to one that has no text
                drafts[path] = draft
            except BookError as error:
                if len(self._documents) == 1:
                    raise BookError(error.code, f"holds {path}, which {error}") from error
                left_out.append(path)
        pages = {_stem(path): _page_name(self._short(path), len(drafts)) for path in drafts}
        others = filter(_OTHER_READING.search, self._paths)
        left_out += [path for path in others if posixpath.splitext(path)[0].casefold() not in pages]
        for path, draft in drafts.items():
            page = parse_html(draft.html)
            assets = tuple(self._relink(page, path, pages))
            body = page.xpath("(//main | //body)[last()]")[0]
            for name in map(self._short, dict.fromkeys(left_out)):
                body.insert(0, warning("left-out", f"the file {name}"))
            left_out = []
            linked = replace(draft, html=as_html(page), assets=assets)
            yield as_chapter(linked, PurePosixPath(path).stem, pages[_stem(path)])

    def _linked(self, base: str, href: str) -> bytes | None:
        return self._read(path) if (path := self._find(base, href)) else None

    def _find(self, base: str, href: str) -> str:
        """Obsidian, and a page from another machine, name a file with no true path."""
        if is_remote(href) and not re.match(r"file:|[a-z]:[\\/]", href, re.I):
            return ""
        path = resolve(base, href)[0]
        for candidate in (path, posixpath.join(self._root, path)):
            if (member := self._archive.find(candidate)) is not None:
                return self._path_of[member]
        named = self._by_name.get(posixpath.basename(path).casefold(), [])
        return named[0] if len(named) == 1 else ""

    def _read(self, path: str) -> bytes:
        member = self._archive.members[path]
        try:
            with self._archive.zip.open(member) as file:
                return file.read(member.file_size)
        except DAMAGE:
            return b""

    def _short(self, path: str) -> str:
        return path.removeprefix(self._root).lstrip("/")

    def _find_documents(self) -> list[str]:
        """In the order in which the opening page links to them, and then by their names."""
        readable = [path for path in self._paths if _kind(path) in _KINDS]
        readable.sort(key=lambda path: _KINDS.index(_kind(path)), reverse=True)
        documents = sorted({_stem(path): path for path in readable}.values(), key=_natural)
        openings = [path for path in documents if _OPENING.fullmatch(self._short(path))]
        mentioned = [
            self._document_at(path, "".join(href), documents)
            for path in openings
            for href in _MENTION.findall(decode(self._read(path)))
        ]
        return list(dict.fromkeys([*openings, *filter(None, mentioned), *documents]))

    def _document_at(self, base: str, href: str, documents: list[str]) -> str:
        """A link may name a document's source, what it is built into, or its folder."""
        if is_remote(href):
            return ""
        path = resolve(base, href)[0]
        stems = {_stem(document): document for document in documents}
        for stem in (_stem(path), path.casefold(), posixpath.join(path, "index").casefold()):
            if stem in stems:
                return stems[stem]
        named = [stem for stem in stems if stem.endswith(f"/{posixpath.basename(_stem(path))}")]
        return stems[named[0]] if len(named) == 1 else ""

    def _relink(self, page: Element, base: str, pages: dict[str, str]) -> Iterator[Asset]:
        documents = [path for path in self._documents if _stem(path) in pages]
        for element in page.iter():
            for attribute in _ADDRESSES:
                href = element.get(attribute, "")
                if not href or href.startswith(("#", "data:")):
                    continue
                path = self._find(base, href)
                suffix = posixpath.splitext(path)[1].lower()
                if suffix in MEDIA_TYPES:
                    if path not in self._asset_names:
                        self._asset_names[path] = f"media-{len(self._asset_names)}{suffix}"
                        yield Asset(self._asset_names[path], MEDIA_TYPES[suffix], self._read(path))
                    element.set(attribute, self._asset_names[path])
                elif element.tag == "a" and (target := self._document_at(base, href, documents)):
                    fragment = quote(unquote(href.partition("#")[2]))
                    element.set("href", pages[_stem(target)] + (fragment and f"#{fragment}"))


def _kind(path: str) -> str:
    return DOCUMENT_FORMATS.get(posixpath.splitext(path)[1].lower(), "")


def _stem(path: str) -> str:
    return (posixpath.splitext(path)[0] if _kind(path) else path).casefold()


def _page_name(path: str, documents: int) -> str:
    return DOCUMENT if documents == 1 else quote(path, safe="").replace("%", "_") + ".xhtml"


def _natural(path: str) -> list[str]:
    """Week 2 comes before week 10, and a folder's index before the rest of it."""
    parts = [re.sub(r"\d+", lambda n: n[0].zfill(12), part) for part in path.casefold().split("/")]
    return [*parts[:-1], "" if _OPENING.fullmatch(parts[-1]) else parts[-1]]
