"""Putting findings into English."""

from collections.abc import Iterable, Mapping, Sequence

from analysis.findings import Basis, Cause, Concept, Hurdle, Prerequisite, Reason, Reminder, Why

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def listed(names: Sequence[str]) -> str:
    """Join names as a sentence would: "a, b and c"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def why_needed(edge: Prerequisite, concepts: Mapping[str, Concept]) -> str:
    concept, needed = (_quoted([concepts[key].name]) for key in (edge.concept, edge.needs))
    match edge.basis:
        case Basis.DEFINITION:
            return f"The book defines {concept} using {needed}."
        case Basis.SENTENCES:
            share = f"{edge.shared_sentences} of the {edge.sentences}"
            return f"{share} sentences that explain {concept} use {needed}."
        case Basis.NAME:
            return f"The term {concept} is built on {needed}."
        case Basis.STAFF:
            return "Your instructor listed it as a prerequisite."
        case Basis.UNRECORDED:
            return f"The book explains {concept} using {needed}."


def why_reminded(reminder: Reminder, concepts: Sequence[str], reading: str) -> str:
    """Why a passage matters to `reading`, such as "your reading". `concepts` are names."""
    if reminder.note:
        return reminder.note
    match reminder.why:
        case Why.STAFF:
            done = "wrote" if reminder.written else "chose"
            return f"Your instructor {done} this as preparation for {reading}."
        case Why.TERMS if concepts:
            return f"Explains {listed(concepts)}, which {reading} uses."
        case Why.FOUNDATION:
            return f"Explains {listed(concepts)}, on which {listed(reminder.words)} rests."
        case Why.CODE:
            return f"Shows {_quoted(reminder.words)}, which the code in {reading} uses."
        case Why.CITED:
            return f"The authors refer back to this in {reading}."
        case _:
            return f"Gives background on {listed(reminder.words)}, which {reading} takes up."


def why_hurdle(hurdle: Hurdle, concepts: Mapping[str, Concept]) -> str:
    """For a student who is about to read the passage."""
    terms = _quoted(concepts[key].name for key in hurdle.concepts)
    match hurdle.cause:
        case Cause.NEW_IDEAS:
            return f"{_spelt(len(hurdle.concepts)).capitalize()} new ideas meet here: {terms}."
        case Cause.EARLIER_IDEAS:
            return f"Earlier ideas come together here, such as {terms}."
        case Cause.CONFUSABLE:
            return f"Two terms to keep apart: {terms}."
        case Cause.DERIVATION | Cause.CALCULATION:
            steps = f"in {_spelt(hurdle.count)} steps" if hurdle.count else "to follow step by step"
            return f"A {hurdle.cause} {steps}."
        case Cause.NOTATION:
            return "Many symbols meet here: keep track of what each stands for."
        case Cause.REASONING:
            return "A chain of reasoning: take it one step at a time."
        case Cause.GRAPH:
            return "This puts a graph into words: look at it, or sketch it, as you read."
        case Cause.CODE:
            return "Code to trace line by line."


def why_hard(reason: Reason, concepts: Mapping[str, Concept]) -> str:
    """Plain enough for a student, and whole without examples: staff may have removed its terms."""
    terms = _quoted(concepts[key].name for key in reason.concepts)
    examples = _quoted(reason.examples)
    match reason.code:
        case "sentences":
            example = f"one of {reason.most_words} words" if reason.most_words else ""
            return _such_as("Long sentences", example)
        case "vocabulary":
            said = [
                _such_as("Hard terms", terms) if terms else "",
                _such_as("Uncommon words", examples) if reason.passages else "",
                "Many symbols and numbers." if reason.much_notation else "",
            ]
            return " ".join(filter(None, said)) or "Formal, abstract wording."
        case "long-words":
            return _such_as("Long words", examples)
        case "dispersion":
            seldom = "are seldom connected" if reason.on_wiki else "the book seldom connects"
            pair = terms if len(reason.concepts) > 1 else ""
            return _such_as(f"It covers ideas that {seldom}", pair)
        case _:
            return (
                f"It uses {f'{terms}, which' if terms else 'terms that'} the book explains later."
            )


def _spelt(number: int) -> str:
    return _NUMBERS[number] if number < len(_NUMBERS) else str(number)


def _such_as(claim: str, examples: str) -> str:
    return f"{claim}, such as {examples}." if examples else f"{claim}."


def _quoted(words: Iterable[str]) -> str:
    return listed([f"“{word}”" for word in words])
