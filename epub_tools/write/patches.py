"""Changes a book's files in place, and zips them again."""

import io
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Container
from contextlib import suppress
from html import escape, unescape
from itertools import pairwise
from typing import BinaryIO, TypeAlias
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from PIL import Image

from epub_tools.container.archive import DAMAGE, Archive
from epub_tools.markup.parser import CONTROL, decode, encode_like

Wrapper: TypeAlias = tuple[int, int, str, str]  # start, end, opening tag, closing tag

CORE_PICTURES = {
    "image/gif": "gif",
    "image/jpeg": "jpg",
    "image/png": "png",
    "image/svg+xml": "svg",
}
_MANIFEST_END = re.compile(r"</((?:\w+:)?)manifest\s*>")
_TITLE = re.compile(r"(<((?:\w+:)?title)\b[^>]*?)(?:/>|>.*?</\2\s*>)", re.S | re.I)
_ITEM = re.compile(r"<(?:\w+:)?item\s[^>]*>")
_HREF = re.compile(r"""\shref\s*=\s*(["'])(.*?)\1""", re.S)
_PROPERTIES = re.compile(r"""\sproperties\s*=\s*(["'])(.*?)\1""", re.S)


def splice(markup: str, insertions: list[tuple[int, str]], wrappers: list[Wrapper]) -> str:
    """Wrappers are cut wherever another starts or ends, so that all of them nest."""
    inserted: defaultdict[int, str] = defaultdict(str)
    for position, addition in insertions:
        inserted[position] += addition
    edges = sorted({0, len(markup), *inserted, *(edge for w in wrappers for edge in w[:2])})
    waiting = sorted(wrappers, reverse=True)
    active: list[Wrapper] = []
    output = []
    for left, right in pairwise(edges):
        active = [wrapper for wrapper in active if wrapper[1] > left]
        while waiting and waiting[-1][0] <= left:
            active.append(waiting.pop())
        opening, closing = [w[2] for w in active], [w[3] for w in reversed(active)]
        output += [inserted[left], *opening, markup[left:right], *closing]
    return "".join([*output, inserted[len(markup)]])


def write_copy(
    archive: Archive, patched: dict[str, bytes], out: BinaryIO, left_out: Container[str] = ()
) -> None:
    """The book with some files replaced, added or left out, zipped as EPUB asks."""
    replaced = {archive.find(path): data for path, data in patched.items()}
    with ZipFile(out, "w") as copy:
        copy.writestr(ZipInfo("mimetype"), "application/epub+zip")
        for path, member in archive.members.items():
            if path == "mimetype" or path in left_out or ".." in path.split("/"):
                continue
            entry = ZipInfo(path)
            is_packed = member.compress_size > 0.9 * member.file_size
            entry.compress_type = ZIP_STORED if is_packed else ZIP_DEFLATED
            entry.file_size = member.file_size
            # A damaged member was reported on import, and goes across as far as it can be read.
            with copy.open(entry, "w") as target, suppress(*DAMAGE):
                if member in replaced:
                    target.write(replaced[member])
                else:
                    with archive.zip.open(member) as original:
                        shutil.copyfileobj(original, target)
        for path, data in patched.items():
            if archive.find(path) is None:
                copy.writestr(ZipInfo(path), data)


def as_core_type(content: bytes, media_type: str) -> tuple[bytes, str]:
    """A picture in a format that every e-reader must show."""
    if media_type in CORE_PICTURES:
        return content, media_type
    image, converted = Image.open(io.BytesIO(content)), io.BytesIO()
    if image.has_transparency_data:
        image.convert("RGBA").save(converted, "PNG")
        return converted.getvalue(), "image/png"
    image.convert("RGB").save(converted, "JPEG", quality=88)
    return converted.getvalue(), "image/jpeg"


def with_formulas(package: bytes, holds_formulas: Callable[[str], bool]) -> bytes:
    """The package document, declaring MathML in each item for whose href the test holds."""

    def declared(item: re.Match[str]) -> str:
        href, properties = _HREF.search(item[0]), _PROPERTIES.search(item[0])
        if not href or not holds_formulas(unescape(href[2])):
            return item[0]
        if not properties:
            return item[0].replace(href[0], f'{href[0]} properties="mathml"')
        names = " ".join(dict.fromkeys([*properties[2].split(), "mathml"]))
        return item[0].replace(properties[0], f' properties="{names}"')

    return encode_like(package, _ITEM.sub(declared, decode(package)))


def without_items(package: bytes, is_left_out: Callable[[str], bool]) -> bytes:
    """The package document, less each item for whose href the test holds."""

    def kept(item: re.Match[str]) -> str:
        href = _HREF.search(item[0])
        return "" if href and is_left_out(unescape(href[2])) else item[0]

    return encode_like(package, _ITEM.sub(kept, decode(package)))


def with_title(package: bytes, title: str) -> bytes:
    """The package document, with another text for its first title."""

    def retitled(old: re.Match[str]) -> str:
        return f"{old[1]}>{escape(CONTROL.sub('', title), quote=False)}</{old[2]}>"

    return encode_like(package, _TITLE.sub(retitled, decode(package), count=1))


def with_items(package: bytes, items: dict[str, str]) -> bytes:
    """The package document with more files in its manifest, given as href -> media type."""

    def listed(end: re.Match[str]) -> str:
        lines = (
            f'<{end[1]}item id="{href}" href="{href}" media-type="{media_type}"/>'
            for href, media_type in items.items()
        )
        return "".join(lines) + end[0]

    return encode_like(package, _MANIFEST_END.sub(listed, decode(package), count=1))
