"""A course beside its ledger, and the checks that the two agree."""

import os
import re
from copy import deepcopy
from datetime import timedelta
from random import Random

import pytest

from lti_app.course.books import load_findings
from lti_app.tables import now
from lti_app.tables.books import Edition
from tests.lti_app.assignments import grading, teaching
from tests.lti_app.assignments.ledger import DAY, SECTIONS, Decision, Ledger
from tests.platforms.base import LEARNER
from tests.platforms.visiting import page_of, words_in

OPTIONS = ("red", "green", "blue")
DROPPED = "1.2"  # by the second edition
STUDENTS = ("Student", "Classmate")
EVERYONE = (*STUDENTS, "Absentee")  # who never opens anything
SEED = os.environ.get("TERM_SEED", "")  # another gives other terms


def near(points):
    return pytest.approx(points, abs=0.0051)


def is_excused(ledger, name):
    return ledger.setting(("excused", name))


class Term:
    """A course with one activity, made two days ago, three of whose checks staff may approve."""

    def __init__(self, room, clock, first_rule):
        self.random = Random(f"{room.lms.product} {first_rule} {SEED}")
        self.room, self.clock, self.lms, self.trouble = room, clock, room.lms, None
        self.people = {"Student": room.student} | {n: room.enrol(n, LEARNER) for n in EVERYONE[1:]}
        (self.link,) = room.pick(*SECTIONS, grading=first_rule)
        self.start, self.minute = now().replace(second=0, microsecond=0) + timedelta(days=2), 0
        clock.move_to(self.start)
        self.teacher = room.launch(room.teacher, self.link)
        self.enrolled = {name: room.launch(self.people[name], self.link) for name in STUDENTS}
        room.work()
        options = self.teacher.page("accommodations").xpath("//option[@value != '']")
        self.ids = {option.text: option.get("value") for option in options}
        first, second = (teaching.checks_in(room, n) for n in ("1.1", DROPPED))
        self.checks = [*first[:2], second[0]]
        for check in self.checks:
            teaching.set_key(room, self.teacher, check, *OPTIONS)
        self.editions = [(SECTIONS, *self.findings())]
        self.ledger, self.on_second = (
            Ledger(*self.editions[0], first_rule, self.lms.product == "moodle", -2 * DAY),
            False,
        )
        self.drafts = []  # each note's author and section, and what was last saved of it
        self.shares_held = {person.id: set() for person in self.people.values()}
        self.uncompared = False

    @property
    def in_class(self):
        return [*self.enrolled, "Absentee"]

    def findings(self):
        with self.room.site.session() as db:
            found = load_findings(db.get_one(Edition, teaching.held_edition(self.room))).concepts
        numbers = {self.room.section(number): number for number in SECTIONS}
        homes = {check: numbers.get(found[check].home) for check in self.checks if check in found}
        return homes, grading.questions_in(self.room, *SECTIONS, checks=self.checks)

    def has_check(self, check):
        return check in (self.ledger.homes or ())

    def date(self, ahead):
        if ahead is None:
            return None, ""
        moment = self.start + timedelta(minutes=self.minute + ahead)
        return self.minute + ahead, moment.isoformat(timespec="minutes")

    def hold_shares(self):
        for name, person in self.people.items():
            self.shares_held[person.id].add(round(self.ledger.share(name), 3))

    def carry_out(self, response, after, agrees, **how):
        """Staff are asked exactly when the ledger has a grade fall. Whether the change was made."""
        before = self.ledger
        after.note_what_is_set(self.minute, **how)
        graded = [n for n in self.in_class if not any(is_excused(b, n) for b in (before, after))]
        changes = {name: before.share(name) - after.share(name) for name in graded}
        losses = {name: loss for name, loss in changes.items() if loss > 1e-9}
        zeros = sum(
            after.gets_zero(name, self.minute) and not before.gets_zero(name, self.minute)
            for name in self.in_class
            if name not in losses
        )
        if losses or zeros:
            assert response.status_code == teaching.ASKS_FIRST, words_in(response)
            words = words_in(response)
            assert f"would lower {len(losses) + zeros} grade" in words
            assert bool(zeros) == ("would get a zero" in words)
            if losses:
                told = r"(\d) students? would lose (?:\S+ to )?(\S+) of its (\S+) points"
                count, most, points = map(float, re.search(told, words).groups())
                assert (count, most) == (len(losses), near(max(losses.values()) * points))
            if not agrees:
                return False
            response = teaching.agree(self.teacher, response)
        assert response.status_code == 303, words_in(response)
        self.ledger = after
        self.hold_shares()
        return True

    def decide(self, subject, value, send, agrees):
        if value == self.ledger.setting(subject):
            return
        after = deepcopy(self.ledger)
        after.decisions.append(Decision(subject, value))
        if self.carry_out(send(), after, agrees):
            after.decisions[-1].edit_id = teaching.last_edit(self.room)

    def let_pass(self, minutes):
        self.minute += minutes
        self.clock.move_to(self.start + timedelta(minutes=self.minute))

    def all_agree(self):
        self.hold_shares()
        if self.trouble and self.minute >= self.trouble_ends:
            self.trouble = self.lms.outage = None
            self.let_pass(6)  # in which a roll that failed comes up again
        if self.uncompared and not self.trouble:
            self.room.compare()
            self.uncompared = False
        elif self.trouble != "no worker runs":
            self.room.work()
        if not self.trouble:
            self.ledger.take_roll(self.minute, self.in_class)
        for score in self.lms.scores:
            if "scoreGiven" in score:
                sent = round(score["scoreGiven"] / score["scoreMaximum"], 3)
                assert any(abs(sent - share) < 0.002 for share in self.shares_held[score["userId"]])
        table = self.teacher.page(page_of(self.link) + "/grades").xpath("//table/tbody/tr")
        rows = {row.findtext("th//bdi"): [cell.text_content() for cell in row] for row in table}
        assert rows.keys() == set(self.in_class)
        for name, (*_, grade, delivery) in rows.items():
            self.compare(name, grade, delivery.strip())
        # One student's page at a time is enough to catch it out, and half the work.
        name = self.random.choice(list(self.enrolled))
        told = "excused you" if is_excused(self.ledger, name) else f"Your grade: {rows[name][-2]} "
        assert told in self.enrolled[name].text(page_of(self.link))
        self.let_pass(2)

    def compare(self, name, grade, delivery):
        person, share = self.people[name], self.ledger.share(name)
        in_lms = self.link.grades.get(person.id)
        if is_excused(self.ledger, name):
            assert grade == "Excused"
            assert self.trouble or in_lms is None
            return
        shown, points = map(float, grade.split(" of "))
        assert shown == near(share * points)
        if self.trouble:
            return
        assert (in_lms or 0, points) == (near(share * points), self.link.maximum)
        assert (delivery == "Sent") == (in_lms is not None), delivery
        if self.ledger.gets_zero(name, self.minute):
            assert in_lms == 0
        elif self.shares_held[person.id] == {0}:  # they never had a grade that could fall to 0
            assert in_lms is None
