"""Count the academic frequency table."""

import gzip
import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import msgspec

from analysis.text.english.frequency import AcademicTable, words_in

# Rarer entries would double the table and its loading time, and say little more than absence.
FEWEST_FOR_A_WORD = 2
FEWEST_FOR_A_PAIR = 8
LEAST_CAPITALISED = 10  # per cent


def count_documents(documents: Iterable[str]) -> AcademicTable:
    words: Counter[str] = Counter()
    pairs: Counter[str] = Counter()
    written: Counter[str] = Counter()
    for document in documents:
        clauses = [words_in(clause) for clause in re.split(r"[.,;:!?()\n]", document)]
        written.update(word for clause in clauses for word in clause)
        words.update({word.lower() for clause in clauses for word in clause})
        pairs.update({" ".join(pair).lower() for clause in clauses for pair in pairwise(clause)})

    uses: Counter[str] = Counter()
    for word, count in written.items():
        uses[word.lower()] += count
    kept = {word: count for word, count in words.items() if count >= FEWEST_FOR_A_WORD}
    capitals = {word: round(100 * (1 - written[word] / uses[word])) for word in kept}
    return AcademicTable(
        kept | {pair: count for pair, count in pairs.items() if count >= FEWEST_FOR_A_PAIR},
        {word: share for word, share in capitals.items() if share >= LEAST_CAPITALISED},
    )


def pack(table: AcademicTable) -> bytes:
    return gzip.compress(msgspec.json.encode(table, order="deterministic"), mtime=0)
