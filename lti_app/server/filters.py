"""Every filter that templates have. A filter only formats: it needs no request or database."""

from analysis.text.english.phrasing import why_hard, why_needed
from epub_tools.write.quotations import with_pictures
from lti_app.core.templating import count_of, day, reading_time
from lti_app.course.quotations import meaning_of
from lti_app.notes.margins import look_of
from lti_app.notes.wording import with_formulas
from lti_app.studio.board import some_of
from lti_app.study.refreshers import effort_of

FILTERS = {
    formatter.__name__: formatter
    for formatter in (
        count_of,
        day,
        effort_of,
        look_of,
        meaning_of,
        reading_time,
        some_of,
        why_hard,
        why_needed,
        with_formulas,
        with_pictures,
    )
}
