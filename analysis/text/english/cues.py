"""The wordings with which authors bring in a term, as `analysis.concepts.patterns`."""

_CALLED = "called|termed|dubbed|named|labeled|labelled"
_CALL = "call|calls|term|termed"
_OPENS = "^|,|:|;|that|and|while|whereas|but|—"
_CLOSES = "^|.|,|;|:|)|—|("
_BE = "is|are|was|were"
_DETERMINER = "a|an|the|any|one|those|anything|something|someone|what|how|when"
_DOES = (
    "measures|describes|describe|involves|involve|consists|consist|represents|represent"
    "|indicates|shows|compares|tells|specifies|expresses|comprises|entails|focuses|studies"
)

CUES = {
    "called": [f"{_CALLED} <R>? _", "known|referred|described to? <R>? as _"],
    "we call": [f"{_CALL}~7 _ {_CLOSES}", "refer|refers~9 as _"],
    "calls it": ["call|calls|called|termed|coined|term <O>? _"],
    "kind of": ["type|types|kind|form|forms of _"],
    "the term": ["term|terms|word|phrase|expression|name _"],
    "concept of": ["concept|idea|notion|definition|principle|process|practice|theory of _"],
    "define": ["define|defines|defined|defining _"],
    "defined as": ["_ ,? which? can|may? is|are|be? <R>? defined as|to|by", "defined as _"],
    "refers to": ["_ ,? which? <R>? refers|refer to", "_ <R>? means|denotes|signifies"],
    "is a": [f"{_OPENS} _ {_BE} <R>? {_DETERMINER}"],
    "is plural": [f"{_OPENS} _ {_BE} <A>? <A>? <NSG>"],
    "of is": [f"{_OPENS} _ of|for|between|in is|are~8"],
    "opens is a": [f"^ _ {_BE} <R>? {_DETERMINER}"],
    "inner is a": [f"_ {_BE} {_DETERMINER}"],
    "is that": [f"_ {_BE} <R>? <DANS> that|which|where|who|whose~9"],
    "occurs when": [
        "_ ,? which? occurs|occur|happens|arises|exists|results when|whenever|if|where"
    ],
    "states": ["_ ,? which? states|holds|says|asserts|posits|suggests|argues|maintains|requires"],
    "does": [f"{_OPENS} _ {_DOES}"],
    "which is": [f"_ ,|—|( which {_BE}|means|refers"],
    "which": ["_ ,|—|( which|where|whereby|meaning", "_ ,? in which"],
    "apposition": ["_ , a|an|the|any"],
    "bare apposition": ["_ ,|— <A>? <A>? <NS> <IEGW>"],
    "contrasted": ["while|whereas|contrast|hand ,? _ <V>"],
    "dash": ["_ —|–"],
    "colon": ["_ :"],
    "bracket": ["_ ("],
    "bracketed": ["( _ )"],
    "or after": ["_ ,|(|— or", "_ ,|(|— also|sometimes|often|i.e."],
    "or before": [",|(|— or _"],
    "said to be": ["said|considered to be|have _"],
    "is if": ["is|are _ if|when"],
    "is the": [f"{_BE} _ {_CLOSES}"],
    "this is": [f"this {_BE} _"],
    "as": ["as _"],
    "after colon": [":|— _"],
    "opens": ["^ _"],
    "opens verb": ["^ _ <VM>"],
    "closes": ["_ .|^"],
    "in a": ["^ in|under|with|during _ ,"],
    "listed": [", _ ,", ", and|or _"],
    "example": ["such as _", "including|like _", "example|examples of _"],
    "recalled": ["recall|recalling|remember|earlier|previously|learned|saw|chapter~12 _"],
}
