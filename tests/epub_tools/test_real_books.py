"""The corpus's format samples and smaller textbooks. benchmarks.book_text takes every book."""

import re
from functools import cache
from zipfile import ZipFile

import pytest

from epub_tools.container.served_files import open_resource
from epub_tools.read import read_book
from tests import needs
from tests.epub_tools.small_books import codes
from tests.epub_tools.source_letters import difference


def path_of(name):
    return next(needs.corpus("books").glob(f"*/*{name}*.epub"))


@cache
def book(name):
    return read_book(path_of(name))


def test_every_format_sample_has_the_text_of_its_source():
    paths = list(needs.corpus("books/format").glob("*.epub"))
    assert len(paths) >= 29
    assert {path.stem: found for path in paths if (found := difference(path))} == {}


@pytest.mark.parametrize(
    ("name", "sections", "expected", "warnings"),
    [
        ("percent-encoded", 1, "<math", []),
        ("childrens-literature", 32, 'data-page="174"', ["scripted-content"]),
        ("digital-age", 156, "Cenário", ["missing-resource", "scripted-content", "wrong-language"]),
        ("cnt-mathml", 1, "<msup>", []),
        ("url_manifest", 1, "Test passes", []),
        ("url_relative", 1, "Test passes", []),
        ("foreign_xml", 1, "Test passes", []),
        ("kusamakura", 3, "<ruby>", []),
        ("georgia-cfi", 11, 'data-page="752"', []),
        ("hefty-water", 1, "2H<sub>2</sub>", []),
        ("kusamakura", 3, "writing-mode:vertical-rl", []),
        ("mymedia", 6, "writing-mode:vertical-rl", []),
        ("quiz-bindings", 1, "Gas Giants", ["scripted-content"]),
        ("anticancer-arabic", 8, 'dir="rtl"', []),
        ("svg-in-spine", 6, "<svg", ["fixed-layout"]),
        ("idpf-trees", 3, "does not support canvas", ["scripted-content"]),
        ("cnt-svg-embedded", 1, "<svg", []),
        ("fxl-layout", 4, "Page 4", ["fixed-layout"]),
        ("nav-non-text_img", 2, "Sénanque", []),
        ("hidden-toc", 3, '<li hidden=""', []),
        ("package_arbitrary", 1, "Test passes", []),
        ("package_multiple", 1, "Test passes", []),
        ("duplicate-item", 4, "three times", []),
        ("nonlinear-activation", 2, "<a href=", []),
        ("spine-order-svg", 4, "<svg", []),
        ("foreign_json", 1, "Test passes", []),
        ("scr-support-fallback", 1, "Test passes", []),
    ],
)
def test_a_format_sample_does_what_it_tests_or_warns(name, sections, expected, warnings):
    sample = book(name)
    assert (len(sample.sections), codes(sample)) == (sections, warnings)
    assert expected in sample.css + "".join(section.html for section in sample.sections)


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("nav-non-text_img", "Description of the Abbey of Sénanque"),  # a picture's alternative
        ("hidden-toc", "The second link"),
        ("childrens-literature", "Abram S. Isaacs"),  # a heading that is no link
    ],
)
def test_an_unusual_entry_in_the_contents_names_a_section(name, title):
    assert title in [section.title for section in book(name).sections]


def test_metadata_loses_its_stray_spaces_and_a_false_language():
    spaced = book("meta-whitespace")
    assert (spaced.title, spaced.authors) == ("pkg-meta-whitespace", ("Dave Cramer",))
    assert book("digital-age").language == "pt"


@pytest.mark.parametrize("name", ["wasteland", "font_obfuscation"])
def test_obfuscated_fonts_come_out_as_fonts(name):
    fonts = [resource for resource in book(name).resources if resource.obfuscation]
    with ZipFile(path_of(name)) as archive:
        starts = {open_resource(archive, font).read(4) for font in fonts}
    assert starts in ({b"wOFF"}, {b"\0\1\0\0"})


@pytest.mark.parametrize(
    ("name", "title", "parent"),
    [
        ("microeconomics", "3.4 Price Ceilings and Price Floors", "demand-and-supply"),
        ("think-python", "1.2 Running Python", "the-way-of-the-program"),
        ("research-methods", "5.4 Experimental Design", "single-factor-experiments"),
        ("history-of-the", "The Colonial Peoples", "the-great-migration-to-america"),
        ("linux", "cp", "working-with-files"),
        ("networking", "The physical layer", "connecting-two-hosts"),
    ],
)
def test_a_textbook_has_sound_sections_and_every_link_arrives(name, title, parent):
    sections = {section.id: section for section in book(name).sections}
    assert (title, parent) in [(section.title, section.parent) for section in sections.values()]
    for section in sections.values():
        assert section.html.count("<h1") <= 1
        for target, anchor in re.findall(r' href="([a-z0-9-]+)(?:#([^"]+))?"', section.html):
            assert not anchor or f'id="{anchor}"' in sections[target].html
