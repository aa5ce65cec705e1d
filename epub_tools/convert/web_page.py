"""A web page's own content, without its site's furniture, and with its styles as tags."""

import re
from collections.abc import Callable
from urllib.parse import parse_qs, urljoin, urlsplit

from lxml import etree
from lxml.cssselect import CSSSelector

from epub_tools.clean.drawn_formulas import keep_true_forms
from epub_tools.clean.tex import Typesetter
from epub_tools.clean.tex_macros import Macro
from epub_tools.convert.draft import Manuscript, as_html, parse_html, unconverted
from epub_tools.convert.looks import Looks
from epub_tools.markup.parser import (
    HEADINGS,
    Element,
    decode,
    is_remote,
    remove,
    replace,
    words_of,
)
from epub_tools.notices import Notices

# Each narrows the one before, if it is alone there and holds most of its words.
_CONTENT = [
    CSSSelector(selector)
    for selector in (
        "#content, #main-content, #main",
        "article, .markdown-body",
        "[itemprop=articleBody], .entry-content, .post-content, #mw-content-text, .user_content",
    )
]
_MAIN = CSSSelector("main, [role=main]")
_FURNITURE = CSSSelector(
    ", ".join(
        (
            "nav, dialog, [role=navigation], [role=search], [role=banner], [role=contentinfo]",
            "[role=dialog], [role=toolbar], .skip-link, .breadcrumb, .breadcrumbs, .noprint",
            ".d-print-none, .onlyprint, #cookie-banner, .cookie-banner, .comments-area",
            # Sphinx, Jupyter Book and MkDocs
            ".headerlink, .sphinxsidebar, .prev-next-area, .bd-header-article",
            ".bd-sidebar-secondary",
            ".bd-footer-content, .md-sidebar, .md-content__button, .md-source-file, .md-top",
            ".md-feedback, .linenos, .copybtn",
            # Jupyter, Quarto, GitHub and Docusaurus
            ".anchor-link, .jp-InputPrompt, .jp-OutputPrompt, div.prompt, .anchorjs-link, #TOC",
            ".code-copy-button, a.anchor, .hash-link",
            # MediaWiki
            ".mw-editsection, .mw-jump-link, .navbox, .catlinks, .printfooter, #siteSub, #toc",
            ".vector-page-toolbar, .mw-portlet, .mw-indicators, .mw-cite-backlink, .ambox",
            # The comments of Word and Google Docs
            ".MsoCommentReference, .msocomtxt, .msocomoff, a[href^='#cmnt']",
        )
    )
)
_GOOGLE_COMMENTS = etree.XPath("//div[p/a[starts-with(@href, '#cmnt_ref')]]")
_SITE_FRAME = CSSSelector(
    "body > footer, body > aside, body > .footer, #footer, #sidebar, #navbar, #menu, #nav, .navbar"
)
_MASTHEADS = CSSSelector("body > header, #header, .site-header, #masthead")
_ACTIVITIES = CSSSelector(
    "canvas, .plotly-graph-div, .html-widget, .bk-root, .vega-embed, script[type*=widget-view]"
)
_TITLE = CSSSelector("p.title, p.MsoTitle")
_PROSE_WORDS = 40  # a paragraph this long is no furniture
_MAIN_SHARE = 0.6
_DRAWS_TEX = re.compile(r"mathjax|katex", re.I)
_ALLOWS_DOLLARS = re.compile(r"""(inlineMath[^;]{0,80}?\[|left["']?\s*:)\s*["']\$["']""")
_MACROS = re.compile(
    r"""\b[mM]acros["']?\s*:\s*\{((?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^}"'])*+)"""
)
_MACRO = re.compile(
    r"""["']?\\*(?P<name>[a-zA-Z]+)["']?\s*:\s*\[?\s*(?P<quote>["'])(?P<body>(?:\\.|[^\\])*?)(?P=quote)"""
)


def from_html(content: bytes, linked: Callable[[str], bytes | None]) -> Manuscript:
    """`linked` gives the files that came with the page, by the addresses that it uses."""
    page = parse_html(decode(content))  # a page may declare its encoding
    scripts = " ".join(f"{script.get('src')} {script.text}" for script in page.iter("script"))
    author = page.xpath("string(//meta[@name='author']/@content)")
    rights = page.xpath("string(//*[@rel='license']/@href)")
    looks = Looks(page, linked)
    for activity in _ACTIVITIES(page):
        replace(activity, unconverted("Interactive figure", activity.get("aria-label", "")))
    keep_true_forms(page, Notices())  # the reader warns of those that remain
    etree.strip_elements(page, "script", "style", "template", with_tail=False)
    for part in [*_GOOGLE_COMMENTS(page), *filter(_is_furniture, _FURNITURE(page))]:
        remove(part)
    body = _main_content(page)
    _drop_heading_links(body)
    _typeset(body, scripts)  # first, as pages keep their macros out of sight
    for title in _TITLE(body)[:1]:
        if not title.xpath("preceding::*[self::h1 or self::h2]"):
            title.tag = "h1"
    looks.apply(body)
    _mend_addresses(page, body)
    etree.strip_elements(body, "input", "select", "textarea", with_tail=False)
    for form in body.iter("form"):
        form.tag = "div"
    body.tag, body.tail = "main", None
    body.attrib.clear()
    shell = etree.Element("html", lang=page.get("lang", ""))
    etree.SubElement(etree.SubElement(shell, "head"), "title").text = page.findtext("head/title")
    etree.SubElement(shell, "body").append(body)
    return Manuscript(as_html(shell), author=author, rights=rights)


def _is_furniture(part: Element) -> bool:
    """A site may give the name of a bar to the frame of its whole page."""
    return not any(inner is not part for inner in _MAIN(part))


def _main_content(page: Element) -> Element:
    whole = next(page.iter("body"), page)
    content = max(_MAIN(whole), key=lambda main: len(words_of(main)), default=whole)
    if content is whole or not words_of(content):
        content = whole
        mastheads = [top for top in _MASTHEADS(page) if _is_masthead(top, whole)]
        for part in [*_SITE_FRAME(page), *mastheads]:
            if len(words_of(part)) < _MAIN_SHARE * len(words_of(whole)) and not _has_notes(part):
                remove(part)
    for selector in _CONTENT:
        found = [part for part in selector(content) if part is not content and words_of(part)]
        outermost = [part for part in found if not set(part.iterancestors()).intersection(found)]
        if len(outermost) == 1 and _holds_the_prose(outermost[0], content):
            _bring_title(content, outermost[0])
            content = outermost[0]
    return content


def _is_masthead(top: Element, whole: Element) -> bool:
    """Unless it holds the page's only title."""
    return len(whole.findall(".//h1")) > len(top.findall(".//h1")) or top.find(".//h1") is None


def _has_notes(part: Element) -> bool:
    return "note" in " ".join(part.xpath("descendant-or-self::*/@class | .//@id")).lower()


def _holds_the_prose(inner: Element, outer: Element) -> bool:
    if len(words_of(inner)) < _MAIN_SHARE * len(words_of(outer)):
        return False
    return not any(
        len(words_of(p).split()) >= _PROSE_WORDS and inner not in p.iterancestors()
        for p in outer.iter("p")
    )


def _bring_title(outer: Element, inner: Element) -> None:
    """A post's title often stands just outside its text."""
    titles = [title for title in inner.xpath("preceding::h1") if outer in title.iterancestors()]
    if titles and inner.find(".//h1") is None:
        remove(titles[-1])
        titles[-1].tail, inner.text = inner.text, None
        inner.insert(0, titles[-1])


def _drop_heading_links(body: Element) -> None:
    for heading in body.iter(*HEADINGS):
        for link in list(heading.iter("a")):
            if "#" in link.get("href", "") and words_of(link) in ("#", "¶", "§", "🔗"):
                remove(link)


def _mend_addresses(page: Element, body: Element) -> None:
    """A saved page's links are relative to its site, and its lazy pictures wait for a script."""
    home = page.xpath("string(//base/@href | //link[@rel='canonical']/@href)")
    for link in body.iter("a"):
        href = link.get("href", "")
        try:
            if href.startswith("https://www.google.com/url?"):
                link.set("href", parse_qs(urlsplit(href).query).get("q", [href])[0])
            elif home and href.startswith(home + "#"):
                link.set("href", href.removeprefix(home))
            elif href.startswith("/") and is_remote(home):
                link.set("href", urljoin(home, href))
        except ValueError:
            continue  # the reader reports it as a broken link
    for image in body.iter("img"):
        if (real := image.get("data-src")) and image.get("src", "data:").startswith("data:"):
            image.set("src", real)


def _typeset(body: Element, scripts: str) -> None:
    """With the delimiters and macros that the page gives to MathJax or KaTeX."""
    typesetter = Typesetter(Notices())
    for listed in _MACROS.findall(scripts):
        for macro in _MACRO.finditer(listed):
            typesetter.macros.define(
                macro["name"], Macro.of(re.sub(r"\\(.)", r"\1", macro["body"]))
            )
    everywhere, dollars = bool(_DRAWS_TEX.search(scripts)), bool(_ALLOWS_DOLLARS.search(scripts))
    typesetter.typeset(body, everywhere=everywhere, dollars=dollars)
