"""Who made a file, and whether its licence lets a course show it."""

import re
from html import unescape
from urllib.parse import urlsplit

import nh3

from analysis.wiki.source import Credit, Media
from lti_app.wiki.client import Json

FIELDS = "Artist|Attribution|ImageDescription|LicenseShortName|LicenseUrl|NonFree"
KINDS = ("BITMAP", "DRAWING", "VIDEO")
LONGEST_AUTHOR = 300

_FREE = re.compile(
    r"\b(?:cc by|cc0|cc zero|creative commons (?:attribution|zero)|public domain|pd|gfdl|[al]?gpl"
    r"|gnu free documentation|free art|no restrictions|copyrighted free use|ogl"
    r"|creativecommons org (?:licenses by|publicdomain))(?![a-z])"
    r"|^(?:attribution|fal|mit|bsd|apache)(?: licen[sc]e)?[ \d]*$"
)
_RESTRICTED = re.compile(
    r"\b(?:nc|nd|non ?commercial|no ?deriv\w*|fair use|non ?free|all rights reserved)\b"
)
_DEED = re.compile(r"https?://creativecommons\.org/licenses/([a-z-]+)/([\d.]+)/?(?:deed\S*)?")
_NEEDS_NO_AUTHOR = re.compile(r"\b(?:cc0|cc zero|public domain|pd|no restrictions)\b")


def is_free(licence: str) -> bool:
    """
    >>> is_free("CC-BY-SA-3.0"), is_free("CC BY-NC 4.0"), is_free("")
    (True, False, False)
    """
    return bool(_FREE.search(_spaced(licence))) and not _RESTRICTED.search(_spaced(licence))


def stated_licence(rights: str) -> tuple[str, str]:
    """The name and the address of a book's licence.

    >>> stated_licence("http://creativecommons.org/licenses/by-sa/4.0/")[0]
    'CC BY-SA 4.0'
    """
    return short_name(rights) or rights or "On the same terms as the book", web_address(rights)


def short_name(url: str) -> str:
    """Of a Creative Commons licence, by its address; "" for any other."""
    deed = _DEED.fullmatch(url)
    return f"CC {deed[1].upper()} {deed[2]}" if deed else ""


def read_media(page: Json, repository: str) -> Media | None:
    """None unless it is an image or a video that we may show, and can credit as we must."""
    info = page.get("imageinfo", [{}])[0]
    metadata = info.get("extmetadata") or {}
    fields = {name: _text(str(entry.get("value", ""))) for name, entry in metadata.items()}
    licence = fields.get("LicenseShortName", "")
    author = fields.get("Attribution") or fields.get("Artist", "")
    if (
        info.get("mediatype") not in KINDS
        or not is_free(licence)
        or fields.get("NonFree", "").lower() not in ("", "false", "0")
        or not (author or _NEEDS_NO_AUTHOR.search(_spaced(licence)))
        or len(author) > LONGEST_AUTHOR  # a credit may not be cut short
        or not (source := web_address(info.get("descriptionurl", "")))
    ):
        return None
    licence_url = web_address(fields.get("LicenseUrl", ""))
    return Media(
        title=f"File:{page['title'].partition(':')[2]}",
        description=fields.get("ImageDescription", ""),
        credit=Credit(author or "Unknown author", licence, licence_url, repository, source),
        thumbnail=web_address(info.get("thumburl", "")),
        is_video=info["mediatype"] == "VIDEO",
        original_width=info.get("width", 0) if _is_unscaled(info) else 0,
    )


def _is_unscaled(info: Json) -> bool:
    thumbnail, original = (urlsplit(info.get(name, "")).path for name in ("thumburl", "url"))
    return bool(thumbnail == original)


def web_address(url: str) -> str:
    """Anyone can edit a file's page, so a link of any other scheme is dropped."""
    url = f"https:{url}" if url.startswith("//") else url
    return url if re.fullmatch(r"https?://\S+", url) else ""


def _spaced(licence: str) -> str:
    return " ".join(re.findall(r"[a-z\d]+", licence.lower()))


def _text(markup: str) -> str:
    # Commons repeats some values, for machines, in elements that it hides.
    shown = re.sub(r"<(\w+)[^<>]*display: ?none[^<>]*>[^<>]*</\1>", "", markup)
    spaced = re.sub(r"<(?=br|/p|/div|/li|/td)", " <", shown)
    return " ".join(unescape(nh3.clean(spaced, tags=set())).split())
