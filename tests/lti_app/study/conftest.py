from dataclasses import replace

import msgspec
import pytest
from sqlalchemy import select

from analysis.course.reminders import chosen_passage
from analysis.findings import Label, Passage, Requirement, Why
from epub_tools.book import BlockKind
from lti_app.course.books import load_book, load_findings
from lti_app.course.edits import record_edit
from lti_app.course.guides import course_guides
from lti_app.course.summaries import Wording
from lti_app.study.curriculum import syllabus_of
from lti_app.tables import new_id
from lti_app.tables.books import Edition
from lti_app.tables.courses import Launch

# What each section of the sample needs from others, and for which concepts.
# A need with no concepts is too doubtful for a whole section, and gets only a passage.
REQUIRES = {
    "1.2": {"1.1": ["air-pressure"]},
    "1.3": {"1.2": ["buoyancy", "air-parcel"]},
    "2.2": {"2.1": ["evaporation", "condensation"], "1.3": ["radiation"]},
    "2.3": {"2.2": ["dew-point", "saturation"], "1.2": ["air-parcel"]},
    "3.1": {"1.1": ["air-pressure"], "2.1": []},
    "2.4": {"2.3": ["lapse-rate"], "1.2": ["air-parcel", "buoyancy"]},
}
DENSE = "2.4"


def reminder(findings, section, earlier, concept):
    """The paragraph that explains a concept, or with none, the first of the earlier section."""
    first, *_ = (block for block in earlier.blocks if block.kind is BlockKind.PROSE)
    place = findings.concepts[concept].passage if concept else first
    found = chosen_passage(earlier, place.start, place.start + 1)
    if concept is None:
        return replace(found, weight=0.6, why=Why.WORDING, words=("moist air",))
    name = findings.concepts[concept].name
    start = section.text.find(name)
    leaning = Passage(section.id, start, section.text.index(".", start) + 1) if start > 0 else None
    return replace(found, weight=0.95, why=Why.TERMS, concepts=(concept,), leaning=leaning)


@pytest.fixture(autouse=True)
def fixed_findings(site):
    """The analysis finds the concepts, but a refitted model must not move these tests' paths."""
    with site.session() as db, db.begin():
        edition = db.scalars(select(Edition)).one()
        findings = load_findings(edition)
        whole = {section.id: section for section in load_book(db, edition.id).sections}
        ids = {section.number: section.id for section in whole.values()}
        sections = {
            key: replace(section, requires=(), reminders=())
            for key, section in findings.sections.items()
        }
        for number, needs in REQUIRES.items():
            requires = (
                Requirement(ids[other], 0.95 if concepts else 0.3, tuple(concepts))
                for other, concepts in needs.items()
            )
            reminders = (
                reminder(findings, whole[ids[number]], whole[ids[other]], concept)
                for other, concepts in needs.items()
                for concept in concepts[:1] or [None]
            )
            sections[ids[number]] = replace(
                sections[ids[number]], requires=tuple(requires), reminders=tuple(reminders)
            )
        for key, section in sections.items():
            if section.hardness:
                dense = key == ids[DENSE]
                score, label = (75, Label.ENRICH) if dense else (40, Label.DONT)
                hardness = replace(section.hardness, score=score, label=label)
                sections[key] = replace(section, hardness=hardness)
        edition.findings = msgspec.json.encode(replace(findings, sections=sections))
        edition.revision = new_id()


@pytest.fixture
def at(guide):
    """`at("2.3")`: the path of the sample's section with that number."""
    ids = {section.number: section.id for section in guide.book.sections}
    return lambda number: f"books/{guide.book_id}/{ids[number]}"


@pytest.fixture
def key(guide):
    """`key("2.3")`: that section's key in the syllabus."""
    ids = {section.number: section.id for section in guide.book.sections}
    return lambda number: f"{guide.book_id}:{ids[number]}"


@pytest.fixture
def syllabus(db, course):
    return syllabus_of(db, course, course_guides(db, course))


@pytest.fixture
def edit(db, instructor, guide):
    def edit(kind, target, value):
        launch = db.get(Launch, instructor.launch_id)
        record_edit(
            db, launch, Wording.SENTENCE(sentence="An edit."), [kind(value, target, guide.book_id)]
        )
        db.commit()

    return edit
