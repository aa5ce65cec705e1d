"""The words, in several languages, that label exercises and their answers."""

import re
from functools import lru_cache

_EXERCISE = (
    "exercise|problem|question|ejercicio|problema|pregunta|exerc[ií]cio|questão|pergunta|exercice"
    "|problème|aufgabe|übung|frage|esercizio|domanda|opgave|vraag|zadanie|задача|упражнение|вопрос"
    "|άσκηση|問題?|练习|习题"
)
_ANSWER = (
    r"(?:correct |model |sample )?answer|ans(?=[.:])|solution|respuesta(?: correcta)?|solución"
    "|resposta|solução|réponse|corrigé|antwort|lösung|risposta|soluzione|antwoord|oplossing"
    "|odpowiedź|rozwiązanie|ответ|решение|απάντηση|解答|答案"
)
_NUMBER = r"[A-Z]?\d{1,4}(?:[.-]\d{1,3}){0,3}"
_CHAPTER = "chapter|section|unit|lesson|cap[ií]tulo|chapitre|kapitel|capitolo|hoofdstuk|глава"

NAMED = re.compile(
    rf"(?:{_EXERCISE})\s*(?P<number>{_NUMBER})(?!\d)(?:\s*(?P<stop>[.:)])(?!\d)|(?!\w))\s*", re.I
)
NAMED_ANSWER = re.compile(
    rf"(?:{_ANSWER})\s+(?:\w{{1,4}}\s+){{1,2}}(?:{_EXERCISE})\s*(?P<number>{_NUMBER})[.:]?\s*", re.I
)
NUMBERED = re.compile(rf"\(?(?P<number>{_NUMBER})(?:(?P<stop>[.):])(?!\d)|(?=\s|$))\s*")
ANSWER_LABEL = re.compile(
    rf"(?:(?:show|see|view|reveal) (?:the )?)?(?:{_ANSWER})(?: {_NUMBER})?\s*(?:[.:：]\s*|$)", re.I
)
ANSWER_WORD = re.compile(_ANSWER, re.I)
LETTERED = re.compile(r"[(\[]?(?P<letter>[a-hA-Hа-еА-Еα-εΑ-Ε])[.)\]]\s*")
KEY_IN_A_ROW = re.compile(r"(?P<number>\d{1,3})\s*[.):–-]\s*(?P<key>\(?[a-hA-H]\)?)(?:[.,;\s]+|$)")
CHAPTER_NUMBER = re.compile(rf"(?:\b(?:{_CHAPTER})\s+|^)(\d+(?:\.\d+)*|[IVXLC]+\b)", re.I)
CHAPTER_LABEL = re.compile(rf"(?:{_CHAPTER})\s+(?:[\d.]+|[IVXLC]+)\b[^.?]*", re.I)
EXERCISES_TITLE = re.compile(
    r"(?:\w+ )?(?:exercises|problems|questions|quiz)|multiple[ -]choice|true (?:or |/ ?)?false"
    r"|(?:check|test) your(?:self| understanding| knowledge| learning)|self[ -](?:check|test)"
    r"|(?:ejercicios|problemas|preguntas|exercícios|questões|perguntas|exercices|esercizi|domande"
    r"|opgaven|zadania|задачи|упражнения|вопросы)(?: \w+){0,2}|autoevaluación|\w*aufgaben|übungen"
    r"|(?:kontroll|wiederholungs|test)?fragen|ασκήσεις|(?:練習|演習)問題|练习|习题",
    re.I,
)
# "Solutions" and its like may as well be a chapter on chemistry.
SOLUTIONS_TITLE = re.compile(
    "solutions|soluciones|soluções|lösungen|soluzioni|oplossingen|решения", re.I
)
ANSWERS_TITLE = re.compile(
    r"(?:(?:selected|chapter|quiz|exercise|hints and) )?(?:answers|answer keys?)(?:\W.*)?"
    r"|(?:selected|exercise|hints and) solutions|solution ?:.*"
    r"|.*\b(?:test|exam|quiz|exercises?|problems|questions|review|chapter)\b.*(?<! and)(?<! &)"
    r" (?:solutions|answers)"
    r"|solutions (?:to|for|of) .*(?:exercises|problems|questions|chapter \w+)"
    r"|(?:respuestas|respostas|réponses|antworten|risposte|antwoorden|odpowiedzi|ответы)(?: .*)?"
    r"|(?:soluciones|soluções|lösungen|soluzioni|solutions) .*(?:ejercicios|exerc[ií]c\w+|aufgaben"
    r"|übungen|esercizi)|solucionario|gabarito|corrigés|απαντήσεις|解答|答案",
    re.I,
)
_BESIDE_THE_SUBJECT = re.compile(
    r"^(?:answers?|solutions?|practice) ?(?::|to(?: the)? |for )|\W+(?:answers|solutions)$", re.I
)
SELF_CHECK = re.compile(
    r"(?i:(?:check|test) your(?:self| understanding| knowledge| learning)|try it)"
    r"(?P<number>)(?:[.:!]\s*|\s+(?=[A-Z(]))(?=\S)"
)
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SHARED = re.compile(
    r"\b(?:next|following) (?:(?P<count>\w+) )?(?:exercises|questions|problems)\b"
    r"|\b(?:exercises|questions|problems) (?P<first>\d+) ?(?:[–-]|to|through|and) ?(?P<last>\d+)"
    r"|\b(?:next|following) (?P<single>exercise|question|problem)\b",
    re.I,
)
_LOOKS_BACK = re.compile(
    r"\b(?:previous|preceding|last|above) (?:exercise|problem|question)\b"
    r"|\b(?:exercise|problem|question) above\b",
    re.I,
)
ASKS = re.compile(r"[?？؟]|___|[:：]\s*$")

# Outside a list of exercises, a line that is not marked up must look like this to begin one.
MAY_BEGIN = re.compile(rf"{_EXERCISE}|{_ANSWER}|check your|test your|try it", re.I)

_MARKS = {
    "solution": r"(?:\S+[-_])?(?:solution|answer)|feedback",
    "exercise": r"(?:\S+[-_])?(?:exercise|problem|question)|qandaentry|challenge",
    "example": r"(?:\S+[-_])?examples?",
}
_MARK_PATTERNS = {
    mark: re.compile(rf"(?:^|\s)(?!\S*(?:short|free|long)[-_])(?:{names})(?:\s|$)", re.I)
    for mark, names in _MARKS.items()
}


@lru_cache(maxsize=4096)
def mark_of(types: str | None, classes: str | None) -> str:
    """Whether an element's types and classes call it one exercise, solution or example."""
    names = f"{types} {classes}"
    return next((mark for mark, pattern in _MARK_PATTERNS.items() if pattern.search(names)), "")


@lru_cache(maxsize=4096)
def subject_of(title: str) -> str:
    """
    >>> subject_of("Answers to Quiz 2"), subject_of("Quiz 2 Solutions")
    ('quiz 2', 'quiz 2')
    """
    return _BESIDE_THE_SUBJECT.sub("", " ".join(title.split())).strip(" .:").casefold()


def _names_exercises(text: str) -> bool:
    """Far quicker than the patterns that it spares."""
    lower = text.lower()
    return "exercise" in lower or "question" in lower or "problem" in lower


def looks_back(stem: str) -> bool:
    return _names_exercises(stem) and _LOOKS_BACK.search(stem) is not None


def speaks_of_several(text: str) -> bool:
    return _names_exercises(text) and _SHARED.search(text) is not None


def how_many_share(text: str) -> int | None:
    """How many exercises some instructions say that they are for.

    >>> how_many_share("Use this for the next three exercises."), how_many_share("Solve these.")
    (3, None)
    """
    said = _SHARED.search(text) if _names_exercises(text) else None
    if said is None:
        return None
    if said["single"]:
        return 1
    if said["first"]:
        return int(said["last"]) - int(said["first"]) + 1
    count = (said["count"] or "").lower()
    if count.isdecimal():
        return int(count)
    return _COUNTS.index(count) + 1 if count in _COUNTS else None
