"""Finding a course's questions, and answering them as their forms do."""

from sqlalchemy import select

from lti_app.course.questions import find_question
from lti_app.course.responses import option_names, right_options
from lti_app.tables.practice import StoredQuestion


def stored_questions(db, course, guide, **among):
    query = select(StoredQuestion.id).filter_by(edition_id=guide.edition_id, **among)
    keys = db.scalars(query.order_by(StoredQuestion.position)).all()
    return [find_question(db, course, guide, key) for key in keys]


def any_question(site, guide=None):
    """Its id. Name the guide where the site has several books."""
    with site.session() as db:
        held = select(StoredQuestion.id).filter_by(can_be_check=True)
        return db.scalar(held.filter_by(edition_id=guide.edition_id) if guide else held)


def address_of(posed):
    return f"questions/{posed.book_id}/{posed.id}"


def respond(person, posed, *, right, attempt=1, query=""):
    """To a question that has options."""
    key = right_options(posed.question)
    others = [name for name in option_names(posed.question) if name not in key]
    wrong = others[:1] if len(key) == 1 else key[::-1]
    form = {"attempt": attempt, "response": key if right else wrong}
    return person.post(address_of(posed) + query, data=form)


def books_own_text(page):
    return "".join(page.xpath("//*[@id='book']//text()[not(ancestor::*[@data-added])]"))


def assert_offsets_hold(page, section):
    """The page has the section's text, with a space for each letter that is kept back."""
    shown = books_own_text(page)
    kept_back = "".join(
        page.xpath("//*[@id='book']//*[@hidden][not(ancestor::*[@data-added])]/text()")
    )
    differing = [ours for ours, theirs in zip(shown, section.text, strict=True) if ours != theirs]
    assert set(differing) <= {" "} and len(differing) <= len(kept_back)
