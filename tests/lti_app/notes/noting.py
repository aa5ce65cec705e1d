"""Making and reading notes as the browser's script does."""

import json
from uuid import uuid4

from lxml import html

from lti_app.course.books import load_section


def section_numbered(db, guide, number):
    heading = next(section for section in guide.book.sections if section.number == number)
    return load_section(db, guide.edition_id, heading.id)


def draft_on(section, quote, **fields):
    start = section.text.index(quote)
    return {"id": uuid4().hex, "section": section.id, "start": start, "exact": quote} | fields


def send(person, guide, draft):
    return person.post(f"notes/{guide.book_id}", json=draft, headers={"Accept": "application/json"})


def write(person, guide, section, quote="pressure", **fields):
    """Save a note, and give its id."""
    draft = draft_on(section, quote, **fields)
    response = send(person, guide, draft)
    assert response.status_code == 200, response.text
    return draft["id"]


def reply(person, guide, thread, text):
    draft = {"id": uuid4().hex, "thread": thread, "text": text}
    assert send(person, guide, draft).status_code == 200
    return draft["id"]


def margin(person, guide, section):
    markup = person.get(f"notes/{guide.book_id}/{section.id}").json["html"]
    return html.fragment_fromstring(markup, create_parent=True)


def looks(person, guide, section):
    """Of the marks that come with the section's page."""
    page = person.page(f"books/{guide.book_id}/{section.id}")
    return [look for *_, look in json.loads(page.get_element_by_id("marks").text)]


def words(page):
    return [each.text for each in page.find_class("words") if each.text]
