"""A view gathers what its page needs, and a template only draws."""

import pytest
from jinja2 import Template
from sqlalchemy import func, select

from lti_app.server.filters import FILTERS
from lti_app.tables import new_id
from lti_app.web.context import current_db
from tests.mid_term import assign_weeks, enrol
from tests.people import sign_in
from tests.routes import counting_queries, course_pages


@pytest.fixture
def drawings(site, monkeypatch):
    """The name of each template that is drawn, with the SQL that ran meanwhile."""
    drawn, render = [], Template.render

    def watched(template, *args, **context):
        with counting_queries(site) as queries:
            drawn.append((template.name, queries))
            return render(template, *args, **context)

    monkeypatch.setattr(Template, "render", watched)
    return drawn


def test_no_sql_runs_while_a_page_is_drawn(db, app, course, guide, instructor, drawings):
    assign_weeks(db, course, guide)
    enrol(db, course, guide, range(6))
    db.commit()
    student = sign_in(app, "Student 0", "student")
    goal = next(found for found in guide.findings.sections.values() if found.requires)
    detour = f"books/{guide.book_id}/{goal.requires[0].section}?goal={guide.book_id}:{goal.id}"
    paths = [detour, "books/unknown/", *(path for _, path, _ in course_pages(app, guide))]
    student.post(f"done/{guide.book_id}/{goal.id}")
    instructor.post(f"teach/{guide.book_id}/sections/{goal.id}/badge", data={"label": "enrich"})
    for path in paths:
        for person in (student, instructor):
            course.revision = new_id()  # or a cache that another page filled would hide a query
            db.commit()
            with person.get(path) as response:
                assert response.status_code < 500, path
    names = {name for name, _ in drawings}
    assert len(names) > 35
    assert {"reader/section.html", "study/own_step.html", "web/error.html"} <= names
    assert {name: queries for name, queries in drawings if queries} == {}


def test_a_query_in_a_template_is_noticed(app, drawings):
    with app.test_request_context():
        template = app.jinja_env.from_string("{{ db.scalar(query) }}")
        template.render(db=current_db(), query=select(func.count()))
    assert [len(queries) for _, queries in drawings] == [1]


def test_no_feature_hands_templates_a_function_of_its_own(app):
    offered = app.jinja_env.globals | app.jinja_env.filters
    ours = {
        name
        for name, value in offered.items()
        if getattr(value, "__module__", "").startswith(("lti_app", "analysis", "epub_tools"))
    }
    assert ours == {*FILTERS, "form_stamp"}
