"""Patterns of wording, by which the analysis tells what a sentence, title or caption is doing."""

import re

LEADING_ARTICLE = re.compile(r"^(?:[Tt]he|[Aa]n|a(?! priori| posteriori)) ")

# A concept rests neither on its instances nor on its other names.
NO_FOUNDATION = re.compile(r"\bexamples? of\b|\b(?:another|other) (?:term|name|word) for\b")
# What follows these, to the end of its clause, is an example, a contrast or a pointer.
ASIDE = re.compile(
    r"\b(?:such as|for (?:example|instance),?|e\.g\.,?|unlike|similar to|rather than|instead of"
    r"|as opposed to|in contrast (?:to|with)|not to be confused with|see also|compare with"
    r"|also (?:known as|called))\s[^,;()]*(?:,\s(?:[\w-]+ ?){1,3}(?=[,;.()]|$))*",
    re.IGNORECASE,
)

ANNOUNCING = re.compile(
    r"(?=[WwYytnl])"  # the first letters of all that follows, which halves the time
    r"\b(?:(?:[Ww]e|[Yy]ou)(?: will| shall|['’]ll) (?:\w+ )?"
    r"(?:see|learn|discuss|study|explore|introduce)"
    r"|(?:this chapter,? we|We (?:then|next)) (?:\w+ )?(?:look|discuss|consider|explore|introduce)"
    r"|will be (?:described|discussed|explained|covered|introduced)"
    r"|(?:next|later) (?:chapter|section))"
)

# A pattern that begins with plain words is searched for four times as fast. So it looks back only
# afterwards, to see that the word of seven letters is not the end of a longer one.
CITED_BY_NUMBER = re.compile(r"(?:Section|section|Chapter|chapter|§)(?<!\w{8})\s?(\d+(?:\.\d+)*)\b")

# A sentence that opens like this leans on the one before it, which the student does not see.
LEANS_BACK = re.compile(r"(this|these|that|those|such|it|they|here|its|their)\b", re.IGNORECASE)
SYNONYM = r"\b(?:see|same as|known as|also called|another \w+ for)\W+(?:(?:an?|the) )?"
# In a glossary's definition.
_NAME = r"(?:(?:an?|the) )?[“\"]?(?P<name>[^,;.:()“”\"]+)"
SEE_ONLY = re.compile(r"(?i)\W*see [^;:.]{1,60}\W*")
SEE_INSTEAD = re.compile(
    rf"(?i)\W*(?:see(?! also)|(?:the )?same as|(?:an? )?synonym (?:for|of)|short for"
    rf"|another (?:term|name|word) for) {_NAME}"
)
ALSO_CALLED = re.compile(
    r"(?i)(?:^|[;.(] ?)(?:(?:also|sometimes) (?:called|termed|known as|referred to as)|also,) "
    + _NAME
)
ONE_OF_A_KIND = re.compile(r"(?i)(?:one|any|some) of|(?:an?|one) (?:type|kind|form|class) of")
MERE_NAME = re.compile(r"(?i)the (?P<name>\w+(?: \w+){1,3}) (?:for|in) \w+(?: \w+){0,2}\.?")
# Between two names in prose, with a space after each token.
RENAMING = re.compile(
    r"(?:[,(—] (?:or |which (?:is|are) )?|(?:is|are) )(?:(?:also|sometimes|often|more|commonly) )+"
    r"(?:simply )?(?:called|termed|known as|referred to as)(?: simply)?"
)
OR_RATHER = re.compile(r"[,(—] or(?: simply)?")
POINTS_AWAY = re.compile(r"\b(figure|table|equation|chapter|section|example) \d", re.IGNORECASE)

# Titles and captions.
CHAPTER_OPENING = re.compile(r"\W*(introduction|overview|prelude)\b", re.IGNORECASE)
RECAP = re.compile(
    r"(?:(?:chapter|section|unit|lesson) )?(?:summary|review|recap|conclusions?|wrap[- ]up)"
    r"(?: and \w+(?: \w+)?)?|key (?:points|concepts|ideas|takeaways)|summing up|in brief"
)

PART_TITLE = re.compile(r"(part|unit|book|volume)\s+([\dIVXL]+|one|two|three|four|five)\b", re.I)

FIGURE_LABEL = re.compile(
    r"^\W*(?:fig(?:ure)?|illustration|plate)\b\.? *(?:[A-Z]?[\d.]+)?", re.IGNORECASE
)
FIGURE_CREDIT = re.compile(
    r"\((?:photo |image )?(?:credit|courtesy|source)\b.*", re.IGNORECASE | re.DOTALL
)

# The rest are for text in lower case.
_PIECE = r"(?:chapter|lecture|lesson|episode|module|unit|week)s?"
LOOKS_AHEAD = re.compile(
    rf"\b(?:(?:later|next|following|subsequent|future|upcoming|coming) (?:\w+ )?{_PIECE}"
    r"|later (?:in|on)|in (?:more|greater) (?:detail|depth)|for now"
    r"|(?:discuss|see|learn|explor|cover|describ|examin|stud|explain)\w* (?:\w+ ){0,4}later"
    r"|(?:will|shall|ll) (?:be )?(?:see|discuss|learn|explor|cover|stud|examin|return)\w*)\b"
)
SPEAKS_OF_ITSELF = re.compile(rf"\bthis (?:section|{_PIECE})")
INTRODUCTORY_TITLE = re.compile(
    r"introduc|what is|welcome|overview|basic|fundamental|foundation|essential|getting started"
    r"|prelim|prereq"
)
NUMERAL = re.compile(
    r"[ivxl]+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|first|second|third|(?:four|fif|six|seven|eigh|nin|ten)th"
)
NUMBER_AND_ERA = re.compile(
    r"(?<![\w$£€.,])(\d{1,3},\d{3}|\d{1,4})(?![\d%]|[.,]\d)(?: (bce?\b|b\.c\.|ce\b|c\.e\.))?"
)
