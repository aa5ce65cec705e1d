"""The staff's say over a book: badges, terms, definitions and prerequisites."""

from dataclasses import replace

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from analysis.findings import Concept, Label
from analysis.learning.plans.course_map import SURE_REQUIREMENT
from analysis.terms import READERSHIPS
from analysis.text.english.phrasing import why_hurdle
from lti_app.core.errors import Refusal
from lti_app.core.queue import enqueue
from lti_app.course.books import course_books, load_section
from lti_app.course.changes import (
    BadgeChange,
    Change,
    ConceptChange,
    DefinitionChange,
    NewConcept,
    PrerequisiteChange,
    ReadershipChange,
    RequirementChange,
    Standing,
    StandingChange,
    TermMarkChange,
)
from lti_app.course.guides import Guide
from lti_app.course.summaries import Wording
from lti_app.course.visibility import downloads_allowed
from lti_app.curation.strip import LABEL_WORDS, Chapter, lay_out_strip
from lti_app.library import jobs as library_jobs
from lti_app.library.readerships import readership_titles
from lti_app.study.aids import hard_passages
from lti_app.study.curriculum import is_doubtful
from lti_app.study.verdicts import Verdict, verdicts_on
from lti_app.tables import new_id
from lti_app.tables.courses import STAFF, Role
from lti_app.web.context import (
    CoursePages,
    chosen,
    current_db,
    current_launch,
    current_site,
    find_guide,
    find_held,
    find_section,
    save_and_go,
    save_edit,
    typed,
)
from lti_app.web.form_guard import changed_fields

pages = CoursePages("teaching", STAFF)

LABELLED = {
    Label.ENRICH: Wording.LABELLED_ENRICH,
    Label.EXAMINE: Wording.LABELLED_EXAMINE,
    Label.DONT: Wording.LABELLED_DONT,
}
STANDINGS = {
    "": (None, Wording.STILL_TO_READ),
    "covered": (Standing.COVERED, Wording.COVERED),
    "assumed": (Standing.ASSUMED, Wording.ASSUMED),
}
MARKING = {"": None, "always": True, "never": False}


def _verdicts(guide: Guide) -> dict[str, Verdict]:
    """A designer sees the labels that students get, but nothing of the class's work."""
    launch = current_launch()
    verdicts = verdicts_on(current_db(), launch.course, guide)
    if launch.role is Role.INSTRUCTOR:
        return verdicts
    return {key: replace(verdict, observed=None, score=None) for key, verdict in verdicts.items()}


def _strip(guide: Guide, verdicts: dict[str, Verdict]) -> list[Chapter]:
    labels = {key: verdict.label for key, verdict in verdicts.items()}
    observed = {key: each.observed.score for key, each in verdicts.items() if each.observed}
    return lay_out_strip(guide.book, guide.findings, labels, observed)


@pages.get("/teach/<book>/")
def book(book: str) -> str:
    guide = find_guide(book)
    launch, verdicts = current_launch(), _verdicts(guide)
    return render_template(
        "curation/book.html",
        guide=guide,
        edition=find_held(book).edition,
        downloads_on=downloads_allowed(current_db(), launch.course, book, launch.role),
        chapters=_strip(guide, verdicts),
        verdicts=verdicts,
        why_hurdle=why_hurdle,
        label_words=LABEL_WORDS,
        readerships=readership_titles(current_site().files),
    )


@pages.post("/teach/readership")
def set_readership() -> ResponseReturnValue:
    titles = readership_titles(current_site().files)
    name = chosen("readership", titles)
    if name not in READERSHIPS:  # fitted by the operator, perhaps since the last analysis
        for held in course_books(current_db(), current_launch().course):
            library_jobs.owe_analysis(held.edition)
    response = save_edit(Wording.READERSHIP_SET(title=titles[name]), ReadershipChange(name))
    enqueue(current_site(), library_jobs.sweep)
    return response


@pages.post("/teach/<book>/standings")
def set_standings(book: str) -> ResponseReturnValue:
    guide = find_guide(book)
    standing, wording = STANDINGS[chosen("standing", STANDINGS)]
    parts = [find_section(guide, key) for key in request.form.getlist("section")]
    if not parts:
        raise Refusal("No chapter or section was ticked. Go back and tick those to mark.")
    keys = dict.fromkeys(section.id for part in parts for section in guide.subtree(part.id))
    first = Wording.SECTION(title=guide.title(parts[0].id))
    summary = wording(sections=first if len(parts) == 1 else Wording.SECTIONS(count=len(keys)))
    changes = (StandingChange(standing, key, book) for key in keys)
    return save_edit(summary, *changes, anchor="chapters")


@pages.get("/teach/<book>/sections/<section>")
def section(book: str, section: str) -> str:
    guide = find_guide(book)
    taught = [concept for concept in guide.findings.concepts.values() if concept.home == section]
    whole = load_section(current_db(), guide.edition_id, find_section(guide, section).id)
    verdicts = _verdicts(guide)
    return render_template(
        "curation/section.html",
        guide=guide,
        section=whole,
        verdict=verdicts[section],
        hard_passages=hard_passages(guide, whole),
        labels=LABEL_WORDS,
        sure=SURE_REQUIREMENT,
        taught=[concept for concept in taught if not is_doubtful(concept)],
        doubtful=[concept for concept in taught if is_doubtful(concept)],
        bars={bar.section.id: bar for chapter in _strip(guide, verdicts) for bar in chapter.bars},
    )


@pages.post("/teach/<book>/sections/<section>/badge")
def set_badge(book: str, section: str) -> ResponseReturnValue:
    guide = find_guide(book)
    title = guide.title(find_section(guide, section).id)
    label = Label(chosen("label", LABEL_WORDS))
    return save_edit(LABELLED[label](title=title), BadgeChange(label, section, book))


@pages.post("/teach/<book>/sections/<section>/requirements")
def set_requirement(book: str, section: str) -> ResponseReturnValue:
    guide, holds = find_guide(book), "add" in request.form
    later = find_section(guide, section)
    earlier = guide.sections[chosen("prerequisite", guide.sections.keys() - {section})]
    wording = Wording.REQUIREMENT_ADDED if holds else Wording.REQUIREMENT_REMOVED
    return save_edit(
        wording(later=guide.title(later.id), earlier=guide.title(earlier.id)),
        RequirementChange(holds, (later.id, earlier.id), book),
        anchor="builds-on",
    )


@pages.get("/teach/<book>/concepts/")
def concepts(book: str) -> str:
    guide, wanted = find_guide(book), request.args.get("name", "").strip()
    found = [c for c in guide.findings.concepts.values() if wanted.casefold() in c.name.casefold()]
    return render_template("curation/concepts.html", guide=guide, concepts=found, wanted=wanted)


def _named(guide: Guide, name: str) -> Concept | None:
    wanted = name.casefold()
    concepts = guide.findings.concepts.values()
    return next((c for c in concepts if wanted in map(str.casefold, (c.name, *c.aliases))), None)


@pages.post("/teach/<book>/sections/<section>/concepts")
def add_concept(book: str, section: str) -> ResponseReturnValue:
    guide, name = find_guide(book), " ".join(typed("term", most=80).split())
    home = find_section(guide, section)
    if known := _named(guide, name):
        there = url_for(".concept", book=book, concept=known.id)
        return save_and_go(f"The book has “{known.name}” already. Change it here.", to=there)
    key = f"added-{new_id()}"
    return save_edit(
        Wording.TERM_ADDED(name=name, section=guide.title(home.id)),
        ConceptChange(NewConcept(name, home.id), key, book),
        DefinitionChange(typed("definition", most=1000), key, book),
        TermMarkChange(True, key, book),
        anchor="teaches",
    )


def _find_concept(guide: Guide, key: str) -> Concept:
    if concept := guide.findings.concepts.get(key):
        return concept
    raise Refusal("This book has no such term; it may have been removed.", status=404)


@pages.get("/teach/<book>/concepts/<concept>")
def concept(book: str, concept: str) -> str:
    guide = find_guide(book)
    found = _find_concept(guide, concept)
    fields = _concept_fields(guide, found)
    return render_template("curation/concept.html", guide=guide, concept=found, fields=fields)


def _concept_fields(guide: Guide, concept: Concept) -> dict[str, str]:
    marked = guide.marked_terms.get(concept.id)
    marking = next(name for name, value in MARKING.items() if value is marked)
    return {"marking": marking, "definition": concept.definition}


@pages.post("/teach/<book>/concepts/<concept>")
def change_concept(book: str, concept: str) -> ResponseReturnValue:
    guide = find_guide(book)
    found = _find_concept(guide, concept)
    if "remove" in request.form:
        home = url_for(".section", book=book, section=found.home)
        dropped = ConceptChange("removed", concept, book)
        return save_edit(Wording.TERM_REMOVED(name=found.name), dropped, to=home, anchor="teaches")
    marking, definition = chosen("marking", MARKING), typed("definition", most=2000, needed=False)
    by_field: dict[str, Change] = {
        "marking": TermMarkChange(MARKING[marking], concept, book),
        "definition": DefinitionChange(definition, concept, book),
    }
    changed = changed_fields(_concept_fields(guide, found))
    if not changed:
        return save_and_go("Nothing had changed.")
    changes = (change for field, change in by_field.items() if field in changed)
    return save_edit(Wording.TERM_CHANGED(name=found.name), *changes)


@pages.post("/teach/<book>/concepts/<concept>/prerequisites")
def set_prerequisite(book: str, concept: str) -> ResponseReturnValue:
    guide, holds = find_guide(book), "add" in request.form
    later = _find_concept(guide, concept)
    earlier = _named(guide, typed("term")) if holds else _find_concept(guide, typed("term"))
    if earlier is None or earlier is later:
        raise Refusal(
            "That is not another of this book's terms. Pick one from the list, or first add it "
            "on the page of the section that teaches it."
        )
    wording = Wording.PREREQUISITE_ADDED if holds else Wording.PREREQUISITE_REMOVED
    return save_edit(
        wording(later=later.name, earlier=earlier.name),
        PrerequisiteChange(holds, (later.id, earlier.id), book),
        anchor="needs",
    )
