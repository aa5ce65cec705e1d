import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from typing import get_args
from zipfile import ZipFile

from sqlalchemy import select

from analysis.findings import Label
from analysis.order.syllabus import Reading, Syllabus
from lti_app.core.settings import Settings
from lti_app.core.site import open_site
from lti_app.course import changes as kinds
from lti_app.course.edits import changes_of, summary_of
from lti_app.course.summaries import Wording
from lti_app.tables.activities import Grading
from lti_app.tables.edits import Edit
from tests.needs import ROOT

DATE = datetime(2040, 1, 2, 3, 4, tzinfo=UTC)
DRAFT = {"readings": [{"key": "b/s", "whole": True, "week": 2, "pinned": False}]}
SAVED = kinds.SavedSyllabus(Syllabus((Reading("b/s", week=2),)), editions={})
RULING = {"stem": "Which?", "answer": "fog", "wrong": ["dew"], "status": "approved"}
NOTE = {"section": "s", "kind": "note", "title": "Tip", "text": "Slowly"}
# Each kind, value and target that 0.1.0 stored, then the class, value and target that they become.
FIRST_RELEASE = [
    ("readership", "school", "", kinds.ReadershipChange, "school", ""),
    ("no-downloads", True, "", kinds.DownloadBanChange, True, ""),
    ("syllabus", {"draft": DRAFT, "lines": [[["b", "s"]]]}, "", kinds.SyllabusChange, SAVED, ""),
    ("syllabus", None, "", kinds.SyllabusChange, None, ""),
    ("version", DRAFT, "Plan B", kinds.VersionChange, SAVED, "Plan B"),
    ("badge", "dont", "s", kinds.BadgeChange, Label.DONT, "s"),
    ("standing", "covered", "s", kinds.StandingChange, kinds.Standing.COVERED, "s"),
    ("requirement", False, "s t", kinds.RequirementChange, False, ("s", "t")),
    ("requirement-across-books", True, "b/s c/t", kinds.CrossBookChange, True, ("b/s", "c/t")),
    ("suggestion", True, "b/s b/t", kinds.SuggestionChange, True, ("b/s", "b/t")),
    ("concept", False, "fog", kinds.ConceptChange, "removed", "fog"),
    (
        "concept",
        {"name": "N", "home": "s"},
        "n",
        kinds.ConceptChange,
        kinds.NewConcept("N", "s"),
        "n",
    ),
    ("definition", "", "fog", kinds.DefinitionChange, "", "fog"),
    ("term", False, "fog", kinds.TermMarkChange, False, "fog"),
    ("prerequisite", True, "fog dew", kinds.PrerequisiteChange, True, ("fog", "dew")),
    (
        "check",
        RULING,
        "fog",
        kinds.CheckChange,
        kinds.CheckRuling("Which?", "fog", ("dew",), "approved"),
        "fog",
    ),
    ("aid", NOTE, "a", kinds.AidChange, kinds.Aid("a", **NOTE), "a"),
    ("aid", None, "a", kinds.AidChange, None, "a"),
    ("rejected", True, "a", kinds.RejectionChange, True, "a"),
    ("grading", "all", "k", kinds.GradingChange, Grading.ALL, "k"),
    ("withdrawn", True, "k", kinds.WithdrawalChange, True, "k"),
    ("due", DATE.isoformat(), "k", kinds.DueDateChange, DATE, "k"),
    ("extension k", DATE.isoformat(), "7", kinds.ExtensionChange, DATE, ("k", 7)),
    ("group", "Team A", "7", kinds.GroupChange, "Team A", 7),
    ("hidden-note", True, "n", kinds.NoteHidingChange, True, "n"),
]


def test_every_edit_of_the_first_release_keeps_its_meaning_and_its_sentence(tmp_path):
    stored = [
        {"kind": kind, "value": value, "target": target, "book": "b"}
        for kind, value, target, *_ in [*FIRST_RELEASE, ("order", [["b", "s"]], "")]
    ]
    ZipFile(ROOT / "tests/releases/0.1.0.zip").extractall(tmp_path)
    with closing(sqlite3.connect(tmp_path / "foreread.db")) as old, old:
        old.execute(
            "INSERT INTO edits (id, course_id, summary, changes, lasting, undone, created_at) "
            "SELECT 1000, course_id, 'Did {all} this', ?, 1, 1, created_at FROM edits LIMIT 1",
            [json.dumps(stored)],
        )
        sentences = dict(old.execute("SELECT id, summary FROM edits"))

    with open_site(Settings(home=tmp_path)).session() as db:
        edits = {edit.id: edit for edit in db.scalars(select(Edit))}
    assert {key: str(summary_of(edits[key])) for key in sentences} == sentences
    assert all(map(changes_of, edits.values()))
    assert changes_of(edits[1000]) == [
        kind(value, target, "b") for *_, kind, value, target in FIRST_RELEASE
    ]


def test_every_kind_of_change_is_in_the_union():
    defined = {*kinds.BaseChange.__subclasses__(), *kinds.SettingChange.__subclasses__()}
    assert set(get_args(kinds.Change)) == defined - {kinds.SettingChange}


def test_a_summary_counts_in_english_and_leaves_what_was_typed_alone():
    assert str(Wording.DUE_DATES_SET(count=1)) == "Set the due date of 1 new activity"
    assert str(Wording.DUE_DATES_SET(count=2)) == "Set the due date of 2 new activities"
    check = Wording.CHECK(answer="{x | x > 0}")
    assert str(Wording.CHECKS_HIDDEN(checks=check)) == "Hid the check on “{x | x > 0}”."
