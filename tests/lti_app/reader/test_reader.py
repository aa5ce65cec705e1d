from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin

from analysis.order.syllabus import Reading, Syllabus
from lti_app.course.books import load_section
from lti_app.course.publications import publish
from lti_app.tables.courses import Launch
from tests.lti_app.practice.answering import assert_offsets_hold
from tests.people import sign_in


def test_next_leads_through_the_whole_book_and_each_page_has_its_text(db, student, guide):
    url, seen = student.url(f"books/{guide.book_id}/{guide.book.sections[0].id}"), []
    while url:
        page = student.page(url)
        seen.append(url.rpartition("/")[2])
        section = load_section(db, guide.edition_id, seen[-1])
        assert_offsets_hold(page, section)
        url = next(iter(page.xpath("//a[@rel='next']/@href")), None)
    assert seen == list(guide.sections)


def test_next_follows_the_published_order(db, instructor, student, guide):
    first, _, _, later, *_ = guide.sections
    readings = tuple(Reading(f"{guide.book_id}:{key}", whole=False) for key in (later, first))
    publish(db, db.get_one(Launch, instructor.launch_id), Syllabus(readings))
    db.commit()
    page = student.page(f"books/{guide.book_id}/{later}")
    assert page.xpath("//a[@rel='next']/@href")[0].endswith(f"/{first}")


def test_a_figure_is_served_sandboxed_and_only_to_the_course(app, student, guide):
    section = next(section for section in guide.book.sections if section.number == "1.1")
    url = student.url(f"books/{guide.book_id}/{section.id}")
    figure = urljoin(url, student.page(url).xpath("//figure//img/@src")[0])

    with student.get(figure) as response:
        assert b"<svg" in response.data
        assert response.headers["Content-Security-Policy"].startswith("sandbox")
        assert response.headers["X-Content-Type-Options"] == "nosniff"
        with student.get(figure, headers={"Range": "bytes=5-14"}) as part:
            assert part.data == response.data[5:15]

    outsider = sign_in(app, "Student 2", "student", course="Another course")
    assert outsider.get(figure.replace(student.launch_id, outsider.launch_id)).status_code == 404


def test_pictures_that_are_fetched_at_once_do_not_mix(student, guide):
    paths = [f"books/{guide.book_id}/files/{resource.path}" for resource in guide.book.resources]
    alone = [student.get(path).data for path in paths]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda path: student.get(path).data, paths * 10))
    assert len(set(alone)) > 3
    assert together == alone * 10
