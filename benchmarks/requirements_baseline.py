"""What `requires` is if a file's prerequisites are the earlier files most like it by TF-IDF.

Five of them are the baseline for all our edges, and two for those that make a path's steps.
"""

from collections import defaultdict

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from analysis.text.vectors import paragraphs
from benchmarks.textbooks import SCORED
from epub_tools.book import Book
from scoring import measures
from scoring.plain_books import plain_book


def most_alike_earlier(book: Book) -> measures.Rankings:
    file_of, texts = measures.file_of_sections(book), defaultdict(list)
    for section in book.sections:
        texts[file_of[section.id]] += paragraphs(section)
    vectorizer = TfidfVectorizer(stop_words="english", sublinear_tf=True)
    likeness = cosine_similarity(vectorizer.fit_transform(map(" ".join, texts.values())))
    files = list(texts)
    return measures.rankings(
        (file, earlier, likeness[row, column])
        for row, file in enumerate(files)
        for column, earlier in enumerate(files[:row])
    )


def main() -> None:
    rows = []
    for name in filter(measures.has_references, SCORED):
        ranked = most_alike_earlier(plain_book(name))
        rows.append({f"top {top}": measures.reference_score(name, ranked, top) for top in (5, 2)})
        print(measures.score_line(name, rows[-1]), flush=True)
    print(measures.score_line("mean", measures.mean_scores(rows)))


if __name__ == "__main__":
    main()
