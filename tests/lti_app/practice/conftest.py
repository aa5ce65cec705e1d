from datetime import timedelta

import pytest
from sqlalchemy import select

from lti_app.course.books import read_upload, store_edition
from lti_app.course.guides import course_guides
from lti_app.course.members import local_user
from lti_app.library.carry_over import adopt_edition
from lti_app.library.jobs import analyse_now
from lti_app.tables.practice import Attempt
from tests.epub_tools.small_books import files, zipped


def exercise(problem, solution):
    return (
        f'<div data-type="exercise"><div data-type="problem">{problem}</div>'
        f'<div data-type="solution">\n <p>{solution}</p>\n</div></div>'
    )


MAREAS = f"""<h1>Las mareas</h1>
<p>La marea es el cambio del nivel del mar, y la causa la atracción de la Luna sobre el agua.
En la mayor parte de las costas hay dos pleamares al día, y entre ellas el agua se retira.</p>
{
    exercise(
        '''<p>¿Qué causa la marea?</p>
<ol type="a"><li>El viento</li><li>La Luna</li><li>La sal</li></ol>''',
        "B",
    )
}
{exercise("<p>¿Cuántos metros sube el agua en dos horas, a 1.25 m por hora?</p>", "2.5 m")}
{exercise("<p>¿Por qué hay dos pleamares?</p>", "Porque el mar se abomba por ambos lados.")}
<p>Los pescadores conocen bien las horas de la bajamar.</p>"""


@pytest.fixture
def tides(site, db, course):
    """The guide to a Spanish book that prints three questions, each with its answer."""
    upload = read_upload("mareas.epub", zipped(files(MAREAS)))
    edition = store_edition(site, db, local_user(db, "Uploader"), upload, None)
    adopt_edition(db, course, edition, shown=True)
    db.commit()
    analyse_now(site, edition.id, lambda step, share: None)
    db.expire_all()
    return course_guides(db, course)[edition.book_id]


@pytest.fixture
def wait(db):
    """Let some minutes pass since everyone's attempts."""

    def wait(minutes):
        for attempt in db.scalars(select(Attempt)):
            attempt.answered_at -= timedelta(minutes=minutes)
        db.commit()

    return wait
