import re
from io import BytesIO
from threading import Semaphore
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from lxml import etree, html
from PIL import Image

from lti_app.cli.main import main
from lti_app.course.changes import Aid, AidChange, AidKind
from lti_app.course.edits import record_edit
from lti_app.course.guides import aid_path
from lti_app.course.summaries import Wording
from lti_app.tables import new_id
from lti_app.tables.activities import Activity, Grading
from lti_app.tables.courses import Launch, Membership
from tests.lti_app.notes.noting import section_numbered, write
from tests.people import sign_in

ATOM = {"a": "http://www.w3.org/2005/Atom"}


def added(epub):
    """The text of each thing that the copy adds."""
    with ZipFile(BytesIO(epub)) as archive:
        pages = [
            etree.fromstring(archive.read(n)) for n in archive.namelist() if n.endswith("html")
        ]
    parts = [part for page in pages for part in page.xpath("//*[@class='foreread-added']")]
    return [" ".join(" ".join(part.itertext()).split()) for part in parts]


def download(person, guide):
    with person.get(f"copies/{guide.book_id}/annotated.epub") as response:
        assert response.mimetype == "application/epub+zip"
        return response.data


def feed_address(person, guide):
    page = html.fromstring(person.post(f"copies/{guide.book_id}", follow_redirects=True).text)
    return page.xpath("//textarea")[0].text


def test_the_copy_says_what_the_reader_says(db, guide, student):
    page = student.page(f"books/{guide.book_id}/{section_numbered(db, guide, '2.4').id}")
    copy = added(download(student, guide))
    for line in (page.get_element_by_id("badge"), page.get_element_by_id("before")):
        assert any(part.startswith(" ".join(line.text_content().split())) for part in copy)
    terms = [term.get("id").removeprefix("term-") for term in page.xpath("//a[@id][@data-sheet]")]
    definitions = [c.definition for key, c in guide.findings.concepts.items() if key in terms]
    assert definitions
    assert all(" ".join(definition.split()) in " ".join(copy) for definition in definitions)


def test_the_copy_has_ones_own_notes_and_nobody_elses(guide, section, student, classmate):
    write(student, guide, section, "barometer", text="Buy <one>")
    write(student, guide, section, text="Why?", kind="confusing")
    write(classmate, guide, section, text="Theirs", audience="class")
    copy = " ".join(added(download(student, guide)))
    assert "Buy <one>" in copy
    assert "This confused me: Why?" in copy
    assert "Theirs" not in copy


def test_a_highlight_keeps_its_colour(guide, section, student):
    write(student, guide, section, "barometer", colour="blue")
    with ZipFile(BytesIO(download(student, guide))) as archive:
        assert b'rgba(60,160,255,.35)">barometer<' in archive.read(
            f"EPUB/{section.href.split('#')[0]}"
        )


def test_the_copy_has_the_staffs_pictures_with_their_credit(site, db, guide, section, student):
    picture = BytesIO()
    Image.new("RGB", (9, 9)).save(picture, "WEBP")
    site.files.pipe_file(aid_path("dial"), picture.getvalue())
    credit = {"source": "Commons", "licence": "CC BY 4.0", "licence_url": "https://example.org/by"}
    aid = Aid("dial", section.id, AidKind.IMAGE, "A dial", author="The Met Office", **credit)
    change = AidChange(aid, "dial", guide.book_id)
    record_edit(
        db, db.get(Launch, student.launch_id), Wording.SENTENCE(sentence="Added a dial"), [change]
    )
    db.commit()
    copy = download(student, guide)
    assert "A dial From Commons by The Met Office Licence: CC BY 4.0" in " ".join(added(copy))
    with ZipFile(BytesIO(copy)) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".jpg"))
        assert Image.open(archive.open(name)).size == (9, 9)


def test_a_large_books_copy_is_the_same_from_a_process_of_its_own(
    monkeypatch, guide, section, student
):
    write(student, guide, section, text="Mine")
    here = added(download(student, guide))
    monkeypatch.setattr("lti_app.ereader.copy_process.SMALL_BOOK", 0)
    monkeypatch.delattr("lti_app.ereader.copy_process.write_copy")
    assert added(download(student, guide)) == here


def test_a_copy_is_refused_while_others_take_every_turn(monkeypatch, guide, student):
    monkeypatch.setattr("lti_app.web.turns._turns", Semaphore(0))
    response = student.get(f"copies/{guide.book_id}/annotated.epub")
    assert (response.status_code, "Try again in a minute" in response.text) == (503, True)


def test_the_copy_opens_with_the_path_to_what_is_assigned(db, course, guide, student):
    clouds = section_numbered(db, guide, "2.3")
    reading = {"title": "Week 2", "readings": [[guide.book_id, clouds.id]], "link_id": "1"}
    db.add(Activity(course_id=course.id, grading=Grading.NONE, points=0, **reading))
    course.revision = new_id()
    db.commit()
    (path,) = (part for part in added(download(student, guide)) if part.startswith("Your path"))
    assert re.search(rf"2\.2 Humidity.*{clouds.title} \(\d+ min\) Assigned", path)


def test_an_e_reader_fetches_the_copy_with_the_feed_alone(app, guide, section, student):
    write(student, guide, section, text="On the train")
    e_reader = app.test_client()
    feed = e_reader.get(feed_address(student, guide))
    assert feed.content_type == "application/atom+xml;profile=opds-catalog;kind=acquisition"
    (entry,) = etree.fromstring(feed.data).findall("a:entry", ATOM)
    assert entry.findtext("a:title", namespaces=ATOM) == guide.book.title
    link = entry.find("a:link[@rel='http://opds-spec.org/acquisition']", ATOM)
    with e_reader.get(link.get("href")) as copy:
        assert "On the train" in " ".join(added(copy.data))


@pytest.mark.parametrize("ending", ["revoked", "replaced", "dropped"])
def test_a_feed_ends(app, db, course, guide, student, ending):
    address = feed_address(student, guide)
    if ending == "revoked":
        student.post("revoked-feed")
    elif ending == "replaced":
        feed_address(student, guide)
    else:
        db.get(Membership, (course.id, student.user_id)).active = False
        db.commit()
    for url in (address, f"{address}/{guide.book_id}.epub"):
        assert app.test_client().get(url).status_code == 404


def test_reloading_the_page_or_sending_its_form_twice_keeps_the_address(app, guide, student):
    shown = set()
    for _ in range(2):
        answer = student.post(f"copies/{guide.book_id}", data={"first": ""})
        assert answer.status_code == 303
        shown.update(student.page(answer.location).xpath("//textarea/text()"))
    (address,) = shown
    assert app.test_client().get(address).status_code == 200
    later = sign_in(app, "Student 1", "student").text(f"copies/{guide.book_id}")
    assert "Your feed is on" in later
    assert address not in later


def test_turning_downloads_off_closes_every_way_out(app, guide, section, student, instructor):
    book, address = guide.book_id, feed_address(student, guide)
    assert student.post(f"download-rights/{book}", data={"on": "no"}).status_code == 403
    instructor.post(f"download-rights/{book}", data={"on": "no"})
    assert student.get(f"copies/{book}/annotated.epub").status_code == 403
    assert app.test_client().get(f"{address}/{book}.epub").status_code == 403
    assert "<entry>" not in app.test_client().get(address).text
    assert len(student.page(f"books/{book}/{section.parent}.print").find_class("printed")) == 1
    instructor.post(f"download-rights/{book}", data={"on": "yes"})
    assert "<entry>" in app.test_client().get(address).text


def test_the_command_writes_a_new_students_copy(sample_epub, tmp_path, guide, student):
    out = tmp_path / "copy.epub"
    result = CliRunner().invoke(main, ["annotate", str(sample_epub), "-o", str(out)])
    assert result.exit_code == 0, result.output
    assert added(out.read_bytes()) == added(download(student, guide))


def test_the_command_harms_no_file_when_it_fails(tmp_path):
    broken, out = tmp_path / "broken.epub", tmp_path / "copy.epub"
    broken.write_text("Not a book")
    out.write_text("Earlier")
    for target in (broken, out):
        result = CliRunner().invoke(main, ["annotate", str(broken), "-o", str(target)])
        assert result.exit_code != 0
        assert "Error:" in result.stderr
    assert (broken.read_text(), out.read_text()) == ("Not a book", "Earlier")
