"""A question as the editor's fields hold it. Plain data in and out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from analysis.question import Question, QuestionKind, Words
from lti_app.bank.soundness import PICKED, ensure_sound
from lti_app.bank.wording import typeable, typed_words
from lti_app.core.errors import Refusal
from lti_app.course.numbers import readings_of
from lti_app.course.question_markup import DrawnQuestion


@dataclass(frozen=True)
class Draft:
    kind: QuestionKind
    section: str
    stem: str = ""
    options: list[str] = field(default_factory=list)  # steps and matches are in their right order
    prompts: list[str] = field(default_factory=list)  # one for each option; it may be empty
    right: list[int] = field(default_factory=list)  # places among the options
    number: str = ""
    tolerance: str = ""
    unit: str = ""
    accepted: str = ""  # one to a line
    feedback: str = ""


def draft_of(drawn: DrawnQuestion, pieces: list[str]) -> Draft:
    """See `wording.typeable` for `pieces`."""
    question = drawn.question
    options, prompts = _rows(drawn)
    return Draft(
        question.kind,
        question.section,
        typeable(drawn.stem, pieces),
        [typeable(html, pieces) for html in options],
        [typeable(html, pieces) for html in prompts],
        list(question.key) if question.kind in PICKED else [],
        "" if question.number is None else f"{question.number:.12g}",
        f"{question.tolerance:.12g}" if question.tolerance else "",
        question.unit,
        "\n".join(question.accepted),
        typeable(drawn.solution, pieces),
    )


def _rows(drawn: DrawnQuestion) -> tuple[Sequence[str], Sequence[str]]:
    key = drawn.question.key
    if drawn.question.kind in PICKED:
        return drawn.options, ()
    spare = [place for place in range(len(drawn.options)) if place not in key]
    options = [drawn.options[place] for place in (*key, *spare)]
    return options, (*drawn.prompts, *[""] * len(spare)) if drawn.prompts else ()


def question_from(draft: Draft, original: DrawnQuestion) -> Question:
    """A part that staff left alone keeps its markup, and the name by which answers know it."""
    pieces: list[str] = []
    old, shown = original.question, draft_of(original, pieces)
    options, prompts = _rows(original)
    markup = dict(zip((*shown.options, *shown.prompts), (*options, *prompts), strict=True))
    parts = zip((*original.options, *original.prompts), (*old.options, *old.prompts), strict=True)
    names = {html: words.text for html, words in parts}

    def option(text: str) -> Words:
        if text in markup:
            return Words(names[markup[text]], html=markup[text])
        return typed_words(text, pieces, inline=True)

    solution = old.solution if draft.feedback else None
    if draft.feedback not in ("", shown.feedback):
        solution = typed_words(draft.feedback, pieces)
    question = Question(
        old.id,
        old.source,
        draft.kind,
        draft.section,
        old.stem if draft.stem == shown.stem else typed_words(draft.stem, pieces),
        solution=solution,
        concepts=old.concepts,
    )
    if draft.kind is QuestionKind.NUMBER:
        number = _number(draft.number, "right answer")
        margin = _number(draft.tolerance.lstrip("± ").rstrip("% ") or "0", "tolerance")
        margin *= abs(number) / 100 if draft.tolerance.endswith("%") else 1
        question = replace(question, number=number, tolerance=margin, unit=draft.unit)
    elif draft.kind is QuestionKind.SHORT:
        lines = filter(None, map(str.strip, draft.accepted.splitlines()))
        question = replace(question, accepted=tuple(dict.fromkeys(lines)))
    elif draft.kind is not QuestionKind.OPEN:
        texts, asked, key = _keyed(draft)
        question = replace(
            question, options=tuple(map(option, texts)), prompts=tuple(map(option, asked)), key=key
        )
    is_rekeyed = (draft.right, draft.number) != (shown.right, shown.number)
    if is_rekeyed and solution and not solution.html and draft.kind is not QuestionKind.OPEN:
        question = replace(question, solution=None)  # the book's own, which gives the old answer
    return ensure_sound(question)


def _keyed(draft: Draft) -> tuple[list[str], list[str], tuple[int, ...]]:
    """The options, the prompts and the key, less the rows that were left empty."""
    filled = [place for place, text in enumerate(draft.options) if text]
    options = [draft.options[place] for place in filled]
    if draft.kind is QuestionKind.ORDER:
        return options, [], tuple(range(len(options)))
    if draft.kind is QuestionKind.MATCH:
        pairs = [pair for pair in zip(draft.prompts, draft.options, strict=False) if pair[0]]
        if not all(match for _, match in pairs):
            raise Refusal("An item has nothing to match it. Fill that in, or clear the item.")
        options = list(dict.fromkeys(options))
        key = tuple(options.index(match) for _, match in pairs)
        return options, [prompt for prompt, _ in pairs], key
    if not set(draft.right) <= set(filled):
        raise Refusal("An empty option is marked as right. Fill it in, or mark another.")
    return options, [], tuple(filled.index(place) for place in sorted(set(draft.right)))


def _number(typed: str, name: str) -> float:
    readings = readings_of(typed)
    # 1.250 is how the editor itself would write a decimal, so only a comma can be in doubt.
    if len(readings) > 1 and "," not in typed and "%" not in typed:
        return min(readings, key=abs)
    if len(readings) != 1:
        cause = "could mean two numbers" if readings else "is not a number"
        raise Refusal(f"The {name}, “{typed}”, {cause}. Type it like 1500, 1.5 or 6e-3.")
    return readings.pop()
