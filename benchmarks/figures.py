"""Take the figures out of a book, offer them back by caption, and count those that return.

The scoring was chosen on other books: anatomy, statistics, networking, and two from Gutenberg.
A figure whose caption is only its number cannot be offered by it, so is counted apart.
"""

from statistics import fmean

from sklearn.feature_extraction.text import TfidfVectorizer

from analysis.text.vectors import paragraphs
from analysis.wiki.captions import caption_fits, subject_of
from analysis.wiki.matching import assign
from epub_tools.book import SectionKind
from epub_tools.read import read_book
from scoring.answers import book_path

BOOKS = ("microeconomics-3e", "chemistry-2e", "sociology-3e", "college-physics-2e")
REPORT = "{:.1%}; plain TF-IDF {:.1%}; ours {:.1%} if those with only a number count as misses"


def plain_tfidf(captions, sections):
    vectorizer = TfidfVectorizer(stop_words="english")
    texts = vectorizer.fit_transform(" ".join(paragraphs(section)) for section in sections)
    return (vectorizer.transform(captions) @ texts.T).toarray()


def returned(book, figures, score):
    """As in a course, only the body gets offers. Each section has the room of the fullest."""
    file_of = {section.id: section.href.partition("#")[0] for section in book.sections}
    body = [section for section in book.sections if section.kind is SectionKind.BODY]
    fits = score([caption for _, caption in figures], body)
    relevance = {
        (section.id, str(row)): fits[row, column]
        for column, section in enumerate(body)
        for row in range(len(figures))
    }
    room = dict.fromkeys(
        (section.id for section in body), max(len(section.figures) for section in body)
    )
    placed = assign(relevance, room)
    return sum(file_of[section] == file_of[figures[int(row)][0]] for section, row in placed)


def main():
    shares = []
    for name in BOOKS:
        book = read_book(book_path(f"openstax-{name}-converted"))
        every = [
            (s.id, figure.caption) for s in book.sections for figure in s.figures if figure.caption
        ]
        figures = [(section, caption) for section, caption in every if subject_of(caption)]
        ours, plain = (returned(book, figures, score) for score in (caption_fits, plain_tfidf))
        shares.append((ours / len(figures), plain / len(figures), ours / len(every)))
        print(f"{name}, {len(figures)} figures: {REPORT.format(*shares[-1])}")
    print("Mean:", REPORT.format(*map(fmean, zip(*shares, strict=True))))


if __name__ == "__main__":
    main()
