"""The public sets of rated terms and texts, read from a folder of data sets."""

import csv
import json
import lzma
from collections.abc import Iterator
from pathlib import Path
from statistics import NormalDist
from typing import Any

from analysis.terms import HARD


def read_rows(path: Path) -> Iterator[dict[str, Any]]:
    """The records of a `.tsv` or `.jsonl` file, which may be packed as `.xz`."""
    opened = lzma.open if path.suffix == ".xz" else open
    with opened(path, "rt", encoding="utf-8", newline="\n") as file:
        if ".jsonl" in path.suffixes:
            yield from map(json.loads, file)
        else:
            yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)


def complex_ratings(data: Path, *splits: str) -> list[tuple[str, float]]:
    """CompLex stores its five-point scale as 0 to 1."""
    rows = read_rows(data / "complex/lcp.tsv.xz")
    return [(r["term"], 1 + 4 * float(r["complexity"])) for r in rows if r["split"] in splits]


def background_ratings(data: Path) -> list[tuple[str, float]]:
    """The four fifths of the second-language ratings that the term model learns from."""
    return [rating for row, rating in enumerate(_word_complexity(data)) if row % 5]


def second_language_ratings(data: Path) -> list[tuple[str, float]]:
    """The fifth that the term model has not seen."""
    return _word_complexity(data)[::5]


def _word_complexity(data: Path) -> list[tuple[str, float]]:
    """Maddela and Xu's raters had six points."""
    rows = read_rows(data / "word-complexity/words.tsv.xz")
    return [(row["word"], 1 + 0.8 * (float(row["complexity"]) - 1)) for row in rows]


def well_read_ratings(data: Path) -> list[tuple[str, float]]:
    """A word is 1 if all who took a vocabulary test knew it, and hard if one in ten did not."""
    everyone, nine_in_ten = map(NormalDist().inv_cdf, (0.995, 0.9))  # prevalence is a probit
    slope = (HARD - 1) / (everyone - nine_in_ten)
    rows = read_rows(data / "prevalence/words.tsv.xz")
    return [(r["word"], min(5, 1 + slope * (everyone - float(r["prevalence"])))) for r in rows]


def clear_excerpts(data: Path) -> list[dict[str, Any]]:
    return list(read_rows(data / "clear/excerpts.jsonl.xz"))
