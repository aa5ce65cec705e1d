import gzip
import subprocess
import sys

from lti_app.tables import new_id
from tests.mid_term import assign_weeks, enrol
from tests.people import sign_in
from tests.routes import counting_queries, course_pages


def test_no_page_takes_more_queries_for_a_larger_class(site, db, app, course, guide, instructor):
    def queries_by_page():
        course.revision = new_id()
        db.commit()
        student, counts = sign_in(app, "Student 0", "student"), {}
        for rule, path, for_students in course_pages(app, guide):
            with counting_queries(site) as queries:
                (student if for_students else instructor).get(path).close()
            counts[rule.rule] = len(queries)
        return counts

    assign_weeks(db, course, guide)
    enrol(db, course, guide, range(10))
    small = queries_by_page()
    enrol(db, course, guide, range(10, 70))
    large = queries_by_page()
    assert len(small) > 40
    assert {page: count for page, count in large.items() if count > small[page] + 2} == {}


def test_a_shared_page_names_no_other_reader_and_compresses_to_the_same(app, student, guide):
    path, other = f"books/{guide.book_id}/air-pressure", sign_in(app, "Student 2", "student")
    assert "You marked this section done" not in student.text(path)
    sign_in(app, "Student 1", "student").post(f"done/{guide.book_id}/air-pressure")
    assert "You marked this section done" in student.text(path)

    page = other.get(path)
    assert student.launch_id not in page.text
    assert "You marked this section done" not in page.text
    assert (
        other.page(path).get_element_by_id("outbox").get("data-owner").endswith(f"/{other.user_id}")
    )
    assert gzip.decompress(other.get(path, headers={"Accept-Encoding": "gzip"}).data) == page.data


def loaded_by(code, *arguments):
    script = f"import sys\ntry:\n  {code}\nfinally:\n  print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_the_help_loads_no_heavy_library():
    loaded = loaded_by("from lti_app.cli.main import main; main()", "--help")
    assert "click" in loaded
    assert loaded & {"flask", "lxml", "numpy", "requests", "sqlalchemy"} == set()


def test_a_web_process_starts_without_the_libraries_of_the_analysis(site):
    loaded = loaded_by(
        "from lti_app.core import settings, site; from lti_app.server import app; "
        "app.create_app(site.open_site(settings.read_settings()))"
    )
    assert "lti_app.studio.views.studio" in loaded
    assert loaded & {"alembic", "networkx", "sklearn", "spacy", "wordfreq"} == set()
