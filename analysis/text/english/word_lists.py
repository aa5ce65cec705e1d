"""Closed classes of words. One that is joined by "|" is for `analysis.concepts.patterns`."""

# Words that say nothing of a text's subject.
STOP_WORDS = frozenset(
    """
    about above across after again against all almost along already also although always among
    and another any are around because become becomes been before being below between both but
    can cannot could did does doing done down during each either else enough even ever every few
    first for from further get give had has have having her here hers him his how however into
    its itself just last least less made many may might more most much must neither never next nor
    not now off often once one only onto other others our out over own per perhaps rather same see
    seem seems several she should since some something sometimes still such take than that the
    their them themselves then there therefore these they this those though three through thus
    together too toward two under until upon very via was well were what when where whereas
    whether which while who whom whose why will with within without would yet you your
    """.split()  # noqa: SIM905
)

# A full stop after one of these ends no sentence.
SHORTENED_WORDS = frozenset(
    """
    Mr Mrs Ms Dr Prof St Jr Sr Gen Gov Sen Rep Rev Col Capt Mt Fig Figs Eq Ch Sec No Vol Inc Corp
    Co vs v cf al pp p ca approx Jan Feb Aug Sept Oct Nov Dec
    """.split()  # noqa: SIM905
)

# An abbreviation may have no letter for these.
SMALL_WORDS = frozenset("of the and for in on to per a an with by at or".split())  # noqa: SIM905

# Any two definitions may share these.
DEFINING_WORDS = frozenset(
    """
    that which with from when where this these such than into have their what also called known
    refer defined mean term they other between
    """.split()  # noqa: SIM905
)

# These give no answer away.
FUNCTION_WORDS = frozenset({"and", "for", "the", "with", "from", "per", "that", "are", "which"})

# What may join two nouns in one name.
LINKS = "of|to|per|on|for|in|by|and|with|without|from"
# Adjectives that point or count, and so begin no name.
POINTERS = (
    "other|same|such|many|several|few|more|most|less|various|certain|own|following|next|previous"
    "|last|above|below|particular|given|different|similar|much|only|entire|so-called|called|known"
    "|using|including|important|possible|additional|corresponding|further|merely|simply|latter|former"
    "|remaining|correct"
)
NUMBERED_THINGS = (
    "theorem|lemma|corollary|proposition|definition|notation|proof|example|exercise|problem|figure"
    "|fig|table|listing|equation|step|chapter|section|subsection|appendix"
)

NAMED_IDEAS = (
    "law|principle|theory|rule|effect|theorem|model|method|test|ratio|hypothesis|equation|formula"
    "|property"
)
CLASSIFYING = ("al", "ic", "ary", "ar", "ive", "ory")  # "fiscal", as against "famous"

PERSONAL_PRONOUNS = "he|she|his|her|him"
# These show that a paragraph tells of one case.
STORY_WORDS = "suppose|imagine|consider|$|£|€"

# What stands between the items of a list.
LISTING = frozenset({",", "/", "and", "or", "nor", "versus", "a", "an", "the"})


# Endings that tell how hard a word is to read.
TELLING_ENDINGS = {
    "abstract noun": ("tion", "tions", "sion", "ity", "ment", "ence", "ance", "ism", "ness"),
    "learned adjective": ("al", "ic", "ous", "ive"),
    **{f"-{ending}": (ending,) for ending in ("ed", "ing", "ly", "s")},
}
