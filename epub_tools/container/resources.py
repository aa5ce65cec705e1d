"""The images, fonts and recordings that pages use. They stay in the zip until asked for."""

import posixpath
import re
import warnings
from typing import IO
from urllib.parse import quote

from PIL import Image

from epub_tools.book import Resource
from epub_tools.container.archive import DAMAGE, MAX_DOCUMENT_BYTES, Archive
from epub_tools.container.package import Package, read_obfuscation
from epub_tools.notices import Notices

# A file is served under one of these types or not at all, so none can pass as a page or script.
MEDIA_TYPES = {
    ".avif": "image/avif",
    ".bmp": "image/bmp",
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
    ".aac": "audio/aac",
    ".m4a": "audio/mp4",
    ".mp3": "audio/mpeg",
    ".oga": "audio/ogg",
    ".ogg": "audio/ogg",
    ".opus": "audio/ogg",
    ".wav": "audio/wav",
    ".m4v": "video/mp4",
    ".mp4": "video/mp4",
    ".ogv": "video/ogg",
    ".webm": "video/webm",
    ".pdf": "application/pdf",
    ".vtt": "text/vtt",
    ".otf": "font/otf",
    ".ttf": "font/ttf",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
}
_SVG_HEADER_BYTES = 32 * 1024
_PIXELS = {
    "": 1,
    "px": 1,
    "pt": 4 / 3,
    "pc": 16,
    "in": 96,
    "cm": 37.8,
    "mm": 3.78,
    "em": 16,
    "rem": 16,
    "ex": 8,
}
_SVG_TAG = re.compile(r"<(?:\w+:)?svg\s[^>]*")
_ATTRIBUTE = re.compile(r"""\s(width|height|viewBox)\s*=\s*["']([^"']*)""")
_LENGTH = re.compile(r"(\d{1,6}(?:\.\d+)?|\.\d+)([a-z%]*)")


class Resources:
    """Gathers the files that pages refer to."""

    def __init__(self, archive: Archive, package: Package, notices: Notices) -> None:
        self.used: dict[str, Resource] = {}
        self._archive = archive
        self._notices = notices
        self._obfuscation = read_obfuscation(archive, package.identifier)
        self._declared = {item.path: item.media_type for item in package.items}
        self._fallbacks = package.fallbacks
        self._sizes: dict[str, tuple[int, int] | None] = {}

    def media_type(self, path: str) -> str:
        declared = self._declared.get(path, "")
        by_name = MEDIA_TYPES.get(posixpath.splitext(path)[1].lower(), "")
        return by_name or (declared if declared in MEDIA_TYPES.values() else "")

    def usable(self, path: str) -> str:
        """The path, or that of its fallback, if the book has a file there that can be served."""
        for candidate in (path, self._fallbacks.get(path, "")):
            member = self._archive.find(candidate)
            if member and member.file_size and self.media_type(candidate):
                return candidate
        return ""

    def use(self, path: str) -> str:
        """The URL at which a page finds the file, or "" if it cannot be served."""
        member = self._archive.find(path)
        if member is None or self.usable(path) != path:
            return ""
        obfuscation = self._obfuscation.get(member.filename, "")
        self.used[path] = Resource(path, member.filename, self.media_type(path), obfuscation)
        return f"files/{quote(path)}"

    def size(self, path: str) -> tuple[int, int] | None:
        """The width and height of an image in use, from its header alone."""
        if path not in self._sizes:
            resource = self.used[path]
            measure = _drawing_size if resource.media_type == "image/svg+xml" else _picture_size
            self._sizes[path] = None
            try:
                if self._archive.zip.getinfo(resource.member).file_size <= MAX_DOCUMENT_BYTES:
                    with self._archive.zip.open(resource.member) as file:
                        self._sizes[path] = measure(file)
            except (*DAMAGE, OSError, Image.DecompressionBombError):  # Pillow's words for damage
                self._notices.add("missing-resource", path)
        return self._sizes[path]


def pixels(length: str) -> int:
    """A CSS length in pixels; 0 if it has none of its own, as with a percentage."""
    match = _LENGTH.fullmatch(length.strip())
    return round(float(match[1]) * _PIXELS.get(match[2], 0)) if match else 0


def _picture_size(file: IO[bytes]) -> tuple[int, int]:
    # Pillow warns of images too large to decode, and none is decoded here.
    with warnings.catch_warnings(action="ignore"):
        return Image.open(file, formats=("JPEG", "PNG", "GIF", "BMP", "WEBP", "AVIF")).size


def _drawing_size(file: IO[bytes]) -> tuple[int, int] | None:
    tag = _SVG_TAG.search(file.read(_SVG_HEADER_BYTES).decode(errors="replace"))
    stated = dict(_ATTRIBUTE.findall(tag[0] if tag else ""))
    box = stated.get("viewBox", "").replace(",", " ").split()[2:]
    for lengths in ([stated.get("width", ""), stated.get("height", "")], box):
        sides = [pixels(length) for length in lengths]
        if len(sides) == 2 and all(sides):
            return sides[0], sides[1]
    return None
