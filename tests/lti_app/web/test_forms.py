"""Staff's forms, sent from an older tab or sent twice."""

from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from lxml import html
from sqlalchemy import func, select

from lti_app.course.books import course_books
from lti_app.course.guides import course_guides
from lti_app.tables.activities import Activity
from lti_app.tables.edits import Edit
from tests.people import sign_in
from tests.platforms.fixtures import *  # noqa: F403
from tests.routes import course_pages

JSON = {"Accept": "application/json"}


class Form:
    """A form as a tab holds it: the first on the page with a field of this name."""

    def __init__(self, person, path, field, page=None):
        self.person, self.path = person, person.url(path)
        page = person.page(path) if page is None else page
        self.element = page.xpath(f"//form[@method='post'][.//*[@name='{field}']]")[0]

    def send(self, headers=None, **typed):
        # lxml takes a radio button's empty value for "on".
        ticked = {field.name: field.get("value") for field in self.element.xpath(".//*[@checked]")}
        fields = dict(self.element.form_values()) | ticked | typed
        headers = {"Referer": f"https://localhost{self.path}"} | (headers or {})
        return self.person.post(
            self.element.get("action") or self.path, data=fields, headers=headers
        )


def insist(person, refusal):
    return Form(person, refusal.request.path, "sent-from", html.fromstring(refusal.text)).send()


@pytest.fixture
def colleague(app):
    return sign_in(app, "Designer 1", "designer")


@pytest.fixture
def now(site, course, guide):
    def now():
        with site.session() as db:
            return course_guides(db, db.get(type(course), course.id))[guide.book_id]

    return now


@pytest.fixture
def fog(guide):
    return f"teach/{guide.book_id}/concepts/fog"


@pytest.fixture
def section(guide):
    return f"teach/{guide.book_id}/sections/air-pressure"


def test_every_form_on_the_staffs_pages_is_stamped(app, instructor, guide):
    pages = (instructor.get(path) for _, path, _ in course_pages(app, guide))
    drawn = (html.fromstring(page.text) for page in pages if page.mimetype == "text/html")
    forms = [form for page in drawn for form in page.xpath("//form[@method='post']")]
    assert len(forms) > 30
    assert [form.get("action") for form in forms if "stamp" not in form.fields] == []


def test_an_older_tab_changes_only_what_its_user_changed(instructor, colleague, fog, now):
    older = Form(instructor, fog, "marking")
    Form(colleague, fog, "marking").send(definition="A cloud on the ground.")
    assert older.send(marking="never").status_code == 303
    assert now().findings.concepts["fog"].definition == "A cloud on the ground."
    assert now().marked_terms == {"fog": False}


def test_rival_words_are_both_shown_and_replaced_only_on_purpose(instructor, colleague, fog, now):
    older = Form(instructor, fog, "marking")
    Form(colleague, fog, "marking").send(definition="Theirs.", marking="always")
    refusal = older.send(definition="Mine, <b>typed</b> with care.")
    assert refusal.status_code == 409
    page = html.fromstring(refusal.text)
    assert page.xpath("//textarea/text()") == ["Mine, <b>typed</b> with care."]
    assert "Theirs." in page.text_content()
    assert now().findings.concepts["fog"].definition == "Theirs."

    assert insist(instructor, refusal).location == instructor.url(fog)
    assert now().findings.concepts["fog"].definition == "Mine, <b>typed</b> with care."
    assert now().marked_terms == {"fog": True}


@pytest.mark.usefixtures("graded_by_checks")
def test_two_people_can_mend_different_parts_of_a_check(instructor, colleague, guide):
    review = f"review/{guide.book_id}/checks/air-pressure"
    older = Form(instructor, review, "question")
    Form(colleague, review, "question").send(question="Which fits?")
    assert older.send(**{"wrong answer 1": "soup"}).status_code == 303
    fields = Form(instructor, review, "question").element.fields
    assert (fields["question"], fields["wrong answer 1"]) == ("Which fits?", "soup")


def test_any_form_asks_before_it_replaces_a_newer_edit(instructor, colleague, section, now):
    older = Form(instructor, section, "label")
    Form(colleague, section, "label").send(label="dont")
    refusal = older.send(label="enrich")
    assert (refusal.status_code, now().labels["air-pressure"]) == (409, "dont")
    assert "Designer 1 made a change" in refusal.text
    assert insist(instructor, refusal).location == instructor.url(section)
    assert now().labels["air-pressure"] == "enrich"


def test_a_page_may_change_its_own_mind(instructor, section, now):
    form = Form(instructor, section, "label")
    for label in ("dont", "enrich", "dont"):
        assert form.send(label=label).status_code == 303
        assert now().labels["air-pressure"] == label


def test_words_are_handed_back_whatever_the_refusal(instructor, colleague, fog):
    older = Form(instructor, fog, "marking")
    Form(colleague, fog, "marking").send(remove="")
    gone = older.send(definition="Ten minutes' work.")
    instructor.client.delete_cookie(instructor.cookie["name"])
    signed_out = older.send(definition="Ten minutes' work.")
    assert (gone.status_code, signed_out.status_code) == (404, 401)
    for refusal in (gone, signed_out):
        assert html.fromstring(refusal.text).xpath("//textarea/text()") == ["Ten minutes' work."]


def test_a_form_sent_many_times_at_once_acts_once(db, instructor, section, now):
    form = Form(instructor, section, "kind")
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: form.send(title="Hint", text="Slowly."), range(4)))
    assert {(answer.status_code, answer.location) for answer in answers} == {
        (303, instructor.url(section) + "#aids")
    }
    assert [aid.title for aid in now().aids["air-pressure"]] == ["Hint"]
    assert db.scalar(select(func.count(Edit.id))) == 1

    form.send(title="Another", text="Slowly.")
    assert len(now().aids["air-pressure"]) == 2


def test_removing_twice_is_no_error(instructor, section):
    Form(instructor, section, "kind").send(title="Hint", text="Slowly.")
    (form,) = instructor.page(section).xpath("//form[contains(@action, 'removed-aids')]")
    answers = [instructor.post(form.action, data=dict(form.form_values())) for _ in range(2)]
    assert [answer.status_code for answer in answers] == [303, 303]


def test_a_refused_form_can_be_mended_and_sent_again(instructor, section, now):
    form = Form(instructor, section, "kind")
    assert form.send(title="Hint", text=" ").status_code == 400
    assert form.send(title="Hint", text="Slowly.").status_code == 303
    assert len(now().aids["air-pressure"]) == 1


def test_a_file_sent_twice_at_once_is_one_book(db, course, instructor):
    form = Form(instructor, "", "book")
    with ThreadPoolExecutor(2) as pool:
        files = [(BytesIO(b"# Soups\n\nBoil the leeks."), "soups.md") for _ in range(2)]
        answers = list(pool.map(lambda file: form.send(book=file), files))
    assert [answer.status_code for answer in answers] == [303, 303]
    assert len(course_books(db, course)) == 2


def test_picking_twice_makes_one_activity_and_gives_the_same_answer(moodle, db):
    teacher = moodle.launch(moodle.teacher, picker="link_selection")
    form = Form(teacher, "picker", "ticked")
    ticked = f"{moodle.guide.book_id}:{moodle.section('1.1')}"
    first, second = (form.send(ticked=ticked) for _ in range(2))
    assert (first.status_code, second.status_code, second.text) == (200, 200, first.text)
    assert second.headers["Content-Security-Policy"] == first.headers["Content-Security-Policy"]
    assert db.scalar(select(func.count(Activity.key))) == 1
