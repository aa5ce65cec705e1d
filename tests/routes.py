"""Going through every route that the app has."""

import re
from contextlib import contextmanager

from sqlalchemy import event, select

from lti_app.tables.courses import Membership, Role
from tests.lti_app.practice.answering import any_question


def url_of(rule, values):
    def fill(match):
        choices = re.match(r"any\('?([\w-]+)", match[1] or "")
        return choices[1] if choices else str(values.get(match[2], 1))

    return re.sub(r"<(?:([^>]*):)?(\w+)>", fill, rule.rule)


def course_pages(app, guide, **chosen):
    """Each page of a course: its rule, its path under the launch, and whether students see it."""
    section = next(found for found in guide.findings.sections.values() if found.requires)
    concept = guide.findings.concepts[section.uses[0].concept]
    with app.extensions["site"].session() as db:
        student = db.scalar(select(Membership.user_id).filter_by(role=Role.STUDENT))
    values = dict.fromkeys(("concept", "check", "key"), concept.id) | {
        "book": guide.book_id,
        "section": section.id,
        "activity": "week0",
        "student": student or 1,
        "question": any_question(app.extensions["site"], guide),
        "path": guide.book.resources[0].path if guide.book.resources else "",
    }
    goal = f"?goal={guide.book_id}:{section.id}"
    query = dict.fromkeys(("paths.path", "thorough.path", "votes.ballot"), goal) | {
        "finding.results": "?q=the+air",
        "passages.open_source": f"{goal}&source={guide.book_id}:{section.requires[0].section}",
        "passages.preview": f"?revision={guide.edition_revision}&start=0&end=200",
    }
    for rule in app.url_map.iter_rules():
        if "GET" in rule.methods and "launch" in rule.arguments:
            path = url_of(rule, values | chosen).split("/", 3)[3] + query.get(rule.endpoint, "")
            yield rule, path, "student" in app.blueprints[rule.endpoint.split(".")[0]].roles


@contextmanager
def counting_queries(site):
    queries = []

    def count(_connection, _cursor, statement, *_):
        queries.append(statement)

    event.listen(site.engine, "before_cursor_execute", count)
    try:
        yield queries
    finally:
        event.remove(site.engine, "before_cursor_execute", count)
