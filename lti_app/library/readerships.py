"""Readerships fitted from a survey, kept among the site's files as one JSON file each."""

import re
from collections import defaultdict
from contextlib import suppress
from statistics import fmean

import msgspec
from fsspec import AbstractFileSystem

from analysis.terms import READERSHIPS, Readership
from lti_app.core.errors import Refusal
from lti_app.core.files import replace_file
from lti_app.core.spreadsheets import SheetRow, read_table

READERSHIP_FOLDER = "readerships"
RATING_COLUMNS = {"term": ["terms", "word", "phrase"], "rating": ["ratings", "difficulty", "score"]}
UNANSWERED = ("", "-", "na", "n/a", "#n/a")


def saved_readerships(files: AbstractFileSystem) -> list[Readership]:
    return [_load(files, path) for path in sorted(files.glob(f"{READERSHIP_FOLDER}/*.json"))]


def readership_titles(files: AbstractFileSystem) -> dict[str, str]:
    """Every readership that a course can pick, by name."""
    return READERSHIPS | {readers.name: readers.title for readers in saved_readerships(files)}


def readership_name(title: str) -> str:
    """`readership_name("First-year nurses")` is "first-year-nurses"."""
    return "-".join(re.findall(r"[^\W_]+", title.lower()))


def save_readership(files: AbstractFileSystem, readership: Readership) -> None:
    if readership.name in READERSHIPS:
        raise Refusal(f"“{readership.name}” is a built-in readership. Give another --name.")
    if not 0 < len(readership.name) <= 60:
        raise Refusal("A readership's name has 1 to 60 letters and digits. Give another --name.")
    content = msgspec.json.format(msgspec.json.encode(readership))
    replace_file(files, f"{READERSHIP_FOLDER}/{readership.name}.json", content)


def read_ratings(content: bytes) -> list[tuple[str, float]]:
    """Each term of a survey with its mean rating. A term may have a row for each rater."""
    rows = read_table(content, RATING_COLUMNS)
    answers = [(_term(r), _rating(r)) for r in rows if r.cells["rating"].lower() not in UNANSWERED]
    if _ends_with_its_mean(answers):
        answers.pop()
    names: dict[str, str] = {}
    ratings = defaultdict(list)
    for term, rating in answers:
        ratings[names.setdefault(term.casefold(), term)].append(rating)
    return [(term, fmean(given)) for term, given in ratings.items()]


def _ends_with_its_mean(answers: list[tuple[str, float]]) -> bool:
    """The value must agree too, since a statistics class may well rate the term "mean"."""
    return (
        len(answers) > 1
        and answers[-1][0].lower() in ("average", "mean")
        and abs(answers[-1][1] - fmean(rating for _, rating in answers[:-1])) <= 0.05
    )


def _term(row: SheetRow) -> str:
    if not any(map(str.isalpha, row.cells["term"])):
        raise Refusal(f"Line {row.line} has a rating but no term. Add it or drop the row.")
    return " ".join(row.cells["term"].split())


def _rating(row: SheetRow) -> float:
    with suppress(ValueError):
        # No rating is as high as a thousand, so a comma can only be a decimal mark.
        if 1 <= (rating := float(row.cells["rating"].replace(",", "."))) <= 5:
            return rating
    raise Refusal(
        f"Line {row.line} rates “{row.cells['term']}” as “{row.cells['rating']}”. "
        "Give a number from 1 (plain) to 5 (unintelligible), leave it empty, or drop the row."
    )


def _load(files: AbstractFileSystem, path: str) -> Readership:
    try:
        return msgspec.json.decode(files.cat_file(path), type=Readership)
    except msgspec.DecodeError as error:
        raise Refusal(
            f"The stored file {path} is damaged ({error}). "
            "Fit it again with `foreread fit terms`, or delete it."
        ) from error
