"""After an upgrade, books are parsed and analysed again, and nothing that people did moves."""

import re
import shutil
from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import msgspec
import pytest
from sqlalchemy import select, update

import analysis.pipeline
import epub_tools.read
from analysis.course.corrections import with_concepts
from analysis.findings import AnalysisError, Findings
from epub_tools.book import BookError
from epub_tools.sections import ids
from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.core.subprocess import run_alone
from lti_app.course import versions
from lti_app.course.books import (
    add_to_course,
    load_findings,
    load_section,
    read_upload,
    store_edition,
)
from lti_app.course.changes import PrerequisiteChange
from lti_app.course.checks import check_question_id
from lti_app.course.edits import as_stored
from lti_app.course.guides import course_guides
from lti_app.library import carry_over, jobs, renewal
from lti_app.tables.books import Analysis, CourseBook, Edition, EditionVersions
from lti_app.tables.courses import Course, User
from lti_app.tables.edits import Edit
from lti_app.tables.notes import Note
from lti_app.tables.reading import Place
from lti_app.tables.schema import all_tables
from tests.epub_tools.small_books import zipped
from tests.lti_app.assignments.teaching import answer, rule, set_key
from tests.lti_app.notes.noting import section_numbered, write
from tests.needs import ROOT
from tests.platforms.base import LEARNER
from tests.platforms.visiting import page_of

PEOPLES_WORK = ("attempts", "concept_claims", "done", "edits", "grades", "notes", "places", "votes")
WITHOUT_1_2 = (r'<h2 id="section-1-2".*?</h2>|<li>\s*<a href="[^"]*#section-1-2".*?</li>', "")


def rows_of(site, names=PEOPLES_WORK):
    with site.session() as db:
        return {name: db.execute(select(all_tables().tables[name])).all() for name in names}


def guide_now(site, course_id):
    with site.session() as db:
        (guide,) = course_guides(db, db.get_one(Course, course_id)).values()
    return guide


def outdate(site):
    with site.session() as db, db.begin():
        db.execute(update(EditionVersions).values(parser="earlier", analysis="earlier"))


def upgrade(site, guide):
    outdate(site)
    jobs.analyse_now(site, guide.edition_id, lambda step, share: None)


def fail_with(error):
    def fail(*arguments, **options):
        raise error

    return fail


@pytest.fixture
def change_parser(monkeypatch):
    """To one that gives other ids, and reads each file as if it had these replacements."""
    read_book = epub_tools.read.read_book

    def change(*replacements):
        def read_otherwise(source, **options):
            with ZipFile(source) as archive:
                files = {name: archive.read(name).decode() for name in archive.namelist()}
            for old, new in replacements:
                files = {name: re.sub(old, new, text, flags=re.S) for name, text in files.items()}
            return read_book(BytesIO(zipped(files).getvalue()), **options)

        slug = ids._slug
        monkeypatch.setattr(ids, "_slug", lambda title: f"other-{slug(title)}")
        monkeypatch.setattr(epub_tools.read, "read_book", read_otherwise)

    return change


@pytest.fixture
def tried(monkeypatch):
    """The editions that sweeps take up, which they then analyse in this process."""
    editions = []

    def run_here(settings, work, edition_id, meanwhile):
        editions.append(edition_id)
        jobs.analyse_now(open_site(settings), edition_id, lambda step, share: None)

    monkeypatch.setattr(jobs, "run_alone", run_here)
    return editions


def test_any_change_to_the_code_or_a_model_is_a_new_version(tmp_path):
    assert all(any(versions.ROOT.glob(pattern)) for pattern in versions.ANALYSIS)
    for package in ("analysis", "epub_tools"):
        shutil.copytree(ROOT / package, tmp_path / package)

    def after_changing(pattern):
        with next(tmp_path.glob(pattern)).open("ab") as file:
            file.write(b"\n")
        return [versions.version_of(tmp_path, of) for of in (versions.PARSER, versions.ANALYSIS)]

    first = after_changing("analysis/pipeline.py")
    model, parser = after_changing("analysis/models/*.json"), after_changing("epub_tools/read.py")
    assert versions.parser_version() == first[0] == model[0] != parser[0]
    assert len({first[1], model[1], parser[1]}) == 3


def test_the_books_of_the_first_release_are_renewed_and_nothing_else_changes(tmp_path, monkeypatch):
    ZipFile(ROOT / "tests/releases/0.1.0.zip").extractall(tmp_path / "old")
    site = open_site(Settings(home=tmp_path / "old"))
    before, old = rows_of(site), guide_now(site, 2)
    assert not old.findings.quoted  # no page pays for that
    steps = []

    def run(settings, work, edition_id, meanwhile):
        steps.append((work is jobs.quote_stored, guide_now(site, 2).findings.quoted))
        run_alone(settings, work, edition_id, meanwhile=meanwhile)

    monkeypatch.setattr(jobs, "run_alone", run)

    jobs.sweep(site)

    assert [is_quoting for is_quoting, _ in steps] == [True, True, False, False]
    assert steps[2] == (False, True)
    with site.session() as db:
        made_with = db.execute(select(EditionVersions.parser, EditionVersions.analysis)).all()
        assert made_with == 2 * [(versions.parser_version(), versions.analysis_version())]
        assert all(load_findings(edition).quoted for edition in db.scalars(select(Edition)))
    new = guide_now(site, 2)
    assert new.stamp != old.stamp
    assert list(new.sections) == list(old.sections)
    assert new.findings.concepts["fog"].definition == old.findings.concepts["fog"].definition
    assert rows_of(site) == before


def test_notes_places_and_search_follow_a_parser_that_reads_otherwise(
    site, db, course, guide, student, change_parser
):
    old = section_numbered(db, guide, "1.1")
    notes = [write(student, guide, old, quote) for quote in ("a glass tube", "mercury")]
    student.post(f"places/{guide.book_id}/{old.id}", data={"start": old.text.index("Carry a")})
    change_parser(("You live at", "Zeppelins aside, you live at"), ("of mercury", "of quicksilver"))

    upgrade(site, guide)

    assert list(guide_now(site, course.id).sections) == list(guide.sections)
    text = load_section(db, guide.edition_id, old.id).text
    quoted = [text[note.start : note.end] for note in (db.get(Note, key) for key in notes)]
    assert quoted == ["a glass tube", "quicksilver"]
    assert text[db.scalars(select(Place.start)).one() :].startswith("Carry a")
    assert "Zeppelins" in student.text(f"books/{guide.book_id}/{old.id}")
    assert "Zeppelins aside" in student.text(f"search/{guide.book_id}?q=zeppelins")


def test_notes_follow_a_renewal_that_ends_while_their_course_changes_edition(
    site, db, course, guide, student, instructor, sample_epub, monkeypatch, change_parser
):
    note = write(student, guide, section_numbered(db, guide, "1.1"), "a glass tube")
    file = read_upload("book.epub", BytesIO(sample_epub.read_bytes()))
    first = db.get_one(Edition, guide.edition_id)
    second = store_edition(site, db, db.get_one(User, instructor.user_id), file, first)
    db.commit()
    change_parser(("You live at", "Zeppelins aside, you live at"))
    outdate(site)

    def renew(*arguments):
        jobs.analyse_now(site, second.id, lambda step, share: None)

    monkeypatch.setattr(carry_over, "withhold_if_new", renew)
    carry_over.adopt_edition(db, db.get_one(Course, course.id), second)
    db.commit()
    carry_over.sweep(site)

    note = db.get(Note, note)
    text = load_section(db, second.id, note.section_id).text
    assert "Zeppelins" in text
    assert text[note.start : note.end] == "a glass tube"


@pytest.mark.parametrize("assigned", [True, False])
def test_sections_are_joined_only_if_no_course_relies_on_them(
    site, db, moodle, change_parser, assigned
):
    guide, joined = moodle.guide, section_numbered(db, moodle.guide, "1.2")
    (link,) = moodle.pick("1.2" if assigned else "2.1")
    note = write(moodle.launch(moodle.student, link), guide, joined, "tiny molecules")
    change_parser(WITHOUT_1_2)

    upgrade(site, guide)

    assert (joined.id in guide_now(site, moodle.course_id).sections) == assigned
    note = db.get(Note, note)
    assert note.section_id == (joined.id if assigned else "air-pressure")
    text = load_section(db, guide.edition_id, note.section_id).text
    assert text[note.start : note.end] == "tiny molecules"


def dropped(found):
    return with_concepts(found, [], {"barometer"})


def renamed(found):
    stored = msgspec.json.encode(found).replace(b'"barometer"', b'"weather-glass"')
    found = msgspec.json.decode(stored, type=Findings)
    return revised(found, "weather-glass", name="weather glass", aliases=("barometer",))


def merged(found):
    return revised(dropped(found), "air-pressure", aliases=("barometer",))


def rehomed(found):
    return revised(found, "barometer", home="thunderstorms")


def revised(found, key, **fields):
    return replace(found, concepts=found.concepts | {key: replace(found.concepts[key], **fields)})


@pytest.mark.parametrize("change", [dropped, renamed, merged, rehomed])
def test_an_approved_check_keeps_its_place_whatever_becomes_of_its_concept(
    site, moodle, monkeypatch, change_parser, change
):
    guide, teacher = moodle.guide, moodle.launch(moodle.teacher)
    set_key(moodle, teacher, "barometer", "barometer", "front")
    rule(moodle, teacher, "approved", "barometer")
    edit = {"marking": "always", "definition": "Our own words."}
    teacher.post(f"teach/{guide.book_id}/concepts/barometer", data=edit)
    with site.session() as db, db.begin():
        needs = PrerequisiteChange(True, ("barometer", "atmosphere"), guide.book_id)
        edit = db.scalars(select(Edit).order_by(Edit.id.desc())).first()
        edit.changes = edit.changes + as_stored([needs])
    (link,) = moodle.pick("1.1", grading="checks")
    classmate = moodle.enrol("Classmate", LEARNER)
    early, late = (moodle.launch(person, link) for person in (moodle.student, classmate))
    answer(moodle, early, "barometer", "barometer")
    moodle.mark(late, "1.1")
    moodle.work()
    before = rows_of(site, (*PEOPLES_WORK, "activities"))
    assert [grade.sent_share for grade in before.pop("grades")] == [0.5, 0.5]
    analyze = analysis.pipeline.analyze

    def analyze_otherwise(book, **options):
        return with_concepts(change(analyze(book, **options)), [], {"atmosphere", "balloon"})

    monkeypatch.setattr(analysis.pipeline, "analyze", analyze_otherwise)
    change_parser(("You live at", "All of us live at"))

    upgrade(site, guide)
    moodle.work()

    assert rows_of(site, before) == before
    assert [grade.share for grade in rows_of(site)["grades"]] == [0.5, 0.5]
    found = guide_now(site, moodle.course_id).findings
    assert not found.concepts.keys() & {"balloon", "weather-glass"}
    assert ("barometer", "atmosphere") in {(e.concept, e.needs) for e in found.prerequisites}
    concept = found.concepts["barometer"]
    assert (concept.home, concept.definition) == ("air-pressure", "Our own words.")
    with site.session() as db:
        text = load_section(db, guide.edition_id, "air-pressure").text
    (use,) = (use for use in found.sections["air-pressure"].uses if use.concept == "barometer")
    assert text[use.start : use.end] == "barometer"
    assert check_question_id("barometer") in late.get(f"books/{guide.book_id}/air-pressure").text
    answer(moodle, late, "barometer", "barometer")
    assert "Your grade: 10 of 10" in late.text(page_of(link))


def test_a_failure_keeps_the_old_results_and_waits_for_the_next_upgrade(
    site, db, course, guide, monkeypatch, change_parser, tried
):
    stored = rows_of(site, ["sections", "search_indexes"])
    change_parser(("You live at", "All of us live at"))
    monkeypatch.setattr(analysis.pipeline, "analyze", fail_with(AnalysisError("No.")))
    outdate(site)

    jobs.sweep(site)
    jobs.sweep(site)

    assert tried == [guide.edition_id]
    assert guide_now(site, course.id).stamp == guide.stamp
    assert db.get_one(Edition, guide.edition_id).analysis is Analysis.DONE
    assert rows_of(site, stored) == stored
    monkeypatch.setattr(jobs, "analysis_version", lambda: "later")
    jobs.sweep(site)
    assert len(tried) == 2


def test_machines_on_two_releases_do_not_undo_each_others_renewals(site, guide, monkeypatch, tried):
    jobs.sweep(site)
    with monkeypatch.context() as later:
        for module in (jobs, renewal):
            later.setattr(module, "analysis_version", lambda: "later")
        jobs.sweep(site)
    assert tried == [guide.edition_id]

    jobs.sweep(site)

    assert tried == [guide.edition_id]


def test_a_file_that_the_new_parser_refuses_is_analysed_as_it_was_parsed(
    site, db, guide, monkeypatch
):
    monkeypatch.setattr(epub_tools.read, "read_book", fail_with(BookError("damaged", "No.")))
    upgrade(site, guide)
    made_with = db.get_one(EditionVersions, guide.edition_id)
    assert (made_with.parser, made_with.analysis) == ("earlier", versions.analysis_version())


def test_uploads_come_first_and_an_earlier_edition_waits_until_it_is_read(
    site, db, course, guide, instructor, sample_epub, tried
):
    def upload(replaces=None):
        file = read_upload("book.epub", BytesIO(sample_epub.read_bytes()))
        return store_edition(site, db, db.get_one(User, instructor.user_id), file, replaces)

    first = db.get_one(Edition, guide.edition_id)
    second = upload(first)
    second.analysis = Analysis.DONE
    add_to_course(db, course, second)
    newest = upload()
    db.commit()
    outdate(site)

    jobs.sweep(site)
    assert tried == [newest.id, second.id]

    db.get_one(CourseBook, (course.id, guide.book_id)).edition = first
    db.commit()
    jobs.sweep(site)
    assert tried[2:] == [first.id]
