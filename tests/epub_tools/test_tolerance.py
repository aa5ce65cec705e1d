"""Faults that have stopped other readers, and books as people really save them."""

import hashlib
import io
import unicodedata
from dataclasses import replace
from zipfile import ZipFile

import pytest

from epub_tools.container.served_files import open_resource
from epub_tools.read import read_book
from tests.epub_tools.small_books import (
    CHAPTER,
    PROSE,
    codes,
    edited,
    files,
    only_section,
    page,
    picture,
    read,
    with_ncx,
    zipped,
)

OPF = "EPUB/book.opf"
TWO = {"a.xhtml": CHAPTER, "b.xhtml": "<h1>Waves</h1><p>Wind makes them.</p>"}
LISTED = [("Tides", "a.xhtml"), ("Waves", "b.xhtml")]


def titles(book):
    return [section.title for section in book.sections]


def test_absent_files_give_warnings_and_the_rest_opens():
    members = files(TWO | {"a.xhtml": CHAPTER + '<img src="gone.png" alt="A beach"/>'}, LISTED)
    del members["EPUB/b.xhtml"]
    book = read(members)
    assert titles(book) == ["Tides"]
    assert codes(book) == ["missing-document", "missing-resource", "broken-contents"]
    assert "gone.png under “Tides”" in book.warnings[1].message
    assert 'aria-label="Image missing: A beach"' in book.sections[0].html


def test_a_damaged_member_costs_only_its_own_text():
    data = bytearray(zipped(files(TWO, LISTED)).getvalue())
    data[data.index(b"EPUB/b.xhtml") + 40] ^= 0xFF
    book = read_book(io.BytesIO(data))
    assert titles(book) == ["Tides"]
    assert "missing-document" in codes(book)


@pytest.mark.parametrize(
    "href", ["../EPUB/a.xhtml", "./x/../a.xhtml", "/EPUB/a.xhtml", "..\\EPUB\\a.xhtml"]
)
def test_a_roundabout_manifest_href_is_normalised(href):
    assert read(edited(files(), OPF, 'href="a.xhtml"', f'href="{href}"')) == read(files())


def test_a_remote_item_in_the_manifest_is_not_looked_for_in_the_zip():
    item = '<item id="v" href="https://example.org/v.mp4" media-type="video/mp4"/>'
    book = read(files(CHAPTER + '<video src="https://example.org/v.mp4"/>', manifest=item))
    assert codes(book) == ["remote-resource"]
    assert 'href="https://example.org/v.mp4"></a>' in book.sections[0].html


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_utf8_names_are_found_in_a_zip_that_does_not_flag_them(form):
    name = unicodedata.normalize(form, "marée.xhtml").encode()
    stand_in = "x" * len(name)
    members = files({"marée.xhtml": CHAPTER})
    members[f"EPUB/{stand_in}"] = members.pop("EPUB/marée.xhtml")
    data = zipped(members).getvalue().replace(stand_in.encode(), name)
    assert "The Moon" in read_book(io.BytesIO(data)).sections[0].text


def test_a_chapter_keeps_its_styles():
    head = '<link rel="stylesheet" href="s.css"/><style>.b { font-variant: small-caps }</style>'
    book = read(files(head=head, extra={"EPUB/s.css": ".a { text-transform: uppercase }"}))
    assert ".b-a{text-transform:uppercase}" in book.css
    assert ".b-b{font-variant:small-caps}" in book.css


def test_contents_in_another_folder_link_from_there():
    members = files(TWO, [(title, f"../{href}") for title, href in LISTED])
    members["EPUB/meta/nav.xhtml"] = members.pop("EPUB/nav.xhtml")
    assert read(edited(members, OPF, '"nav.xhtml"', '"meta/nav.xhtml"')) == read(files(TWO, LISTED))


def test_html_entities_need_no_declaration():
    book = read(files("<h1>Tides</h1><p>&copy;&nbsp;A &amp; B &lt;&unknown;</p>"))
    assert book.sections[0].text == "Tides©\xa0A & B <&unknown;"
    assert codes(book) == []


def test_html_posing_as_xhtml_is_repaired():
    soup = "<HTML><BODY><H1>Tides</H1><P>One<BR>two & <m:math><m:mi>x</m:mi></m:math><P>three"
    book = read(files() | {"EPUB/a.xhtml": soup})
    assert book.sections[0].text == "TidesOnetwo & xthree"
    assert "<mi>x</mi>" in book.sections[0].html
    assert codes(book) == ["malformed-document"]


def test_a_bare_ampersand_in_the_ncx_stays_in_the_title():
    assert titles(read(with_ncx(files(), [("Sun & Moon", "a.xhtml")]))) == ["Sun & Moon"]


def test_prefixed_tags_in_the_package_are_read():
    members = files()
    package = members[OPF].replace("xmlns=", "xmlns:opf=")
    for tag in ("package", "metadata", "manifest", "item", "spine", "meta"):
        package = package.replace(f"<{tag}", f"<opf:{tag}").replace(f"</{tag}", f"</opf:{tag}")
    assert read(members | {OPF: package}) == read(members)


@pytest.mark.parametrize(
    ("algorithm", "key", "length"),
    [
        (
            "http://www.idpf.org/2008/embedding",
            hashlib.sha1(b"urn:uuid:0a1b2c3d-0000-4000-8000-123456789abc").digest(),
            1040,
        ),
        ("http://ns.adobe.com/pdf/enc#RC", bytes.fromhex("0a1b2c3d000040008000123456789abc"), 1024),
    ],
)
def test_a_font_is_unscrambled_whatever_prefix_encryption_xml_uses(algorithm, key, length):
    font = bytes(range(256)) * 8
    scrambled = bytes(byte ^ key[n % len(key)] for n, byte in enumerate(font[:length]))
    encryption = f"""<encryption xmlns:enc="http://www.w3.org/2001/04/xmlenc#"><enc:EncryptedData>
        <enc:EncryptionMethod Algorithm="{algorithm}"/><enc:CipherData>
        <enc:CipherReference URI="EPUB/f.otf"/></enc:CipherData></enc:EncryptedData></encryption>"""
    head = (
        "<style>p { font-family: Own } @font-face { font-family: 'Own'; src: url(f.otf) }</style>"
    )
    extra = {"META-INF/encryption.xml": encryption, "EPUB/f.otf": scrambled + font[length:]}
    file = zipped(files(head=head, extra=extra))
    book = read_book(file)
    assert open_resource(ZipFile(file), book.resources[0]).read() == font
    assert "@font-face{font-family:b-own;" in book.css and ",b-own,serif" in book.css


@pytest.mark.parametrize("member", ["a b.xhtml", "a%20b.xhtml"])
def test_a_space_in_a_name_is_found(member):
    members = files({"a%20b.xhtml": CHAPTER})
    members[f"EPUB/{member}"] = members.pop("EPUB/a%20b.xhtml")
    assert "The Moon" in read(members).sections[0].text


def test_a_cover_reference_to_nothing_falls_back_on_the_picture_so_named():
    manifest = '<item id="c" href="cover.png" media-type="image/png"/>'
    members = files(manifest=manifest, metadata='<meta name="cover" content="nothing"/>')
    assert read(members).cover == ""
    assert read(members | {"EPUB/cover.png": picture()}).cover == "EPUB/cover.png"


def test_two_items_for_one_file_or_an_item_with_no_id_change_nothing():
    again = '<item id="again" href="a.xhtml" media-type="text/html"/><item href="a.xhtml"/>'
    assert read(files(manifest=again)) == read(files())


def test_an_ncx_entry_with_no_src_is_passed_over():
    assert titles(read(with_ncx(files(TWO), [LISTED[0], ("Lost", ""), LISTED[1]]))) == [
        "Tides",
        "Waves",
    ]


@pytest.mark.parametrize("ending", ["", "<br>"])
@pytest.mark.parametrize(
    "empty", ['<script src="x.js"/>', "<title/>", '<a id="x"/>', "<textarea/>"]
)
def test_a_self_closed_element_swallows_nothing(empty, ending):
    section = only_section(f"<h1>Tides</h1>{empty}<p>The Moon.</p>{ending}")
    assert section.text == "TidesThe Moon."
    assert "<p>The Moon.</p>" in section.html


def test_the_first_of_several_packages_is_read():
    second = '<rootfile full-path="Other.opf"/></rootfiles>'
    members = edited(files(), "META-INF/container.xml", "</rootfiles>", second)
    assert read(members | {"Other.opf": "<package/>"}).title == "The Sea"


def test_an_unknown_element_keeps_its_text():
    section = only_section("<h1>Tides</h1><text>High</text> <filter><p>and</p></filter> <x>low</x>")
    assert section.text == "TidesHigh and low"


ACCENTED = {
    "a.xhtml": f'<h1>Marées</h1><p>Café “crème” — à côté. {PROSE}</p><img src="img/p.png" alt=""/>',
    "b.xhtml": '<h1>Waves</h1>\n<pre>one\ntwo</pre><p><a href="a.xhtml">Back</a></p>',
}


def _encoded(encoding, declared):
    def save(members):
        return {
            name: content.replace("utf-8", declared).encode(encoding)
            if name.endswith("html")
            else content
            for name, content in members.items()
        }

    return save


SAVED = {
    "with its folder": lambda members: {f"The Sea/{name}": data for name, data in members.items()},
    "on a Mac": lambda members: (
        {f"__MACOSX/Sea/{name}": b"\0" for name in members}
        | {f"Sea/{name}": data for name, data in members.items()}
        | {"Sea/.DS_Store": b"\0"}
    ),
    "with backslashes": lambda members: {n.replace("/", "\\"): d for n, d in members.items()},
    "in capitals": lambda members: {name.upper(): data for name, data in members.items()},
    "with no mimetype or container": lambda members: dict(list(members.items())[:1:-1]),
    "with CRLF": lambda members: {
        name: data.replace("\n", "\r\n") if isinstance(data, str) else data
        for name, data in members.items()
    },
    "after a blank line": lambda members: {
        name: f"\n {data}" if isinstance(data, str) else data for name, data in members.items()
    },
    "with a byte order mark": _encoded("utf-8-sig", "utf-8"),
    "in UTF-16": _encoded("utf-16", "utf-16"),
    "in Windows-1252": _encoded("cp1252", "windows-1252"),
    "in UTF-8 that claims to be Latin-1": _encoded("utf-8", "iso-8859-1"),
    "in Windows-1252 that claims to be UTF-8": _encoded("cp1252", "utf-8"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_book_saved_carelessly_reads_as_the_clean_one(way):
    members = files(
        ACCENTED, [("Marées", "a.xhtml"), LISTED[1]], extra={"EPUB/img/p.png": picture()}
    )
    file = zipped(SAVED[way](members))
    book, clean = read_book(file), read(members)
    assert replace(book, resources=()) == replace(clean, resources=())
    assert open_resource(ZipFile(file), book.resources[0]).read() == picture()


def test_a_wrong_language_is_corrected():
    text = "A maré sobe porque a Lua puxa o mar, e não há mais que uma causa para isso. " * 30
    book = read(files(f"<h1>Tides</h1><p>{text}</p>"))
    assert (book.language, codes(book)) == ("pt", ["wrong-language"])
    english = files(f"<h1>Tides</h1><p>{PROSE * 30}</p>")
    assert read(english).language == "en"
    assert read(edited(english, OPF, ">en<", ">pl<")).language == "en"


def test_text_after_the_body_is_kept():
    members = files() | {"EPUB/a.xhtml": page(CHAPTER).replace("</html>", "<p>More.</p></html>")}
    assert read(members).sections[0].text.endswith("More.")
