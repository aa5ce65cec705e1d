from dataclasses import replace

from analysis.text.outline import openings, routines
from tests.analysis.written import book, section


def chapters(*titles, numbered=False):
    sections = []
    for chapter in "123":
        sections.append(section(chapter))
        for place, title in enumerate(titles, 1):
            number = f"{chapter}.{place}" if numbered else ""
            lesson = section(f"{chapter}-{place}", parent=chapter, number=number)
            sections.append(replace(lesson, title=f"{number} {title.format(chapter)}".strip()))
    return book(*sections)


def test_a_chapter_opens_with_an_introduction_or_a_title_that_all_chapters_use():
    for title in ("Introduction to Topic {}", "Why It Matters"):
        assert openings(chapters(title, "Topic {}")) == {"1-1", "2-1", "3-1"}


def test_a_numbered_or_later_introduction_is_a_lesson():
    assert not openings(chapters("Introduction to Topic {}", numbered=True))
    assert not openings(chapters("Topic {}", "Introduction to Proof {}"))


def test_a_title_that_recurs_under_other_numbers_is_routine():
    assert routines(chapters("Topic {}", "Debugging", numbered=True)) == {"1-2", "2-2", "3-2"}
