"""How well the findings for a book match its answers.

The answers name files of the EPUB, so what is found for a file's sections is pooled.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean

from scipy.stats import spearmanr

from analysis.findings import Findings
from epub_tools.book import Book
from scoring.answers import answers, authors_terms, term_key
from scoring.plain_books import chapter_files

Scores = dict[str, float]
Rankings = Mapping[str, list[str]]  # by file, the strongest first

FEWEST_TERMS = 3  # in a file that is scored
FEWEST_REFERENCES = 30  # in a book that is scored
TOP_CONCEPTS = 25
TOP_PREREQUISITES = 5


def file_of_sections(book: Book) -> dict[str, str]:
    return {section.id: section.href.partition("#")[0] for section in book.sections}


def rankings(entries: Iterable[tuple[str, str, float]]) -> Rankings:
    """Each entry is a file, something found for it, and a weight. The highest weight counts.

    >>> rankings([("a", "ebb", 0.2), ("a", "flow", 0.5), ("a", "ebb", 0.9)])["a"]
    ['ebb', 'flow']
    """
    ranked = defaultdict(list)
    for file, found, _ in sorted(entries, key=lambda entry: entry[2], reverse=True):
        if found not in ranked[file]:
            ranked[file].append(found)
    return ranked


def concept_scores(name: str, book: Book, findings: Findings) -> Scores:
    """`concepts`: the share of a file's N terms that are among its N strongest concepts.

    `found`: the share of the book's terms that are among the 25 strongest of some file.
    `home`: the share of those whose home is a file in which the authors define them.
    """
    file_of = file_of_sections(book)
    keys = {concept.id: term_key(concept.name) for concept in findings.concepts.values()}
    homes = {keys[concept.id]: file_of.get(concept.home) for concept in findings.concepts.values()}
    ranked = rankings(
        (file_of[section.id], keys[taught.concept], taught.weight)
        for section in findings.sections.values()
        for taught in section.key_concepts
    )
    defined = {(file, term_key(term)) for file, term in authors_terms(name)}
    terms = {term for _, term in defined}
    found = terms & {term for ranking in ranked.values() for term in ranking[:TOP_CONCEPTS]}
    return {
        "concepts": fmean(
            fmean(term in ranked[file][: len(wanted)] for term in wanted)
            for file, wanted in grouped(defined).items()
            if len(wanted) >= FEWEST_TERMS
        ),
        "found": len(found) / len(terms),
        "home": sum((homes[term], term) in defined for term in found) / max(len(found), 1),
    }


def required_files(book: Book, findings: Findings, least_weight: float = 0) -> Rankings:
    file_of = file_of_sections(book)
    return rankings(
        (file_of[section.id], file_of[edge.section], edge.weight)
        for section in findings.sections.values()
        for edge in (*section.requires, *section.long_shots)
        if edge.weight >= least_weight and file_of[edge.section] != file_of[section.id]
    )


def has_references(name: str) -> bool:
    return len(answers(name, "xrefs")) >= FEWEST_REFERENCES


def reference_score(name: str, required: Rankings, top: int = TOP_PREREQUISITES) -> float:
    """`requires`: the share of the authors' links to earlier files that are among the top five.

    A link to the opening of a chapter is matched by any file of that chapter.
    """
    chapters = {files[0]: files for files in chapter_files(name)}
    links = [(row["from_href"], row["to_href"]) for row in answers(name, "xrefs")]
    return fmean(
        any(file in chapters.get(target, [target]) for file in required[source][:top])
        for source, target in links
    )


def need_scores(name: str, required: Rankings) -> Scores:
    """`declared`: the share of the prerequisites that authors declare which are in the top five.

    `foremost`: the share that are in the top N, for a file that declares N.
    """
    needs = {(row["href"], row["needs_href"]) for row in answers(name, "needs")}
    by_file = grouped(needs)
    return {
        "declared": fmean(need in required[file][:TOP_PREREQUISITES] for file, need in needs),
        "foremost": fmean(need in required[file][: len(by_file[file])] for file, need in needs),
    }


def hardness_score(name: str, book: Book, findings: Findings) -> float:
    """Spearman's correlation with the ratings. A file has its longest scored section's score."""
    file_of = file_of_sections(book)
    shortest_first = sorted(
        (section.words, section.hardness.score, file_of[section.id])
        for section in findings.sections.values()
        if section.hardness
    )
    scores = {file: score for _, score, file in shortest_first}
    rated = answers(name, "hardness")
    pairs = [(scores.get(row["href"], 0), float(row["hardness"])) for row in rated]
    return float(spearmanr(pairs).statistic)


def grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    groups = defaultdict(set)
    for key, member in pairs:
        groups[key].add(member)
    return groups


def score_line(label: str, scores: Scores) -> str:
    return f"{label}: " + ", ".join(f"{measure} {score:.3f}" for measure, score in scores.items())


def mean_scores(books: list[Scores]) -> Scores:
    """Each measure's mean over the books that have it."""
    measures = dict.fromkeys(measure for scores in books for measure in scores)
    return {key: fmean(scores[key] for scores in books if key in scores) for key in measures}
