"""Finishing erasures that a backup held up, and removing what killed processes left."""

from lti_app.core.database import empty_log
from lti_app.core.leftovers import remove_stale_scratch, remove_unfinished
from lti_app.core.site import Site
from lti_app.privacy.erasure import files_in_use


def sweep(site: Site) -> None:
    empty_log(site.engine)
    remove_stale_scratch(site)
    with site.session() as db:
        remove_unfinished(site, lambda: files_in_use(db))
