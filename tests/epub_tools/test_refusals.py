import io
import struct
import subprocess
import sys
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest

from epub_tools.book import BookError
from epub_tools.container import archive
from epub_tools.read import read_book
from tests.epub_tools.small_books import CHAPTER, edited, files, zipped
from tests.needs import ROOT

DRM = """<encryption><EncryptedData>
<EncryptionMethod Algorithm="http://www.w3.org/2001/04/xmlenc#aes128-cbc"/>
<CipherData><CipherReference URI="EPUB/a.xhtml"/></CipherData></EncryptedData></encryption>"""
CAPPED = """
import resource, sys
from pathlib import Path
from epub_tools.book import BookError
from epub_tools.read import read_book

resource.setrlimit(resource.RLIMIT_AS, (400 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
for path in sys.argv[1:]:
    try:
        print(*(warning.code for warning in read_book(Path(path)).warnings), "read")
    except BookError as error:
        print(error.code)
"""


def book_bytes(members):
    return zipped(members).getvalue()


def with_header_field(data, member, offset, layout, value):
    """Change one field of a member's entry in the zip's directory."""
    data = bytearray(data)
    struct.pack_into(layout, data, data.rindex(member.encode()) - 46 + offset, value)
    return bytes(data)


@pytest.mark.parametrize(
    ("data", "code", "cause"),
    [
        (b"", "empty", "empty"),
        (b"%PDF-1.7\n...", "pdf", "PDF"),
        (b"\0" * 60 + b"BOOKMOBI", "kindle", "Kindle"),
        (b"<!DOCTYPE html><title>Sign in</title>", "web-page", "web page"),
        (b"Dear reader", "not-epub", "not an EPUB"),
        (book_bytes(files())[:-200], "truncated", "cut short"),
        (book_bytes({"photo.jpg": "x"}), "not-epub", "zip"),
        (book_bytes({"word/document.xml": "<w/>"}), "word", "Word"),
        (book_bytes({"sea.epub": book_bytes(files())}), "zipped-epub", "Unzip"),
        (book_bytes(files(extra={"META-INF/encryption.xml": DRM})), "drm", "DRM"),
        (
            with_header_field(book_bytes(files()), "EPUB/a.xhtml", 8, "<H", 1),
            "password",
            "password",
        ),
        (
            with_header_field(book_bytes(files()), "EPUB/a.xhtml", 10, "<H", ZIP_BZIP2),
            "compression",
            "Deflate",
        ),
        (book_bytes(files() | {"EPUB/book.opf": "\0\1"}), "no-content", "list of chapters"),
        (book_bytes(files("")), "no-content", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_readable_book_is_refused_with_its_cause(data, code, cause):
    with pytest.raises(BookError, match=cause) as refusal:
        read_book(io.BytesIO(data))
    assert refusal.value.code == code


def test_input_past_each_limit_is_refused_under_a_cap_on_memory_and_time(tmp_path):
    sound = book_bytes(files(extra={"x.png": "x", "y.png": "y"}))
    large = with_header_field(sound, "x.png", 24, "<I", 2**32 - 2)
    bomb = zipped(files())
    with (
        ZipFile(bomb, "a", ZIP_DEFLATED, compresslevel=1) as target,
        target.open("EPUB/s.css", "w") as member,
    ):
        for _ in range(450):
            member.write(b" " * 2**20)
    styled = {"head": '<link rel="stylesheet" href="s.css"/>'}
    with ZipFile(bomb, "a") as target, pytest.warns(UserWarning, match="Duplicate"):
        target.writestr("EPUB/a.xhtml", files(**styled)["EPUB/a.xhtml"])
    crowded = zipped(files())
    with ZipFile(crowded, "a") as target:
        for number in range(archive.MAX_ENTRIES):
            target.writestr(str(number), b"")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    laughing = f'<!DOCTYPE html [<!ENTITY e0 "ha">{laughs}]><html '
    cases = [
        ("unpacked-too-large", with_header_field(large, "y.png", 24, "<I", 2**31)),
        ("too-many-files", crowded.getvalue()),
        ("document-too-large", bomb.getvalue()),
        ("read", with_header_field(bomb.getvalue(), "EPUB/s.css", 24, "<I", 100)),
        ("too-much-text", book_bytes(files("<b/>" * archive.MAX_TAGS))),
        ("too-deep", book_bytes(files("<div>" * 300 + "x" + "</div>" * 300))),
        ("too-deep", book_bytes(files("<div>" * 100_000))),
        ("read", book_bytes(edited(files(CHAPTER + "&e12;"), "EPUB/a.xhtml", "<html ", laughing))),
        ("file-too-large", b""),
    ]
    paths = [tmp_path / f"{number}.epub" for number in range(len(cases))]
    for path, (_, data) in zip(paths, cases, strict=True):
        path.write_bytes(data)
    with paths[-1].open("wb") as sparse:
        sparse.truncate(archive.MAX_FILE_BYTES + 1)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True, cwd=ROOT
    )
    assert done.stdout.splitlines() == [code for code, _ in cases], done.stderr
