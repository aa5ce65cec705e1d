"""The wordings by which a sentence is judged fit to be a question, and two terms too near."""

import re

from analysis.text.english.quotability import FIGURE_REFERENCE
from analysis.text.english.word_lists import NUMBERED_THINGS, POINTERS

_FLAGS = re.IGNORECASE | re.VERBOSE

# It speaks of the page, the lesson or one worked case, and no sentence before it mends that.
OF_THE_PAGE = re.compile(
    r"""\b(?:figure|fig\.|table|chapter|section|subsection|module|appendix|exercise|example|step
          |equation|theorem|definition|lemma|listing|line|part|case|point|rule)s?
          [ ]\(?(?-i:[A-Z]+\b|\d)
      | \b(?:this|that|these|our|next|last|later|the|two)[ ](?:chapter|section|(?:text)?book|example
          |figure|exercise|video|photo|picture|slideshow|visualization|discussion|proof|course
          |screenshot|diagram|appendix|graph[ ]shows|table[ ]shows)s?\b
      | \b(?:click|pictured|shown|illustrated|depicted|following|follows|preceding|aforementioned
          |like[ ](?:this|so)|here|now|earlier|previous(?:ly)?|discuss\w*|mentioned|suppose|imagine
          |consider|assume|let|recall|remember|notice|observe|note[ ]that|my|me|again|so[ ]far
          |in[ ](?:question|hand)|on[ ]the[ ](?:left|right)(?=[,.]|[ ](?:to|is|shows))
          |(?:above|below)(?![ ](?:the|an?|its|their|\d)\b)|(?<![a-z][ ])(?-i:I)(?=[ ][a-z])
          |(?-i:(?<=[a-z][ ])I(?=[ ](?:am|have|had|do|can|think|know|see|shall|will|was))))\b
      | \b(?:we|you)(?:[ ](?:will|shall|have|saw|did|had|said|were|would|want|need|\w+ed)|['’]\w+)\b
      | ^(?:for[ ](?:example|instance)|as[ ]an[ ]example|proof|ex|answer|solution)\b
      | \b(?:explained|described|defined|seen|given|noted)[ ]in[ ]\d
      | \b(?:in|see)[ ]link\b(?![ -]\w)
      | \((?:[a-h\d]|link)\) | https?: | www\. | [?!\[\]…_©]""",
    _FLAGS,
)
# An aside that a sentence is whole without, such as "(see Theorem 2)".
ASIDE = re.compile(
    rf"{FIGURE_REFERENCE.pattern}|\s+\(\s*(?i:(?:see\s+)?(?:{NUMBERED_THINGS}))\s+[A-Z\d][\w.]*\s*\)"
)
RUN_IN_HEADING = re.compile(r"[^.]{3,90}\.—")
# A theorem's first sentence says what its symbols stand for, and its second concludes.
PREMISE = re.compile(r"(?:Suppose(?: that)?|Let)\s+")
# It needs the sentence before it.
LEANS_ON_THE_LAST = re.compile(
    r"""\b(?:this|these|such(?![ ]as|[ ]that)|instead(?![ ]of)|too(?=[.,])|though(?=[.,])|likewise
          |similarly|conversely|consequently|nevertheless|nonetheless|furthermore|moreover|latter
          |former|as[ ]well(?![ ]as)|(?:in|by)[ ]contrast|other[ ](?:hand|words)|the[ ]contrary
          |more[ ]importantly|unfortunately|as[ ]a[ ]result(?![ ]of)|in[ ]addition(?![ ]to)
          |that[ ](?:case|way|time|point|year)|either[ ]way|(?<=,[ ])then(?=,)
          |those(?![ ](?:who|that|which|with|in|of|whose)))\b
      | \bthe[ ](?:remaining|resulting|rest|others|two|three|four|corresponding|given|original)\b
      | ^(?:\S+[ ]){0,3}?(?:another|other|others|same|similar|second|third|fourth|fifth|last|final
          |additional|further|then|still|both|either|neither|later|next)\b
      | ^(?:and|but|or|so|yet|that|first|finally|indeed|in[ ]fact|of[ ]course|rather|otherwise|also
          |however|therefore|thus|hence|meanwhile|additionally|specifically|accordingly|naturally
          |alternatively|besides|even|no|in[ ](?:short|particular|turn|summary|effect|return|one)
          |in[ ]response|for[ ]one[ ]thing|after[ ]all|lastly
          |the[ ](?:first|result|reason|answer|problem|difference|point|idea|key|goal))\b
      | ^(?:some|many|most|all|each|one|none)[ ](?:is|are|have|has|can|may|were)\b""",
    _FLAGS,
)
PRONOUNS = frozenset("it its they them their he she him his her".split())  # noqa: SIM905
# A sentence is whole without one of these at its start.
CONNECTIVE = re.compile(
    r"""(?:however|thus|therefore|hence|similarly|likewise|conversely|finally|first|second|third
        |(?:in|by)[ ]contrast|on[ ]the[ ]other[ ]hand|in[ ](?:addition|short|fact|other[ ]words)
        |furthermore|moreover|additionally|lastly),\s+ | (?:recall|remember|note)[ ]that\s+""",
    _FLAGS,
)
TELLS_OF_A_CASE = re.compile(r"\b(?:Suppose|Imagine|Consider|Let['’]s|For example|For instance)\b")
# What is said so loosely, or in passing, is seldom what a section teaches.
VAGUE = frozenset(
    """
    important importance useful interesting essential crucial critical vital role helpful many
    various variety several might perhaps sometimes understand understanding studied common major
    difficult easy not no never cannot may you your we our also however thus therefore hence
    """.split()  # noqa: SIM905
)
LEANING = PRONOUNS | {"this", "these", "such", "then"}
SINGULAR_VERBS = frozenset({"is", "was", "has"})
PLURAL_VERBS = frozenset({"are", "were", "have"})
PAST = frozenset({"was", "were", "had", "did", "would"})

# The words just before, or just after, a term that its sentence defines.
NAMES_NEXT = re.compile(
    r"""\b(?:called|termed|dubbed|(?:known|referred[ ]to)[ ]as|said[ ]to[ ]be
          |calls?(?:[ ](?:this|these|it|them))?)(?:[ ](?:the|an?))?\W*$""",
    _FLAGS,
)
MEANING_NEXT = re.compile(
    r"""[\s”"]*(?:(?:is|are)[ ]defined[ ](?:as|to[ ]be)|refers?[ ]to|means
            |(?:is|are)(?=[ ](?:an?|the|any)[ ]))[ ]""",
    _FLAGS,
)

NAMING_WORDS = frozenset({"called", "termed", "dubbed", "as", "be", "call", "calls"})

# Between two terms, these make one a name, a kind, a part or a case of the other.
AKIN = re.compile(
    r"""\W*(?:(?:which|that)[ ])?(?:
        \(|or(?:[ ]simply)?|i\.e\.|e\.g\.|that[ ]is|namely|such[ ]as|like|including|includes?
      | (?:and|or)[ ]other|especially|means|refers?[ ]to|for[ ]example
      | (?:(?:is|are)[ ])?(?:\w+[ ]){0,3}(?:called|termed|(?:known|referred[ ]to)[ ]as)(?:[ ]\w+ly)?
      | (?:is|are)(?:[ ]\w+){0,3}[ ](?:types?|kinds?|forms?|examples?|cases?|class|subset)[ ]of
      | (?:is|are)(?:[ ]\w+){0,2}[ ](?:same[ ]as|(?:equal|equivalent)[ ]to|(?:name|term|word)[ ]for)
      | (?:is|are)(?:[ ](?:also|just|simply))?(?:[ ]an?[ ]\w+)?
    )\W*(?:(?:an?|the)\W+)?""",
    _FLAGS,
)
LISTED_WITH = re.compile(r"(?i)\s*(?:,|,? ?(?:and|or|nor)|/)\s*(?:(?:an?|the)\s+)?")

# Steps.
ANNOUNCES_STEPS = re.compile(
    r"(?i)\b(?:steps|stages|phases|procedure|sequence of events|in (?:this|the following) order)\b"
    r"|^(?:how to\b|given [^.]+, \w+)"
)
IN_NO_ORDER = re.compile(r"(?i)\b(?:any order|not necessarily|tips|rules|ways|some|several of)\b")
STEP_LABEL = re.compile(
    r"""(?:(?:step|stage|phase)\s+(?:\d|one|two|three|four|five|six)\s*[.:)—–-]?|\(?\d[.)](?!\d)
        |(?:first|second|third|fourth|fifth|next|then|finally|lastly),)\s*""",
    _FLAGS,
)
TELLS_ITS_PLACE = re.compile(
    r"(?i)\b(?:first|second|third|fourth|fifth|final(?:ly)?|last(?:ly)?|begins?|start|"
    r"(?:step|stage|phase)s? \(?(?:\d|[IV]+\b))"
)

BEFORE_A_PLACE = frozenset({"in", "at", "throughout", "across"})
OFTEN_BEFORE_A_PLACE = frozenset({"of", "to", "from", "into", "with"})
# A phrase that points, counts or is too broad to be what a section is about.
NO_TOPIC = re.compile(
    rf"""^(?:{POINTERS}|first|second|third|new|good|great|large|small|whole|single|simple|\w+est)[ ]
      | \b(?:{NUMBERED_THINGS}|thing|way|kind|sort|type|time|year|day|fact|case|part|number|lot
            |instance|amount|result|reason|purpose|sense|term|aspect|detail|percent)s?$""",
    _FLAGS,
)
