"""The wordings by which a sentence is judged fit to be a question, and two terms too near."""

import re

_FLAGS = re.IGNORECASE | re.VERBOSE

# It speaks of the page, the lesson or one worked case, and no sentence before it mends that.
OF_THE_PAGE = re.compile(
    r"""\b(?:figures?|fig|tables?|chapters?|sections?|modules?|appendix|exercises?|textbook|book
          |footnote|video|website|link|click|diagram|photo\w*|pictured|shown|illustrat\w+|depicted
          |following|follows|above|below|earlier|previous(?:ly)?|preceding|aforementioned|here|now
          |discuss\w*|mentioned|suppose|imagine|consider|assume|let|recall|remember|notice|note
          |i|my|me|our|ours|example|instance|next|again|so[ ]far|in[ ]question)\b
      | \b(?:we|you)(?:[ ]will|[ ]shall|['’]ll|['’]ve|[ ]have|[ ]saw|[ ]did|[ ]had|[ ]were)\b
      | \([a-h]\) | https?: | www\. | [?!\[\]…_]""",
    _FLAGS,
)
# It needs the sentence before it.
LEANS_ON_THE_LAST = re.compile(
    r"""\b(?:this|these|such(?![ ]as|[ ]that)|also|however|therefore|thus|hence|instead|too(?=[.,])
          |likewise|similarly|conversely|consequently|nevertheless|nonetheless|furthermore|moreover
          |latter|former|as[ ]well(?![ ]as)|(?:in|by)[ ]contrast|other[ ]hand|other[ ]words
          |though(?=[.,])|as[ ]a[ ]result(?![ ]of)|in[ ]addition(?![ ]to)|that[ ](?:case|way|time)
          |those(?![ ](?:who|that|which|with|in|of|whose)))\b
      | \bthe[ ](?:remaining|resulting|rest|others|two|three|four|corresponding|given|original)\b
      | ^(?:\S+[ ]){0,3}?(?:another|other|others|same|similar|second|third|fourth|fifth|last|final
                           |additional|further|then|still|both|either|neither|later)\b
      | ^(?:and|but|or|so|yet|that|first|finally|indeed|in[ ]fact|of[ ]course|rather|otherwise
           |meanwhile|additionally|specifically|accordingly|alternatively|besides|even|hence|no
           |in[ ](?:short|particular|turn|summary|effect|return|response)|after[ ]all|lastly
           |the[ ](?:first|result|reason|answer|problem|difference|point|idea|key|goal))\b
      | ^(?:(?:some|many|most|all|each|one|none)[ ](?:is|are|have|has|can|may|were))\b""",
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
TELLS_OF_A_CASE = re.compile(
    r"(?i)\b(?:suppose|imagine|consider|let['’]s|for (?:example|instance))\b"
)
# What is said so loosely is true of many things.
VAGUE = re.compile(
    r"""\b(?:important|importance|useful|interesting|essential|crucial|critical|vital|role|helpful
          |many|various|variety|several|might|perhaps|sometimes|understand\w*|stud(?:y|ied|ies)
          |common|difficult|easy|not|no|never|cannot|\w+n['’]t|may)\b""",
    _FLAGS,
)

# The words just before, or just after, a term that its sentence defines.
NAMES_NEXT = re.compile(
    r"(?i)\b(?:called|termed|dubbed|(?:known|referred to) as|said to be|calls?(?: \w+){0,3})"
    r"(?: the)?\W*$"
)
MEANING_NEXT = re.compile(
    r"""\W*(?:(?:is|are)[ ]defined[ ](?:as|to[ ]be)|refers?[ ]to|means
            |(?:is|are)(?=[ ](?:an?|the|any)[ ]))[ ]""",
    _FLAGS,
)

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
