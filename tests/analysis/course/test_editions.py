import random
from dataclasses import replace

from analysis.course.editions import match_sections
from epub_tools.book import Book, Section
from epub_tools.read import read_book
from tests import needs


def test_sections_are_matched_after_moves_new_titles_and_rewording():
    old = read_book(needs.corpus("books/textbooks/openstax-microeconomics-3e-converted.epub"))
    chance = random.Random(1)

    def revised(section):
        sentences = section.text.split(". ")
        kept = [sentence for sentence in sentences if chance.random() > 0.1]
        return replace(
            section,
            id=f"new-{section.id}",
            parent=section.parent and f"new-{section.parent}",
            title=section.title if chance.random() > 0.3 else f"Retitled {chance.random()}",
            text=". ".join(kept),
        )

    dropped = max(old.sections, key=lambda section: len(section.text))
    sections = [revised(section) for section in old.sections if section is not dropped]
    chance.shuffle(sections)
    fresh = Section("fresh", "", "Auctions", "Bidders name a price and the highest wins. " * 40)

    matches = match_sections(old, Book("New", (*sections, fresh)))
    assert matches == {section.id: section.id.removeprefix("new-") for section in sections}


def test_namesakes_stay_with_their_own_chapters():
    def book(*chapters):
        return Book(
            "",
            tuple(
                section
                for key, title in chapters
                for section in (
                    Section(key, "", title),
                    Section(f"{key}-sum", "", "Summary", parent=key),
                )
            ),
        )

    matches = match_sections(book(("a", "Heat"), ("b", "Wind")), book(("c", "Wind"), ("d", "Heat")))
    assert matches == {"c": "b", "c-sum": "b-sum", "d": "a", "d-sum": "a-sum"}
