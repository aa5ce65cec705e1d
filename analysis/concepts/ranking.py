"""The chance that a section teaches a phrase: two logistic regressions, one after the other.

The first judges each phrase in each section alone. The second weighs that against its rivals:
the same phrase in other sections, and the longer and shorter phrases that overlap it.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from analysis.concepts.survey import Survey
from analysis.concepts.table import runs
from analysis.models import MODELS
from analysis.models.logistic import Features, Logistic, sigmoid
from analysis.text.token_arrays import Floats, Ints
from epub_tools.book import BlockKind

RANKER_MODEL = MODELS / "concepts.json"
HOPELESS = -6.0  # log odds below which one rival is as harmless as another


@dataclass(frozen=True, slots=True)
class Ranker:
    alone: Logistic
    among_rivals: Logistic


@cache
def shipped_ranker() -> Ranker:
    return msgspec.json.decode(RANKER_MODEL.read_bytes(), type=Ranker)


def save_ranker(ranker: Ranker, path: Path) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(ranker)) + b"\n")


def rank(ranker: Ranker, survey: Survey, features: Features) -> Floats:
    """The log odds for each row of the survey's table."""
    alone = ranker.alone.log_odds(features)
    return ranker.among_rivals.log_odds(rivals(survey, alone))


def rivals(survey: Survey, log_odds: Floats) -> Features:
    text, table = survey.text, survey.table
    score = (log_odds - HOPELESS).clip(min=0)
    likely, phrases = sigmoid(log_odds), runs(table.phrase)
    elsewhere = _best_other(table.phrase, score)

    # Only contenders can be rivals, and they are few.
    chosen = (score[table.rows.of] > 0) & text.within(table.found.start, BlockKind.PROSE)
    found, row, whole = table.found[chosen], table.rows.of[chosen], table.whole[chosen]
    rival_score = score[row]

    def per_row(values: Floats) -> Floats:
        counts = np.bincount(row, minlength=len(score)).clip(min=1)
        return np.asarray(np.bincount(row, values, len(score)) / counts)

    def most(values: Floats) -> Floats:
        best = np.zeros(len(score))
        np.maximum.at(best, row, values)
        return best

    overlapping = np.maximum(
        _best_other(found.start, rival_score), _best_other(found.end, rival_score)
    )
    sentence = text.sentence[found.start]
    opening = runs(row).sum_before(np.ones(len(row))) == 0
    head = text.key[text.word[found.end - 1]].view(np.int64)
    section, longer = text.section[sentence], found.end - found.start > 1
    columns = {
        "own log odds": log_odds,
        "own chance": likely,
        "own score": score,
        "best elsewhere": elsewhere,
        "beaten elsewhere by": (elsewhere - score).clip(min=0),
        "chance in earlier sections": phrases.sum_before(likely).clip(max=1),
        "overlapping phrase": per_row(overlapping),
        "beaten by an overlapping phrase": per_row((overlapping - rival_score).clip(min=0)),
        "best in its first sentence": most(
            opening * _best_other(sentence, rival_score * opening * whole)
        ),
        "best in its first paragraph": most(
            opening * _best_other(text.paragraph[sentence], rival_score * opening * whole)
        ),
        "best with the same head": most(
            longer * _best_other(head + section, rival_score * opening * longer)
        ),
        "terms in the section": np.log1p(np.bincount(table.section, likely))[table.section],
    }
    return {name: np.asarray(column, np.float32) for name, column in columns.items()}


def _best_other(group: Ints, scores: Floats) -> Floats:
    """For each score, the highest of the others in its group, or 0."""
    order = np.lexsort((-scores, group))
    groups, ranked = runs(group[order]), scores[order]
    best = ranked[groups.first][groups.of]
    alone = np.diff(groups.first, append=len(order)) == 1
    best[groups.first] = np.where(alone, 0, ranked.take(groups.first + 1, mode="clip"))
    result = np.empty(len(order))
    result[order] = best
    return result
