"""The words that show what a passage is doing: arguing, deriving, tracing a graph, listing."""

import re

_FAMILIES = {
    "inference": "because therefore thus hence since so consequently implies means follows must",
    "condition": "if then when whenever unless suppose assume assuming let only otherwise given",
    "contrast": "but however whereas while although instead rather unlike versus contrast",
    "comparison": "same each both two different difference",
    "back-reference": "that which this",
    "graph": "curve curves graph axis slope slopes intersects intersection shifts plotted",
    "derivation": "substituting substitute equation equations solving solve derive derived "
    "rearranging combining gives yields obtain expression formula proof theorem prove",
    "catalogue": "include includes including such also many other some various often",
    "enumeration": "and or",
    "statistic": "percent million billion",
    "hypothesis": "would",
    "relation": "of",
    "story": "he she his her who people they their",
    "instruction": "you your",
}
FAMILIES = tuple(_FAMILIES)
FAMILY_OF = {word: family for family, words in _FAMILIES.items() for word in words.split()}
ABSTRACT_NOUN = re.compile(r"\w{4,}(?:ism|ity|ness|ence|ance)")
YEAR = re.compile(r"(?:1[5-9]|20)\d\d")

# The families above suit counting over a section. What is said of one passage needs surer signs,
# which are for text in lower case. A pattern that begins with a space is found much faster.
INFERS = re.compile(
    r" (?:because(?! of)|therefore|thus(?! far)|hence|consequently|as a result(?! of)"
    r"|(?:it|which|this) follows|(?:this|which|that) (?:means|implies|in turn)|in turn"
    r"|otherwise|suppose|for this reason|we (?:can )?conclude|(?<=, )then"
    r"|(?<=[,;.] )(?:and )?(?:so(?! far| many| much| on| forth|-)|since(?! then| the \d| \d)))\b"
)
NAMES_A_GRAPH = re.compile(r"\b(?:curves?|graphs?|(?:[xy]-|horizontal |vertical )axis)\b")
TRACES_A_GRAPH = re.compile(
    r"\b(?:slop(?:es?|ing)|intersect\w*|intercepts?|shift(?:s|ed)?|steep\w*|flatter|cross(?:es)?"
    r"|tangent|asymptotes?|shaded|area under|(?:[xy]-|horizontal |vertical )axis"
    r"|(?:up|down)ward|to the (?:left|right))\b"
)
WORKS_ON_A_FORMULA = re.compile(
    r"\b(?:substitut|solv|rearrang|combin|simplif|cancel|multiply|divid|subtract|adding|equating"
    r"|enter|plug|rewrit|giv(?:es|ing)|yield|obtain|becomes|we (?:get|have|find|see)|so that"
    r"|thus|therefore|hence)"
)
SETS_BESIDE = re.compile(r"\W*(?:and|where|with|also|similarly)\W*")
TELLS_APART = re.compile(
    r"\b(?:confus\w+|distinguish\w*|distinction|difference between|differs? from|whereas|unlike"
    r"|not the same|as opposed to|(?:in|by) contrast|versus)\b"
)
LIGHT_TITLE = re.compile(r"introduc|overview|summary|review|what is|history", re.IGNORECASE)
