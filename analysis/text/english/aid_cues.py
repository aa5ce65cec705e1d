"""The words by which a book announces an example, a figure or the meaning of its symbols."""

import re

EXAMPLE_LABEL = re.compile(
    r"(?:[\d.]+ )?(?:Worked )?(?:Example|EXAMPLE)(?: [A-Z\d][A-Z\d.-]*\b[.:]?|[.:]|$)"
)
FIGURE_LABEL = re.compile(r"Fig(?:ure|\.)\s(\d+(?:[.-]\d+)*)")
PHOTOGRAPH = re.compile(r"(?i)\b(?:credit|photo(?:graph)?|courtesy)\b")
GLOSSES_FOLLOW = re.compile(r"(?i)(?:where|here|in th(?:is|e) (?:equation|formula|expression))\b")
GLOSS = re.compile(
    r"(?:[Ww]here|[Hh]ere|,|\band) (\S{1,6}) (?:is|are|represents|denotes|stands for|=) "
)
LEANS_BACK = re.compile(
    r"(?:This|These|Those|That|It|They|Such|Here|Where|Then|Thus|Therefore|Hence|However|Also"
    r"|Similarly|Likewise|Conversely|Otherwise|Finally|Next|But|And|Or|So|See|Step"
    r"|For example|For instance|In (?:contrast|addition|other words|this case))\b"
)
OPENS_SUMMARY = re.compile(r"(?i)\bthis (?:chapter|section)\b.*:$")
SEE_ALSO = re.compile(r"(?<=[.?!])\s+See\s(?:[^.]|\.\d){0,80}\.?$")
SUMS_UP = re.compile(r"(?:In (?:summary|sum|short|conclusion)|To (?:summari[sz]e|sum up)),.*\.$")
SOLUTION = re.compile(r"(?i)solution[.:]?")
RECALLS_A_CASE = re.compile(r"\b(?:us|[Oo]ur|[Ww]e \w+ed)\b")
