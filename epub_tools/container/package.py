"""The package document: what a book is called, which files it has, and their order."""

import hashlib
import mimetypes
import posixpath
import re
from dataclasses import dataclass, replace

from epub_tools.book import BookError
from epub_tools.container.archive import CONTAINER, Archive, resolve
from epub_tools.markup.parser import Element, parse_data, words_of

_PAGE_TYPES = ("application/xhtml+xml", "text/html", "text/x-oeb1-document", "image/svg+xml")


@dataclass(frozen=True, slots=True)
class Item:
    path: str
    media_type: str
    properties: tuple[str, ...] = ()
    fallback: str = ""  # the id of the item to use where this one cannot be shown
    # The rest is for items of the spine.
    position: int = 0  # from 1
    linear: bool = True
    stands_alone: bool = False  # a page in itself, whatever the contents list says
    stands_for: str = ""  # the path of the item that this is the fallback of


@dataclass(frozen=True, slots=True)
class Package:
    path: str
    version: str
    title: str
    identifier: str
    authors: tuple[str, ...]
    language: str
    rights: str
    items: tuple[Item, ...]
    fallbacks: dict[str, str]  # by path
    spine: tuple[Item, ...]
    navigation: tuple[str, ...]  # the paths of the contents lists, best first
    guide: dict[str, str]  # path -> what EPUB 2 says that the file is, such as "copyright-page"
    cover: str
    fixed_layout: bool

    def relative(self, path: str) -> str:
        return posixpath.relpath(f"/{path}", posixpath.dirname(f"/{self.path}"))


def read_package(archive: Archive) -> Package:
    path = _package_path(archive)
    root = parse_data(archive.read(path))
    listed = [(item.get("id", ""), _item(path, item)) for item in root.iter("item")]
    by_id = dict(reversed(listed))
    items = tuple(item for _, item in listed)
    meta = {
        found.get("property") or found.get("name"): found.get("content") or words_of(found)
        for found in root.iter("meta")
    }
    fixed_layout = meta.get("rendition:layout") == "pre-paginated"
    spine = _spine(root, by_id, fixed_layout)
    if not spine:
        raise BookError(
            "no-content",
            f"The book's list of chapters ({path}) is empty or damaged. "
            "Download or export the book again.",
        )
    identifiers = sorted(
        root.iter("identifier"), key=lambda found: found.get("id") != root.get("unique-identifier")
    )
    return Package(
        path=path,
        version=root.get("version", ""),
        title=words_of(root.find(".//title")),
        identifier=words_of(identifiers[0]) if identifiers else "",
        authors=tuple(dict.fromkeys(filter(None, map(words_of, root.iter("creator"))))),
        language=words_of(root.find(".//language")),
        rights=words_of(root.find(".//rights")),
        items=items,
        fallbacks={
            item.path: by_id[item.fallback].path
            for item in items
            if item.fallback and item.fallback in by_id
        },
        spine=spine,
        navigation=(
            *(item.path for item in items if "nav" in item.properties),
            *(item.path for item in items if item.path.lower().endswith(".ncx")),
        ),
        guide={
            resolve(path, href)[0]: reference.get("type", "")
            for reference in root.iter("reference")
            if "#" not in (href := reference.get("href", "#"))
        },
        cover=_cover(items, by_id.get(meta.get("cover", ""))),
        fixed_layout=fixed_layout,
    )


def read_obfuscation(archive: Archive, identifier: str) -> dict[str, str]:
    """The key of each obfuscated font, by its name in the zip. Refuses real encryption."""
    digest = hashlib.sha1(identifier.replace(" ", "").encode()).hexdigest()
    digits = re.sub("[^0-9a-f]", "", identifier.lower().rpartition(":")[2])
    keys = {
        "http://www.idpf.org/2008/embedding": digest,
        "http://ns.adobe.com/pdf/enc#RC": digits[:32].ljust(32, "0"),
    }
    found = {}
    for entry in parse_data(archive.read("META-INF/encryption.xml")).iter("encrypteddata"):
        method, cipher = entry.find("encryptionmethod"), entry.find(".//cipherreference")
        member = None if cipher is None else archive.find(resolve("", cipher.get("URI", ""))[0])
        if member is None:
            continue
        algorithm = "" if method is None else method.get("Algorithm", "")
        if algorithm not in keys:
            raise BookError(
                "drm",
                "The book is locked with DRM, so only the seller's app can open it. "
                "Ask the publisher for an EPUB without DRM.",
            )
        found[member.filename] = keys[algorithm]
    return found


def is_page(item: Item) -> bool:
    return item.media_type in _PAGE_TYPES or item.path.lower().endswith(("html", ".htm"))


def _package_path(archive: Archive) -> str:
    declared = [
        resolve("", rootfile.get("full-path", ""))[0]
        for rootfile in parse_data(archive.read(CONTAINER)).iter("rootfile")
        if "pdf" not in rootfile.get("media-type", "")
    ]
    present = sorted(path for path in archive.members if path.lower().endswith(".opf"))
    for path in declared + present:
        if archive.find(path):
            return path
    if archive.find("word/document.xml"):
        raise BookError("word", "This is a Word document, not an EPUB. Export it as an EPUB.")
    if any(path.lower().endswith(".epub") for path in archive.members):
        raise BookError(
            "zipped-epub", "This is a zip with an EPUB inside. Unzip it and choose the .epub file."
        )
    raise BookError(
        "not-epub",
        "This is a zip, but not an EPUB: it has no package document (.opf). "
        "Choose the book's .epub file.",
    )


def _item(base: str, element: Element) -> Item:
    path = resolve(base, element.get("href", ""))[0]
    media_type = element.get("media-type") or mimetypes.guess_type(path)[0] or ""
    properties = tuple(element.get("properties", "").split())
    return Item(path, media_type.strip().lower(), properties, element.get("fallback", ""))


def _spine(root: Element, by_id: dict[str, Item], fixed_layout: bool) -> tuple[Item, ...]:
    spine, seen = [], set()
    for position, reference in enumerate(root.iter("itemref"), 1):
        name = reference.get("idref") or "an unnamed file"
        listed = by_id.get(name, Item(name, _PAGE_TYPES[0]))
        item = _shown(listed, by_id)
        spine.append(
            replace(
                item,
                position=position,
                linear=reference.get("linear") != "no",
                stands_alone=fixed_layout or item.path in seen or "image/" in item.media_type,
                stands_for=listed.path,
            )
        )
        seen.add(item.path)
    return tuple(spine)


def _shown(item: Item, by_id: dict[str, Item]) -> Item:
    """The first page without scripts along a chain of fallbacks."""
    chain = [item]
    while (following := by_id.get(chain[-1].fallback or "#")) and following not in chain:
        chain.append(following)
    return min(chain, key=lambda link: (not is_page(link), "scripted" in link.properties))


def _cover(items: tuple[Item, ...], named: Item | None) -> str:
    candidates = [
        *(item for item in items if "cover-image" in item.properties),
        *([named] if named else []),
        *(item for item in items if "cover" in posixpath.basename(item.path).lower()),
    ]
    return next((item.path for item in candidates if item.media_type.startswith("image/")), "")
