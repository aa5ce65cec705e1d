"""Many notes at once, and what each transaction writes."""

import time
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from random import Random
from uuid import UUID

from sqlalchemy import event, insert

from lti_app.notes.selectors import select_text
from lti_app.tables.notes import Note


def add_notes(db, course, guide, sections, authors, count, **fields):
    """Each on 40 characters chosen at random. Gives their rows."""
    chance, rows = Random(f"{count} {authors[0]} {sections[0].id} {fields}"), []
    for number in range(count):
        section, key = chance.choice(sections), UUID(int=chance.getrandbits(128)).hex
        start = chance.randrange(len(section.text) - 40)
        rows.append(
            asdict(select_text(section, start, start + 40))
            | {"id": key, "thread_id": key, "user_id": authors[number % len(authors)], "merit": 1}
            | {"course_id": course.id, "book_id": guide.book_id, "edition_id": guide.edition_id}
            | {"role": "student", "kind": "note", "colour": "yellow", "audience": "private"}
            | {"text": ""}
            | fields
        )
    db.execute(insert(Note), rows)
    db.commit()
    return rows


@dataclass
class Write:
    """A transaction, from its first change to its commit."""

    began: float
    rows: int = 0  # less those that go by cascade
    seconds: float = 0  # of CPU, less the commit's own


@contextmanager
def recording_writes(site):
    writes = []

    def before(connection, _cursor, statement, *_):
        if statement.startswith(("INSERT", "UPDATE", "DELETE")):
            connection.info.setdefault("write", Write(time.thread_time()))

    def after(connection, cursor, *_):
        if write := connection.info.get("write"):
            write.rows += max(0, cursor.rowcount)

    def end(connection):
        if write := connection.info.pop("write", None):
            write.seconds = time.thread_time() - write.began
            writes.append(write)

    listeners = {"before_cursor_execute": before, "after_cursor_execute": after}
    listeners |= {"commit": end, "rollback": end}
    for name, listener in listeners.items():
        event.listen(site.engine, name, listener)
    try:
        yield writes
    finally:
        for name, listener in listeners.items():
            event.remove(site.engine, name, listener)
