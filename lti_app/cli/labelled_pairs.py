"""A table that says, of pairs of article titles, whether the first needs the second."""

from collections import defaultdict

from lti_app.core.errors import Refusal
from lti_app.core.spreadsheets import SheetRow, read_table

PAIR_COLUMNS = {
    "domain": ["subject"],
    "concept": ["article"],
    "candidate": ["prerequisite"],
    "label": [],
}
MOST_TITLES = 2000  # in a domain, as the walks go from each to every other
YES, NO = ("1", "1.0", "1,0", "yes", "y", "true"), ("0", "0.0", "0,0", "no", "n", "false")


def read_pairs(content: bytes) -> dict[str, dict[tuple[str, str], bool]]:
    """By domain, in lower case."""
    domains: dict[str, dict[tuple[str, str], bool]] = defaultdict(dict)
    for row in read_table(content, PAIR_COLUMNS):
        domain, concept, candidate = (_cell(row, name) for name in list(PAIR_COLUMNS)[:3])
        label = _label(row)
        if domains[domain.lower()].setdefault((concept, candidate), label) != label:
            raise Refusal(
                f"Line {row.line} labels “{concept}” and “{candidate}” again, the other way. "
                "Keep one row for each pair."
            )
    if not domains:
        raise Refusal("The table has headings but no pairs. Add a row for each.")
    for domain, pairs in domains.items():
        if len({title for pair in pairs for title in pair}) > MOST_TITLES:
            raise Refusal(f"The domain “{domain}” has over {MOST_TITLES} titles. Split it.")
    return dict(domains)


def _cell(row: SheetRow, column: str) -> str:
    """As a wiki writes titles: with spaces, and straight apostrophes."""
    if not (words := row.cells[column].replace("_", " ").replace("’", "'").split()):
        raise Refusal(f"Line {row.line} has no {column}. Add it or drop the row.")
    return " ".join(words)


def _label(row: SheetRow) -> bool:
    if (label := row.cells["label"].lower()) not in (*YES, *NO):
        raise Refusal(
            f"Line {row.line} has the label “{row.cells['label']}”. "
            "Give 1 if the candidate must be learnt before the concept, and 0 if not."
        )
    return label in YES
