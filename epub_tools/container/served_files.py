"""Opens a book's file for serving. It needs none of the libraries that the import loads."""

import io
from itertools import cycle
from typing import IO
from zipfile import ZipFile

from epub_tools.book import Resource
from epub_tools.container.archive import MAX_DOCUMENT_BYTES

# IDPF's key has 20 bytes, and Adobe's 16.
_SCRAMBLED_BYTES = {20: 1040, 16: 1024}


def open_resource(archive: ZipFile, resource: Resource) -> IO[bytes]:
    """The file as a browser needs it. Only an obfuscated font is held in memory."""
    file = archive.open(resource.member)
    key = bytes.fromhex(resource.obfuscation)
    if not key:
        return file
    with file:
        head = file.read(_SCRAMBLED_BYTES[len(key)])
        plain = bytes(byte ^ mask for byte, mask in zip(head, cycle(key), strict=False))
        return io.BytesIO(plain + file.read(MAX_DOCUMENT_BYTES))
