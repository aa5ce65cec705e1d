"""The elements that a page may hold."""


def names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


BLOCKS = names("""
    address article aside blockquote caption col colgroup dd details div dl dt figcaption figure
    footer h1 h2 h3 h4 h5 h6 header hgroup hr li ol p pre section summary table tbody td tfoot th
    thead tr ul
""")
INLINE = names("""
    a abbr audio b bdi bdo br button cite code del dfn em i img ins kbd mark q rb rp rt rtc ruby s
    samp small span strong sub sup time track u var video wbr
""")
MATHML = names("""
    math merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow ms mspace
    msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover none semantics
""")
SVG = names("""
    svg circle clipPath defs desc ellipse feBlend feColorMatrix feComposite feFlood feGaussianBlur
    feMerge feMergeNode feOffset filter g image line linearGradient marker mask path pattern polygon
    polyline radialGradient rect stop symbol text textPath title tspan use
""")
SVG_PRESENTATION = names("""
    clip-path clip-rule color display dominant-baseline fill fill-opacity fill-rule filter
    flood-color flood-opacity font-family font-size font-style font-weight letter-spacing marker-end
    marker-mid marker-start mask opacity stop-color stop-opacity stroke stroke-dasharray
    stroke-dashoffset stroke-linecap stroke-linejoin stroke-miterlimit stroke-opacity stroke-width
    text-anchor text-decoration visibility
""")
# Obsolete, interactive or landmark elements, and the plain ones that stand for them.
RENAMED = {
    **dict.fromkeys(names("big button canvas font label nobr output"), "span"),
    **dict.fromkeys(names("center dialog fieldset form main nav noscript"), "div"),
    **dict.fromkeys(names("listing plaintext xmp"), "pre"),
    "acronym": "abbr",
    "legend": "p",
    "menu": "ul",
    "strike": "s",
    "tt": "code",
}
