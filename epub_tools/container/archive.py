"""The zip around a book: its limits, and finding files whose names were saved carelessly."""

import errno
import io
import posixpath
import unicodedata
import zlib
from contextlib import suppress
from typing import IO, BinaryIO
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from epub_tools.book import BookError

MB = 1024 * 1024
MAX_FILE_BYTES = 2048 * MB
MAX_UNPACKED_BYTES = 4096 * MB
MAX_ENTRIES = 50_000
MAX_DOCUMENT_BYTES = 32 * MB
MAX_MARKUP_BYTES = 128 * MB
MAX_TAGS = 5_000_000

CONTAINER = "META-INF/container.xml"
# No OSError: a disk or store that fails for a moment must not pass for a damaged book.
DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)
_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800
_SPLIT = "Split the book into volumes and upload each."


class Archive:
    """Files by the paths that the book uses for them. Nothing is ever unpacked to disk."""

    def __init__(self, zip_file: ZipFile) -> None:
        self.zip = zip_file
        # In a zip that has lost bytes, a member can claim to start outside the file.
        inside = (i for i in zip_file.infolist() if 0 <= i.header_offset < zip_file.start_dir)
        files = {_name(info): info for info in inside if not _is_litter(info)}
        self.folder = _book_folder(list(files))
        self.members = {
            name.removeprefix(self.folder): info
            for name, info in files.items()
            if name.startswith(self.folder)
        }
        self._loose = {_loosen(path): info for path, info in self.members.items()}
        self._bytes_read = 0
        self._tags_read = 0

    def find(self, path: str) -> ZipInfo | None:
        return self.members.get(path) or self._loose.get(_loosen(path))

    def read(self, path: str) -> bytes | None:
        """A text file's bytes, or None if it is absent or damaged."""
        info = self.find(path)
        if info is None:
            return None
        self._bytes_read += info.file_size
        if info.file_size > MAX_DOCUMENT_BYTES:
            raise BookError(
                "document-too-large",
                f"{path} is over the limit of {MAX_DOCUMENT_BYTES // MB} MB for one file of text. "
                "Export the book with a file for each chapter.",
            )
        try:
            with self.zip.open(info) as file:
                # With a size, zipfile inflates no more than that, whatever the header claims.
                data = file.read(info.file_size + 1)
        except DAMAGE:
            return None
        self._tags_read += data.count(b"<")
        if self._bytes_read > MAX_MARKUP_BYTES or self._tags_read > MAX_TAGS:
            raise BookError(
                "too-much-text",
                f"The book's text is over the limit of {MAX_MARKUP_BYTES // MB} MB "
                f"or {MAX_TAGS:,} tags. {_SPLIT}",
            )
        return data


def open_zip(file: IO[bytes]) -> ZipFile:
    """zipfile would report a store that fails for a moment as a damaged file."""
    try:
        return ZipFile(file)
    except BadZipFile as error:
        # A damaged file can make it seek to where no file can go, which is an invalid argument.
        if isinstance(cause := error.__context__, OSError) and cause.errno != errno.EINVAL:
            raise cause from None
        raise


def open_archive(file: BinaryIO) -> Archive:
    size = file.seek(0, io.SEEK_END)
    if size > MAX_FILE_BYTES:
        raise BookError(
            "file-too-large",
            f"The file is over the limit of {MAX_FILE_BYTES // MB:,} MB. "
            "Export the book with smaller images and recordings.",
        )
    file.seek(0)
    head = file.read(128)
    if head.startswith(b"PK"):
        _check_entries(_count_entries(file, size))
    try:
        zip_file = open_zip(file)
    except DAMAGE:
        raise _not_a_zip(head) from None
    members = zip_file.infolist()
    _check_entries(len(members))
    if sum(info.file_size for info in members) > MAX_UNPACKED_BYTES:
        raise BookError(
            "unpacked-too-large",
            f"The book unpacks to more than the limit of {MAX_UNPACKED_BYTES // MB:,} MB. {_SPLIT}",
        )
    if any(info.flag_bits & _ENCRYPTED_FLAG for info in members):
        raise BookError("password", "The file has a password. Upload a copy without one.")
    if any(info.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for info in members):
        raise BookError(
            "compression",
            "The file is compressed in a way that EPUB does not allow. "
            "Zip it again with the standard method, Deflate.",
        )
    return Archive(zip_file)


def resolve(base: str, href: str) -> tuple[str, str]:
    """The path and fragment that `href` names in the file `base`. It cannot leave the archive.

    >>> resolve("EPUB/text/a.xhtml", "../notes%201.xhtml#n2")
    ('EPUB/notes 1.xhtml', 'n2')
    """
    path, _, fragment = href.strip().partition("#")
    path = unquote(path.partition("?")[0]).replace("\\", "/")
    if not path:
        return base, unquote(fragment)
    joined = posixpath.normpath(posixpath.join("/", posixpath.dirname(base), path))
    return joined.lstrip("/"), unquote(fragment)


def _count_entries(file: BinaryIO, size: int) -> int:
    """Read the zip's own count, because listing millions of entries would take minutes."""
    file.seek(max(0, size - 66_000))
    tail = file.read()
    end = tail.rfind(b"PK\x05\x06")
    if end < 0:
        return 0
    end64 = tail.rfind(b"PK\x06\x06", max(0, end - 100), end)
    count = tail[end64 + 32 : end64 + 40] if end64 >= 0 else tail[end + 10 : end + 12]
    return int.from_bytes(count, "little")


def _check_entries(count: int) -> None:
    if count > MAX_ENTRIES:
        raise BookError(
            "too-many-files",
            f"The book holds more than the limit of {MAX_ENTRIES:,} files. {_SPLIT}",
        )


def _not_a_zip(head: bytes) -> BookError:
    if not head:
        return BookError("empty", "The file is empty. Download the book again.")
    if head.startswith(b"PK"):
        return BookError(
            "truncated",
            "The file is cut short or damaged, as after an interrupted download. "
            "Download the book again.",
        )
    if b"%PDF-" in head:
        return BookError(
            "pdf", "This is a PDF, not an EPUB. Look for the book's EPUB edition on its website."
        )
    if b"BOOKMOBI" in head:
        return BookError(
            "kindle", "This is a Kindle book, not an EPUB. Convert it, or find its EPUB edition."
        )
    if b"<fulfillmentToken" in head:
        return BookError(
            "drm",
            "This is an Adobe licence for a book locked with DRM, not the book. "
            "Ask the publisher for an EPUB without DRM.",
        )
    if b"<html" in head.lower() or b"<!doctype html" in head.lower():
        return BookError(
            "web-page",
            "This is a web page, not an EPUB: the download may have saved a sign-in page. "
            "Download the book again.",
        )
    return BookError("not-epub", "This file is not an EPUB. Choose the book's .epub file.")


def _name(info: ZipInfo) -> str:
    name = info.filename.replace("\\", "/").removeprefix("./").lstrip("/")
    if not info.flag_bits & _UTF8_FLAG:
        # EPUB names are UTF-8, but many zip tools do not say so, and zipfile then assumes CP437.
        with suppress(UnicodeError):
            return name.encode("cp437").decode()
    return name


def _is_litter(info: ZipInfo) -> bool:
    folder, name = posixpath.split(_name(info))
    return not name or name.startswith("._") or "__MACOSX" in folder


def _book_folder(names: list[str]) -> str:
    """The folder that a book was zipped along with, if any."""
    found = [name for name in names if f"/{name}".lower().endswith(f"/{CONTAINER.lower()}")]
    return min(found, key=len)[: -len(CONTAINER)] if found else ""


def _loosen(path: str) -> str:
    return unicodedata.normalize("NFC", unquote(path)).casefold()
