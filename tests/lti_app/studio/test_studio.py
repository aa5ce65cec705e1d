import io
import subprocess
from datetime import timedelta
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from lxml import html
from sqlalchemy import update

from epub_tools.read import read_book
from lti_app.cli.main import main
from lti_app.course.changes import ConceptChange
from lti_app.course.edits import record_edit
from lti_app.course.guides import course_guides
from lti_app.course.members import local_course
from lti_app.course.publications import published_order
from lti_app.course.summaries import Wording
from lti_app.library.course_copy import copy_course
from lti_app.study.curriculum import syllabus_of
from lti_app.tables import now
from lti_app.tables.courses import Launch
from lti_app.tables.studio import SignInLink
from tests import needs
from tests.lessons import LESSONS, TITLES, as_pdf
from tests.people import sign_in

JSON = {"Accept": "application/json"}
AIR, WATER, WIND, STORMS = "Air and Heat", "Water in the Air", "Wind", "Storms and Forecasts"


@pytest.fixture
def designer(app):
    return sign_in(app, "Designer 1", "designer")


def rows(person):
    """Each line's key, by its title without the number."""
    return {
        line.find_class("title")[0].text_content().lstrip("Chapter ").lstrip("0123456789. "): (
            line.get("data-key")
        )
        for line in person.page("studio").find_class("line")
    }


def send(person, action, **fields):
    revision = person.page("studio").xpath("string(//@data-revision)")
    return person.post(f"studio/{action}", data={"revision": revision} | fields, headers=JSON)


def do(person, action, title=None, **fields):
    reply = send(person, action, **fields, **({"key": rows(person)[title]} if title else {}))
    assert reply.status_code == 200, reply.json
    return reply.json


def exported(person):
    return person.get("studio/syllabus.json").json


def imported(person, table):
    return send(person, "imported", table=(io.BytesIO(table), "syllabus.csv"))


def upload(person, name, content):
    assert person.post("books", data={"book": (io.BytesIO(content), name)}).status_code == 303


def test_the_studio_starts_from_the_books_own_order(designer):
    assert list(rows(designer)) == [AIR, WATER, WIND, STORMS]
    assert "This order opens no gaps" in designer.text("studio")


def test_students_cannot_open_or_change_the_studio(student):
    assert student.get("studio").status_code == 403
    assert student.get("studio/syllabus.epub").status_code == 403
    assert student.post("studio/suggest", data={"revision": 0}).status_code == 403


def test_a_dropped_chapter_is_named_and_mended_in_one_click(designer):
    whole = sum(item["minutes"] for item in exported(designer)["order"])
    page = html.fromstring(do(designer, "leave-out", WATER)["html"])
    assert "Left out with" in page.find_class("shortfalls")[0].text_content()
    assert "latent heat" in {gap["concept"] for gap in exported(designer)["gaps"]}
    do(designer, "mend")
    after = exported(designer)
    assert after["gaps"] == []
    assert sum(item["minutes"] for item in after["order"]) < whole


def test_the_mends_passages_reach_students_the_course_pack_and_the_table(designer, db, course):
    do(designer, "leave-out", WATER)
    do(designer, "mend")
    mended = exported(designer)
    assert "latent heat" in [name for line in mended["order"] for name in line["passages"]]
    with ZipFile(io.BytesIO(designer.get("studio/syllabus.epub").data)) as pack:
        assert any(b"Before you read: " in pack.read(name) for name in pack.namelist())
    assert imported(designer, designer.get("studio/syllabus.csv").data).status_code == 200
    assert exported(designer)["gaps"] == []

    do(designer, "published")
    db.refresh(course)
    reminders = syllabus_of(db, course, course_guides(db, course)).map.reminders
    certain = [each for some in reminders.values() for each in some if each.weight == 1]
    assert ("latent-heat",) in [each.concepts for each in certain]


def test_a_dropped_chapter_can_be_mended_with_whole_sections(designer):
    do(designer, "leave-out", WATER)
    do(designer, "mend-with-sections")
    after = exported(designer)
    assert after["gaps"] == []
    assert not any(line["passages"] for line in after["order"])


def test_a_chapter_that_the_class_has_covered_is_not_missed(designer, instructor, guide):
    chapter = rows(designer)[AIR].partition(":")[2]
    do(designer, "leave-out", AIR)
    assert exported(designer)["gaps"]
    instructor.post(
        f"teach/{guide.book_id}/standings", data={"section": chapter, "standing": "covered"}
    )
    assert exported(designer)["gaps"] == []


def test_a_concept_that_staff_removed_leaves_the_check(designer, db, guide):
    do(designer, "leave-out", AIR)
    name = exported(designer)["gaps"][0]["concept"]
    [key] = [concept.id for concept in guide.findings.concepts.values() if concept.name == name]
    removal = ConceptChange("removed", key, guide.book_id)
    record_edit(
        db,
        db.get(Launch, designer.launch_id),
        Wording.SENTENCE(sentence="Removed a term"),
        [removal],
    )
    db.commit()
    assert name not in [gap["concept"] for gap in exported(designer)["gaps"]]


def test_a_section_that_was_moved_up_and_left_out_does_not_fall_back_into_its_chapter(designer):
    do(designer, "move", STORMS, place=1)
    do(designer, "mend")
    do(designer, "leave-out", "Water Vapour")
    assert "Water Vapour" in designer.page("studio").find_class("left-out")[0].text_content()
    assert "Stability of the Atmosphere" in rows(designer)


def test_a_section_can_be_split_off_left_out_and_added_back_in_its_place(designer):
    do(designer, "split", WIND)
    before, key = list(rows(designer)), rows(designer)["The Coriolis Effect"]
    do(designer, "leave-out", "The Coriolis Effect")
    do(designer, "add", key=key)
    assert list(rows(designer)) == before


def test_changes_are_undone_one_by_one(designer):
    do(designer, "move", WIND, place=1)
    do(designer, "leave-out", AIR)
    do(designer, "undo")
    assert list(rows(designer)) == [WIND, AIR, WATER, STORMS]
    do(designer, "undo")
    assert list(rows(designer)) == [AIR, WATER, WIND, STORMS]
    assert "nothing left" in send(designer, "undo").json["error"]


def test_a_suggestion_keeps_pins_and_rules(designer):
    do(designer, "move", STORMS, place=1)
    do(designer, "pin", STORMS)
    do(designer, "rule", WIND, later=rows(designer)[WATER])
    assert "Your rule puts it before" in designer.text("studio")
    do(designer, "suggest")
    assert list(rows(designer)) == [STORMS, AIR, WIND, WATER]


def test_a_suggestion_keeps_a_split_chapters_opening_before_its_sections(designer):
    do(designer, "split", STORMS)
    do(designer, "suggest")
    assert list(rows(designer))[:4] == [AIR, WATER, WIND, STORMS]

    do(designer, "rule", "Thunderstorms", later=rows(designer)[STORMS])
    do(designer, "suggest")
    order = list(rows(designer))
    assert order.index("Thunderstorms") < order.index(STORMS)


def test_a_goal_drops_what_it_does_not_need(designer):
    do(designer, "goal", WATER)
    assert "leaves out 2 readings" in do(designer, "suggest")["said"]
    assert list(rows(designer)) == [AIR, WATER]


def test_a_reading_moved_into_another_week_belongs_to_it(designer):
    do(designer, "weeks", weeks=2)
    do(designer, "move", STORMS, place=1)
    assert [item["week"] for item in exported(designer)["order"]] == [1, 1, 1, 2]
    assert "cannot fill 9 weeks" in send(designer, "weeks", weeks=9).json["error"]


@pytest.mark.parametrize("action", ["leave-out", "published"])
def test_a_change_made_from_a_stale_page_is_refused_and_names_the_other_person(
    designer, instructor, action
):
    key = rows(instructor)[AIR]
    do(designer, "move", WIND, place=1)
    reply = instructor.post(f"studio/{action}", data={"revision": 0, "key": key}, headers=JSON)
    assert reply.status_code == 409
    assert reply.json["error"].startswith("Designer 1 changed the syllabus")
    assert list(rows(instructor)) == [WIND, AIR, WATER, STORMS]


def test_the_forms_work_without_scripts(designer):
    form = {"revision": 0, "key": rows(designer)[WIND], "place": 1}
    page = designer.post("studio/move", data=form, follow_redirects=True)
    assert "is now 1 of 4" in page.text


def test_versions_are_saved_compared_and_opened(designer):
    do(designer, "move", AIR, place=4)
    do(designer, "versions", name="<b>Late air</b>")
    assert "already" in send(designer, "versions", name="<b>Late air</b>").json["error"]
    do(designer, "versions/opened", version="own")
    compared = designer.text("studio/comparison?left=saved:<b>Late air</b>")
    assert "<b>Late air</b>" in compared
    assert "moved 6 places in all" in compared
    do(designer, "versions/opened", version="saved:<b>Late air</b>")
    assert list(rows(designer))[-1] == AIR
    do(designer, "versions/deleted", name="<b>Late air</b>")
    assert "Late air" not in designer.text("studio")


def test_a_new_source_joins_the_end_and_a_removed_one_goes(designer, guide):
    do(designer, "leave-out", WIND)
    upload(designer, "a.pdf", as_pdf(TITLES[0], LESSONS[TITLES[0]]))
    assert list(rows(designer)) == [AIR, WATER, STORMS, TITLES[0]]
    assert "Not analysed yet" in designer.text("studio")
    designer.post(f"removed-books/{guide.book_id}")
    assert list(rows(designer)) == [TITLES[0]]


def test_an_empty_syllabus_says_what_to_do(designer):
    for title in list(rows(designer)):
        do(designer, "leave-out", title)
    do(designer, "suggest")
    assert "The syllabus is empty" in designer.text("studio")
    assert "is empty" in send(designer, "published").json["error"]


def test_students_see_only_what_is_published(designer, student, db, course):
    do(designer, "move", WIND, place=1)
    do(designer, "weeks", weeks=2)
    assert "no syllabus yet" in student.text("syllabus")
    do(designer, "published")
    do(designer, "leave-out", WIND)
    first = student.page("syllabus").xpath("//h2/following-sibling::ol//a")[0]
    assert WIND in first.text_content()
    db.refresh(course)
    assert first.get("href").endswith(
        "/".join(published_order(db, course, course_guides(db, course))[0])
    )
    do(designer, "withdrawn")
    assert "no syllabus yet" in student.text("syllabus")


def test_next_terms_copy_starts_from_the_published_syllabus(app, designer, db, course):
    do(designer, "leave-out", WIND)
    do(designer, "published")
    copy_course(db, course, local_course(db, "Next term"))
    db.commit()
    assert list(rows(sign_in(app, "Designer 1", "designer", "Next term"))) == [AIR, WATER, STORMS]


def test_an_exported_table_reads_back_as_the_same_syllabus(designer):
    do(designer, "split", WIND)
    do(designer, "move", "Highs and Lows", place=1)
    do(designer, "weeks", weeks=3)
    before, table = exported(designer), designer.get("studio/syllabus.csv").data
    do(designer, "versions/opened", version="own")
    assert imported(designer, table).status_code == 200
    assert exported(designer) == before


def test_its_own_table_leaves_a_published_syllabus_published(designer):
    do(designer, "split", WIND)
    do(designer, "pin", AIR)
    do(designer, "leave-out", WATER)
    do(designer, "mend")
    do(designer, "published")
    revision = designer.page("studio").xpath("string(//@data-revision)")
    reply = imported(designer, designer.get("studio/syllabus.csv").data).json
    assert (str(reply["revision"]), "Differs" in reply["html"]) == (revision, False)
    assert "Differs" not in do(designer, "pin", AIR)["html"]
    assert "Differs" in do(designer, "weeks", weeks=2)["html"]


def test_a_typed_table_needs_only_titles_or_numbers(designer):
    table = "My plan\r\nWEEK;Reading\r\nWeek 2;wind\r\n;\r\n;2.1\r\n1;Ch. 1\r\n".encode("cp1252")
    assert imported(designer, table).status_code == 200
    assert list(rows(designer)) == [AIR, WIND, "Water Vapour"]
    assert [item["week"] for item in exported(designer)["order"]] == [1, 2, 2]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (b"Title\nWind\nTides\n", "Line 3: there is no “Tides”"),
        (b"Title\nWind\n3\n", "Lines 2 and 3 both list"),
        (b"Week,Title\n1-2,Wind\n", "Line 2: “1-2” is not a week"),
        (b"Title\n", "lists no readings"),
    ],
)
def test_a_table_with_a_fault_changes_nothing(designer, table, words):
    assert words in imported(designer, table).json["error"]
    assert len(rows(designer)) == 4


def test_the_course_pack_is_a_valid_epub_that_credits_each_source(designer, guide, tmp_path):
    upload(designer, "a.md", b"---\ntitle: A & B\nauthor: Port Office\nlicense: CC0\n---\nTides.")
    upload(designer, "b.pdf", as_pdf(TITLES[0], LESSONS[TITLES[0]]))
    drawing = '<svg><path d="M0 0L9 9" width="9" font-size="2"/></svg>'
    upload(designer, "c.html", f"<hgroup><h1>Tides</h1><p>A sketch</p></hgroup>{drawing}".encode())
    do(designer, "leave-out", WATER)
    do(designer, "move", "A & B", place=1)
    do(designer, "weeks", weeks=2)
    path = tmp_path / "pack.epub"
    path.write_bytes(designer.get("studio/syllabus.epub").data)
    pack = read_book(path)
    text = " ".join(section.text for section in pack.sections)
    assert text.index("Tides.") < text.index("barometer") < text.index("drainage basin")
    assert text.count("“A & B”, by Port Office. CC0") == 2
    assert guide.book.rights in pack.rights
    assert not any("Water Vapour" in section.title for section in pack.sections)
    assert pack.resources
    checked = subprocess.run(
        [
            needs.program("java"),
            "-XX:TieredStopAtLevel=1",
            "-jar",
            needs.program("epubcheck"),
            path,
        ],
        capture_output=True,
    )
    assert checked.returncode == 0, checked.stderr.decode()


@pytest.fixture
def link(site):
    environment = {"FOREREAD_PUBLIC_URL": site.settings.public_url}
    return CliRunner().invoke(main, ["studio", "Hydrology"], env=environment).stdout.strip()


def test_a_link_from_the_command_line_opens_the_studio_once(app, link):
    client = app.test_client()
    assert "Open the studio" in client.get(link).text
    page = client.post(link, follow_redirects=True).text
    assert "Hydrology" in page
    assert "Upload a textbook" in page
    assert app.test_client().post(link).status_code == 401


def test_an_old_link_opens_nothing(app, db, link):
    db.execute(update(SignInLink).values(expires_at=now() - timedelta(seconds=1)))
    db.commit()
    assert app.test_client().post(link).status_code == 401
