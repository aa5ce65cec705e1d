from dataclasses import replace

import pytest
from lxml import html

from analysis.findings import Findings, Hardness, Label, SectionFindings
from analysis.pipeline import analyze
from epub_tools.book import Book, Section
from lti_app.cli.report import render_report
from lti_app.curation.strip import lay_out_strip
from tests.browsing import PHONE, accessibility_faults, scrolls_sideways
from tests.lti_app.notes.noting import section_numbered, write
from tests.sample_book import analysed_sample


def texts(page, path):
    return [" ".join(element.text_content().split()) for element in page.xpath(path)]


def test_the_report_gives_the_hardest_sections_and_the_early_concepts():
    book, findings = analysed_sample()
    page = html.fromstring(render_report(book, findings))
    stability = "//ol[@class='hardest']/li[starts-with(.//h3, '2.4')]"
    assert texts(page, f"{stability}//li")[0].startswith("A chain of reasoning")
    assert len(texts(page, f"{stability}//blockquote")[0].split()) > 30
    assert sorted(texts(page, "//ol[@class='wordiest']//h3")) == [
        "2.4 Stability of the Atmosphere",
        "4.3 Forecasting the Weather",
    ]
    (entry,) = texts(page, "//ol[@class='early']/li[.//mark='Coriolis effect']")
    assert "Used in 2.4 Stability" in entry and "Explained in 3.2 The Coriolis Effect" in entry


def test_the_report_refers_to_nothing_outside_itself():
    book, findings = analysed_sample()
    page = html.fromstring(render_report(book, findings))
    targets = {f"#{name}" for name in page.xpath("//@id")}
    others = {link for _, _, link, _ in page.iterlinks()} - targets
    assert {link.partition(":")[0] for link in others} == {"data"}


def test_a_books_words_stay_text():
    book, findings = analysed_sample()
    page = html.fromstring(render_report(replace(book, title="<b>Bold</b> & co"), findings))
    assert texts(page, "//h1") == ["<b>Bold</b> & co"]


def test_a_book_without_analysis_says_why():
    book = Book("Wetter", (Section("eins", "eins.xhtml", "Eins"),), language="de")
    assert "not in English" in render_report(book, analyze(book))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_report_is_accessible_on_a_phone(browser, scheme):
    book, findings = analysed_sample()
    with browser.new_context(color_scheme=scheme, **PHONE) as context:
        page = context.new_page()
        page.set_content(render_report(book, findings))
        assert accessibility_faults(page) == []
        assert not scrolls_sideways(page)


def test_the_strip_spreads_a_books_scores_over_its_height():
    scored = {"a": (10, 5), "b": (1000, 50), "c": (1000, 65), "d": (1000, 80)}
    book = Book("", tuple(Section(key, "", key) for key in scored))
    sections = {
        key: SectionFindings(key, key, words, 0, hardness=Hardness(score, Label.EXAMINE))
        for key, (words, score) in scored.items()
    }
    bars = [bar for chapter in lay_out_strip(book, Findings(sections, {})) for bar in chapter.bars]
    assert [bar.height_of(bar.score) for bar in bars] == [6, 6, 53, 100]


def test_the_strip_is_divided_by_words_and_by_chapters_rather_than_parts():
    outline = [
        ("part", "1", None, 0),
        ("a", "1", "part", 0),
        ("a1", "1.1", "a", 100),
        ("b", "2", "part", 100),
        ("b1", "2.1", "b", 200),
    ]
    book = Book("", tuple(Section(i, "", i, number=n, parent=p) for i, n, p, _ in outline))
    findings = Findings({i: SectionFindings(i, i, words, 0) for i, _, _, words in outline}, {})
    chapters = lay_out_strip(book, findings, {"b1": Label.ENRICH})
    assert [chapter.section.id for chapter in chapters] == ["a", "b"]
    assert [(bar.left, bar.width, bar.label) for bar in chapters[1].bars] == [
        (25, 25, None),
        (50, 50, Label.ENRICH),
    ]


def test_the_class_page_quotes_what_a_student_said_of_a_flagged_passage(
    db, guide, student, instructor
):
    section = section_numbered(db, guide, "1.1")
    write(student, guide, section, kind="confusing", text="Why does it fall?")
    assert "A student: Why does it fall?" in instructor.text("class")
