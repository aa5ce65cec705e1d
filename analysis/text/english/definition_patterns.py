"""The wordings that define a term, as `analysis.concepts.patterns`."""

_CLAUSES = (
    "^",
    "^ <R> ,",
    "^ in|for~7 ,",
    "^ recall|remember|note that",
    ";|:",
    ", and|while|whereas|but",
)
_ASIDES = ("( )~9", ", also|sometimes|often|or ,~9")
_ENDS = "^|.|,|;|:|)|—|(|because|if|when|since"
_CALLED = "called|termed|dubbed"
_NAMED = (_CALLED, "known|referred to? as")
_IS = "!what|which|that is|are|be"
_RELATIVE = "that|which|who|whose|where|whereby|when"
_REMARKS = "was|were|can|will|may|has|we"
_ARTICLE = "the|a|an|any"
_GENUS = "<AER>? <AEN>? <AN>? <NSG>"
# "Of a line" is said of the term, while the bare "of change" is a part of it.
_OWNERS = ("of|for|between|in <D> <A>? <N>? <NS$> <$>?", "of|for|between|in <A>? <N>? <S$>")

# What may follow a term that opens a clause, and how surely each defines it.
_PREDICATES = {
    "can|may? is|are|be <R>? defined as|to": 1.0,
    **{f"{owner} is|are defined as|to": 0.9 for owner in _OWNERS},
    **{f"{owner} <I> <NS> is|are defined as|to": 0.9 for owner in _OWNERS},
    "<R>? refers|refer to": 0.95,
    "occurs|occur|happens|arises|arise|exists|results when|whenever": 0.9,
    "states|holds|says|asserts|posits that": 0.9,
    "<R>? means|denotes !of|to|for|by": 0.75,
    f"is|are simply? {_ARTICLE} {_GENUS} in|by|at|on|to|of? {_RELATIVE}": 0.8,
    f"is|are !{_CALLED} <AE>? <AN>? <NS> in|by|at|on|to|of? {_RELATIVE}": 0.8,
    f"is|are one|those|anything|something|someone {_RELATIVE}|in": 0.8,
    f"is|are simply? {_ARTICLE} {_GENUS} <IEG>": 0.7,
    "are <A>? <AN>? <S> of|used|with": 0.55,
    "is|are what|when|how": 0.42,
    **{f"{owner} is|are {_ARTICLE} {_GENUS} <IEGW>": 0.6 for owner in _OWNERS},
    "measures|describes|involves|consists|consist|tells|specifies": 0.5,
    "argues|suggests|maintains|proposes that": 0.55,
}
# The meaning follows the term.
STATING = {
    **{f"{clause} _ {rest}": sure for clause in _CLAUSES for rest, sure in _PREDICATES.items()},
    **{f"^ _ {aside} {rest}": sure for aside in _ASIDES for rest, sure in _PREDICATES.items()},
    "define|defines|defined _ as": 0.8,
    "define|defines|defined _ to be|mean": 0.8,
    "term|word _ <R>? means|denotes|describes|refers": 0.95,
    "term|word _ to refer|describe|mean|denote": 0.7,
    "by _ ,? we|i|is mean|meant": 1.0,
    "!of _ ,|—|( which? is|are? <R>? defined as": 0.9,
    f"!of _ ,|— which is|are {_ARTICLE} {_GENUS} <IEGW>": 0.65,
    "!of _ ,|— which are <A>? <AN>? <S> <IEGW>": 0.65,
    "!of _ ,|— which <R>? refers|means|occurs|states": 0.75,
    "!of _ ,|— which holds|says|argues|posits that": 0.75,
    f"!of|or|and _ ,|— that is , {_ARTICLE} {_GENUS} of|{_RELATIVE}": 0.6,
    "!of _ ,|— which measures|describes|involves|entails": 0.55,
    "!of _ , in which": 0.55,
    f"!of|or|and _ ,|—|: or? {_ARTICLE} {_GENUS} of|{_RELATIVE}|in|at|to|by|for": 0.55,
    **{f"{named} _ ,|— in? {_RELATIVE} !{_REMARKS}": 0.75 for named in _NAMED},
    **{f"{named} _ ,|—|: {_ARTICLE} {_GENUS} <IEGW>": 0.8 for named in _NAMED},
}
# The meaning comes first.
NAMING = {
    **{f"{_IS} <R>? {named} _ {end}": 0.8 for named in _NAMED for end in (_ENDS, "and <VM>")},
    **{f",|— a|an <A>? <N> <R>? {named} _ {_ENDS}": 0.8 for named in _NAMED},
    f"said to be _ {_ENDS}|to": 0.7,
    f"call|calls this|these|it|them|such <A>? <NS>? _ {_ENDS}": 0.75,
    f"refer to this|these|it|them|such <A>? <NS>? as _ {_ENDS}": 0.75,
}
# "Also called" gives a second name, and no meaning.
SYNONYMS = [f"also {named} _" for named in _NAMED]
