"""What each feature adds to a section's page.

What is the same for a class is gathered by `shared_parts`, and included by reader/section.html.
What depends on the reader gets a row in `OWN_PARTS`, and `{{ own.NAME }}` in that template. It is
gathered and drawn again once the reader has saved anything, and otherwise once a minute at most.
Every template here also has `guide` and `section`.
"""

from epub_tools.book import Section
from lti_app.assignments.views.assignments import due_next, place_of
from lti_app.course.guides import Guide
from lti_app.notes.views import inbox, notes
from lti_app.reader.page_cache import GapFiller, Variables
from lti_app.search import views as search
from lti_app.study.views import visits
from lti_app.web.frame import take_message


def shared_parts(guide: Guide, section: Section) -> Variables:
    return {
        **visits.outlook(guide, section),
        **notes.COMPOSER,
        "text_version": notes.text_version(guide),
        "print_pages": guide.index.print_pages,
    }


def _message(guide: Guide, section: Section) -> Variables:
    return {"saved_message": take_message()}


def _assignment(guide: Guide, section: Section) -> Variables:
    place = place_of(guide.book_id, section.id)
    return {
        "place": place,
        "due_next": due_next(besides=place.assignment if place.assigned else None),
        "is_detour": visits.visit_to(guide, section).is_detour,
    }


OWN_PARTS = {
    "outbox": GapFiller("notes/owner.html"),
    "preview": GapFiller("curation/preview.html"),
    "message": GapFiller("web/message.html", _message, needs="saved_message"),
    "sign": GapFiller("notes/sign.html", inbox.unread_sign, needs="unread_replies"),
    "resume": GapFiller("reader/resume.html", search.place_to_offer, needs="place"),
    "assignment": GapFiller("assignments/before.html", _assignment),
    "path": GapFiller("study/own_path.html", visits.own_path),
    "done": GapFiller("assignments/after.html", _assignment),
    "step": GapFiller("study/own_step.html", visits.own_step),
    "marks": GapFiller("notes/marks.html", notes.own_marks, live=True),
    "audiences": GapFiller("notes/audiences.html", notes.own_audiences, alike=notes.standing),
}
