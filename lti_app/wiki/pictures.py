"""Fetching a wiki's pictures. One that fails is left out, and holds up nothing else."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from random import sample

from analysis.wiki.source import Media
from lti_app.core.errors import Refusal
from lti_app.core.files import write_file
from lti_app.core.images import as_webp
from lti_app.core.site import Site
from lti_app.wiki.client import WikiError
from lti_app.wiki.mediawiki import MediaWiki
from lti_app.wiki.offers import PICTURES, digest

FAILURES_IN_A_ROW = 3  # then the fault is the host's, and the rest wait for the next try

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pictures:
    paths: dict[str, str]  # among the site's files, by the wiki's title
    delay: WikiError | None  # of the failures that may pass, the one that asks for the longest wait


def fetch_pictures(
    site: Site, wiki: MediaWiki, wanted: Sequence[Media], report: Callable[[str], None]
) -> Pictures:
    paths: dict[str, str] = {}
    delays: list[WikiError] = []
    in_a_row = 0
    # In a new order each time, so that those which always fail cannot keep out the rest.
    for done, media in enumerate(sample(wanted, len(wanted))):
        report(f"Fetching images: {done} of {len(wanted)}")
        path = f"{PICTURES}/{digest(media.thumbnail)}"
        if site.files.exists(path):
            paths[media.title] = path
        elif in_a_row < FAILURES_IN_A_ROW:
            scaled = wiki.scaled(media)
            try:
                write_file(site.files, path, as_webp(BytesIO(wiki.thumbnail(scaled))))
            except Refusal as error:
                log.warning("Left out %s: %s", media.title, error)
                if isinstance(error, WikiError) and error.passing:
                    delays.append(error)
                    in_a_row += 1
            else:
                paths[media.title], in_a_row = path, 0
    return Pictures(paths, max(delays, key=lambda error: error.wait, default=None))
