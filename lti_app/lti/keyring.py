"""Our signing keys: the first is made when it is first needed, and later ones by rotation."""

from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from lti_app.core.database import insert_into
from lti_app.lti.keys import SigningKey, new_private_pem
from lti_app.tables import new_id, now
from lti_app.tables.lti import ToolKey

# A key is published this long before it signs and after it stops, for platforms that cache keys.
OVERLAP = timedelta(days=1)


def stored_keys(db: Session) -> list[ToolKey]:
    """Oldest first. Commits if it has to make the first."""
    query = select(ToolKey).order_by(ToolKey.signs_from)
    if keys := list(db.scalars(query)):
        return keys
    first = {"id": 1, "kid": new_id(), "pem": new_private_pem(), "signs_from": now()}
    db.execute(insert_into(db, ToolKey).values(first).on_conflict_do_nothing())
    db.commit()
    return list(db.scalars(query))


def signing_key(db: Session) -> SigningKey:
    keys = stored_keys(db)
    key = next((key for key in reversed(keys) if key.signs_from <= now()), keys[0])
    return SigningKey(key.kid, key.pem)


def public_keys(db: Session) -> list[dict[str, str]]:
    return [SigningKey(key.kid, key.pem).public_jwk() for key in stored_keys(db)]


def rotate_key(db: Session, *, at_once: bool = False) -> ToolKey:
    """Add a key. `at_once` is for a key that leaked: the others stop working immediately."""
    # The first key's id was given, so PostgreSQL's sequence would give it again.
    number = max(key.id for key in stored_keys(db)) + 1
    key = ToolKey(id=number, kid=new_id(), pem=new_private_pem(), signs_from=now())
    if at_once:
        db.execute(delete(ToolKey))
    else:
        key.signs_from += OVERLAP
    db.add(key)
    return key


def drop_retired_keys(db: Session) -> None:
    settled = select(func.max(ToolKey.signs_from)).where(ToolKey.signs_from < now() - OVERLAP)
    db.execute(delete(ToolKey).where(ToolKey.signs_from < settled.scalar_subquery()))
