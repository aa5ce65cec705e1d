"""Deleting the sign-ins, logins, tickets, links, keys and pictures of pages whose time is over."""

from lti_app.core.database import delete_in_batches
from lti_app.core.site import Site
from lti_app.course.page_pictures import trim
from lti_app.course.snapshots import tidy_snapshots
from lti_app.launch.arrival import LOGIN_LIFETIME
from lti_app.lti.keyring import drop_retired_keys
from lti_app.tables import now
from lti_app.tables.courses import Launch
from lti_app.tables.lti import Login, Ticket
from lti_app.tables.studio import SignInLink
from lti_app.web.signin import EXPIRED_KEPT


def sweep(site: Site) -> None:
    with site.session() as db:
        delete_in_batches(db, Login, Login.created_at < now() - LOGIN_LIFETIME)
        delete_in_batches(db, Launch, Launch.expires_at < now() - EXPIRED_KEPT)
        for table in (SignInLink, Ticket):
            delete_in_batches(db, table, table.expires_at < now())
        drop_retired_keys(db)
        db.commit()
    trim(site)
    tidy_snapshots(site)
