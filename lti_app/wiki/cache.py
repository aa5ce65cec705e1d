"""A wiki's answers, kept for all books. A job that starts again asks only for what it lacks."""

import hashlib
import zlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

import msgspec
from sqlalchemy import select

from lti_app.core.database import insert_into
from lti_app.core.site import Site
from lti_app.tables import now
from lti_app.tables.wiki import WikiAnswer
from lti_app.wiki.client import TITLES_AT_ONCE

CACHE_LIFETIME = timedelta(days=30)

Fetched = TypeVar("Fetched")


@dataclass(frozen=True)
class Cache:
    site: Site

    def one(
        self, kind: str, name: str, shape: type[Fetched], ask: Callable[[], Fetched]
    ) -> Fetched:
        return self.many(kind, [name], shape, lambda names: {name: ask()})[name]

    def many(
        self,
        kind: str,
        names: Collection[str],
        shape: type[Fetched],
        ask: Callable[[list[str]], Mapping[str, Fetched]],
    ) -> dict[str, Fetched]:
        """`ask` gets a full batch at a time. That it has no answer for a name is kept too."""
        decoder: msgspec.json.Decoder[Fetched | None] = msgspec.json.Decoder(shape | None)
        known: dict[str, bytes] = {}
        for batch in _batches(sorted(set(names))):
            known |= self._read(kind, batch)
        answers = {name: decoder.decode(zlib.decompress(kept)) for name, kept in known.items()}
        for batch in _batches(sorted(set(names) - known.keys())):
            found = ask(batch)
            fresh = {name: found.get(name) for name in batch}
            self._write(kind, fresh)
            answers |= fresh
        return {name: answer for name in names if (answer := answers[name]) is not None}

    def _key(self, kind: str, name: str) -> str:
        return hashlib.sha256(f"{self.site.settings.wiki_api} {kind} {name}".encode()).hexdigest()

    def _read(self, kind: str, names: list[str]) -> dict[str, bytes]:
        keys = {self._key(kind, name): name for name in names}
        query = select(WikiAnswer).where(WikiAnswer.key.in_(keys), WikiAnswer.expires_at > now())
        with self.site.session() as db:
            return {keys[row.key]: row.content for row in db.scalars(query)}

    def _write(self, kind: str, answers: Mapping[str, object]) -> None:
        rows = [
            {
                "key": self._key(kind, name),
                "content": zlib.compress(msgspec.json.encode(answer)),
                "expires_at": now() + CACHE_LIFETIME,
            }
            for name, answer in answers.items()
        ]
        with self.site.session() as db, db.begin():
            insert = insert_into(db, WikiAnswer)
            newer = {name: insert.excluded[name] for name in ("content", "expires_at")}
            db.execute(insert.on_conflict_do_update(index_elements=["key"], set_=newer), rows)


def _batches(names: list[str]) -> list[list[str]]:
    return [names[start : start + TITLES_AT_ONCE] for start in range(0, len(names), TITLES_AT_ONCE)]
