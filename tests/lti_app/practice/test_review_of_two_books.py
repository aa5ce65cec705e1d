from tests.lti_app.practice.answering import respond, stored_questions
from tests.lti_app.study.pages import link, open_link, press


def test_review_draws_on_every_book_in_any_language(db, course, guide, tides, student, wait):
    first = [stored_questions(db, course, book, is_practice=True)[0] for book in (guide, tides)]
    for posed in first:
        respond(student, posed, right=True)
    wait(3 * 24 * 60)
    page = press(student, "review", "Start")
    pages = page, open_link(student, link(page, "Skip for now"))
    asked = {each.find_class("question")[0].get("id") for each in pages}
    assert asked == {f"q-{posed.id}" for posed in first}
    chapters = student.page("review/exam").xpath("//input[@name='chapter']/@value")
    theirs = [key for key in chapters if key.startswith(tides.book_id)]
    assert student.post("review/exam", data={"chapter": theirs}).location.endswith("/exam/1")
