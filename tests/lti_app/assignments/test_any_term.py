"""Whatever happens in a term, the gradebook and our pages say what the ledger says."""

import re
from copy import deepcopy
from datetime import timedelta
from itertools import combinations, product
from random import Random

import pytest
from hypothesis import HealthCheck, Phase, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from lti_app.course.books import load_findings
from lti_app.tables import now
from lti_app.tables.books import Edition
from tests.lti_app.assignments import teaching
from tests.lti_app.assignments.ledger import SECTIONS, Decision, Ledger
from tests.platforms.base import LEARNER
from tests.platforms.visiting import Classroom, page_of, words_in

OPTIONS = ("red", "green", "blue")
DROPPED = "1.2"  # by the second edition
STUDENTS = ("Student", "Classmate")
CHECKS = range(3)
# Steps fall on even minutes and dates on odd ones, so the time that a step takes cannot matter.
MINUTES_AHEAD = (3, -3, 9, -15, 41, None)
AGREES = (True, True, True, False)
TERMS = settings(
    max_examples=2,
    stateful_step_count=45,
    phases=[Phase.generate],  # shrinking would take hours
    suppress_health_check=list(HealthCheck),
)
EVENTS = []


def event(times=1, **choices):
    """Put a method in the deck from which a term's steps are dealt.

    As rules of their own, most would never run: Hypothesis begins with its dullest examples.
    """

    def add(method):
        EVENTS.extend([(method, choices)] * times)
        return method

    return add


def near(points):
    return pytest.approx(points, abs=0.0051)


class Term(RuleBasedStateMachine):
    """A new course with one activity, three of whose checks staff may approve."""

    def __init__(self, platform, clock):
        super().__init__()
        self.clock, self.lms = clock, platform.lms
        self.start, self.minute = now().replace(second=0, microsecond=0) + timedelta(minutes=1), 0
        clock.move_to(self.start)
        self.lms.outage, self.trouble = None, None
        self.lms.scores.clear()
        room = self.room = Classroom(platform.app, self.lms, platform.guide)
        (self.link,) = room.pick(*SECTIONS, grading="checks")
        self.teacher = room.launch(room.teacher, self.link)
        self.people = {"Student": room.student, "Classmate": room.enrol("Classmate", LEARNER)}
        self.enrolled = {name: room.launch(who, self.link) for name, who in self.people.items()}
        first, second = (teaching.checks_in(room, self.teacher, n) for n in ("1.1", DROPPED))
        self.checks = [*first[:2], second[0]]
        for check in self.checks:
            teaching.set_key(room, self.teacher, check, *OPTIONS)
        self.editions = [(SECTIONS, self.homes_found())]
        self.ledger, self.on_second = Ledger(*self.editions[0]), False
        self.shares_held = {person.id: set() for person in self.people.values()}
        self.uncompared = False

    def homes_found(self):
        with self.room.site.session() as db:
            found = load_findings(db.get_one(Edition, teaching.held_edition(self.room))).concepts
        numbers = {self.room.section(number): number for number in SECTIONS}
        return {check: numbers.get(found[check].home) for check in self.checks if check in found}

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

    def carry_out(self, response, after, agrees):
        """Staff are asked exactly when the ledger has a grade fall. Whether the change was made."""
        after.note_what_is_set(self.minute)
        changes = (self.ledger.share(name) - after.share(name) for name in self.enrolled)
        if losses := [loss for loss in changes if loss > 1e-9]:
            assert response.status_code == teaching.ASKS_FIRST, words_in(response)
            told = r"(\d) students? would lose (?:\S+ to )?(\S+) of its (\S+) points"
            count, most, points = map(float, re.search(told, words_in(response)).groups())
            assert (count, most) == (len(losses), near(max(losses) * points))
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

    @initialize(seed=st.integers())
    def begin(self, seed):
        """With grades in the gradebook, so that every later step has something to spoil."""
        self.random, self.deck = Random(f"{self.lms.product} {seed}"), []
        self.move_the_due_date(15, agrees=True)
        for number in (0, 2):
            self.rule_on_a_check(number, "approved", agrees=True)
        self.read("Student", ["1.1", "1.3"])
        self.read("Classmate", [DROPPED])
        self.answer_checks("Student", ("red", "red", "green"))

    @rule()
    def something_happens(self):
        self.deck = self.deck or self.random.sample(EVENTS, len(EVENTS))
        method, choices = self.deck.pop()
        chosen = {name: self.random.choice(options) for name, options in choices.items()}
        note(f"Minute {self.minute}: {method.__name__} {chosen}")
        method(self, **chosen)

    @event(3, name=STUDENTS, numbers=list(combinations(SECTIONS, 2)))
    def read(self, name, numbers):
        for number in numbers:
            if name in self.enrolled and number in self.ledger.sections:
                assert self.room.mark(self.enrolled[name], number).status_code == 303
                self.ledger.marks.setdefault((name, number), self.minute)
                self.hold_shares()

    @event(name=STUDENTS, number=SECTIONS)
    def take_a_mark_back(self, name, number):
        if name in self.enrolled and number in self.ledger.sections:
            final = self.ledger.credit(name, number) and self.minute > self.ledger.deadline(name)
            response = self.room.mark(self.enrolled[name], number, done="no")
            assert response.status_code == (409 if final else 303)
            if not final:
                self.ledger.marks.pop((name, number), None)

    @event(3, name=STUDENTS, options=list(product(OPTIONS[:2], repeat=3)))
    def answer_checks(self, name, options):
        for check, option in zip(self.checks, options, strict=True):
            tries = self.ledger.tries(name, check)
            asked = self.has_check(check) and self.ledger.ruling(check)[0] == "approved"
            if name in self.enrolled and asked and len(tries) < 2 and not any(r for _, r in tries):
                teaching.answer(self.room, self.enrolled[name], check, option, len(tries) + 1)
                self.ledger.answers.setdefault((name, check), []).append((self.minute, option))
                self.hold_shares()

    @event(2, number=CHECKS, status=["approved", "approved", "hidden", "practice"], agrees=AGREES)
    def rule_on_a_check(self, number, status, agrees):
        if self.has_check(check := self.checks[number]):
            ruling = (status, self.ledger.ruling(check)[1])
            self.decide(
                check, ruling, lambda: teaching.rule(self.room, self.teacher, status, check), agrees
            )

    @event(number=CHECKS, agrees=AGREES)
    def correct_a_key(self, number, agrees):
        if self.has_check(check := self.checks[number]):
            status, old = self.ledger.ruling(check)
            new = "green" if old == "red" else "red"
            words = (self.room, self.teacher, check, new, old, "blue")
            self.decide(check, (status, new), lambda: teaching.set_key(*words), agrees)

    @event(grading=["checks", "checks", "sections", "all"], agrees=AGREES)
    def change_the_rule(self, grading, agrees):
        self.decide(
            "rule",
            grading,
            lambda: teaching.schedule(self.teacher, self.link, grading=grading),
            agrees,
        )

    @event(ahead=MINUTES_AHEAD, agrees=AGREES)
    def move_the_due_date(self, ahead, agrees):
        minute, due = self.date(ahead)
        self.decide(
            "due", minute, lambda: teaching.schedule(self.teacher, self.link, due=due), agrees
        )

    @event(name=STUDENTS, ahead=MINUTES_AHEAD, agrees=AGREES)
    def extend(self, name, ahead, agrees):
        (minute, until), due = self.date(ahead), self.ledger.setting("due")
        if name in self.enrolled and due is not None and (minute is None or minute > due):
            path = page_of(self.link) + "/extensions"
            form = {"student": self.enrolled[name].user_id, "until": until}
            self.decide(name, minute, lambda: self.teacher.post(path, data=form), agrees)

    @event(2, back=range(1, 5), agrees=AGREES)
    def undo_or_redo(self, back, agrees):
        after = deepcopy(self.ledger)
        decision = after.decisions[-back:][0]
        form = {"redo": ""} if decision.undone else {}
        decision.undone = not decision.undone
        self.carry_out(self.teacher.post(f"changes/{decision.edit_id}", data=form), after, agrees)

    @event(2, agrees=AGREES)
    def change_edition(self, agrees):
        if len(self.editions) == 1:
            self.editions.append((tuple(n for n in SECTIONS if n != DROPPED), None))
            second = teaching.edition_without(DROPPED)
            response = teaching.upload_edition(self.room, self.teacher, second)
        else:
            which = "earlier" if self.on_second else "later"
            response = self.teacher.post(f"teach/{self.room.guide.book_id}/{which}-edition")
        after = deepcopy(self.ledger)
        after.sections, after.homes = self.editions[not self.on_second]
        self.on_second ^= self.carry_out(response, after, agrees)

    @event()
    def finish_the_analysis(self):
        if self.ledger.homes is not None:
            return
        teaching.finish_analysis(self.room)
        before = {name: self.ledger.share(name) for name in self.people}
        self.ledger.homes = self.homes_found()
        self.editions[1] = (self.ledger.sections, self.ledger.homes)
        self.ledger.note_what_is_set(self.minute, by_staff=False)
        assert all(self.ledger.share(name) >= share for name, share in before.items())

    @event(points=[20, 5, 10])
    def change_points_in_the_lms(self, points):
        self.lms.change_points(self.link, points)
        self.uncompared = True

    @event()
    def leave_or_come_back(self):
        if self.trouble:  # the roster could not be read
            return
        classmate, left = self.people["Classmate"], self.enrolled.pop("Classmate", None)
        (self.lms.unenrol if left else self.lms.enrol_again)(self.room.course, classmate)
        self.teacher.post("roster")
        self.room.work()
        if not left:
            self.enrolled["Classmate"] = self.room.launch(classmate)
        self.uncompared = True

    @event(trouble=["the LMS is down", "no worker runs"])
    def begin_trouble(self, trouble):
        self.trouble, self.trouble_ends = trouble, self.minute + 8
        self.lms.outage = ("Maintenance", 503) if trouble == "the LMS is down" else None
        self.uncompared = True

    @invariant()
    def all_agree(self):
        self.hold_shares()
        if self.trouble and self.minute >= self.trouble_ends:
            self.trouble = self.lms.outage = None
        if self.uncompared and not self.trouble:
            self.room.compare()
            self.uncompared = False
        elif self.trouble != "no worker runs":
            self.room.work()
        for score in self.lms.scores:
            sent = round(score["scoreGiven"] / score["scoreMaximum"], 3)
            held = self.shares_held.get(score["userId"])  # None for an earlier term's student
            assert held is None or any(abs(sent - share) < 0.002 for share in held)
        table = self.teacher.page(page_of(self.link) + "/grades").xpath("//table/tbody/tr")
        rows = {row.findtext("th/bdi"): [cell.text_content() for cell in row] for row in table}
        assert rows.keys() == self.enrolled.keys()
        for name, student in self.enrolled.items():
            share, (*_, grade, delivery) = self.ledger.share(name), rows[name]
            assert f"Your grade: {grade} " in student.text(page_of(self.link))
            shown, points = map(float, grade.split(" of "))
            assert shown == near(share * points)
            if not self.trouble:
                in_lms = self.link.grades.get(self.people[name].id)
                assert (in_lms or 0, points) == (near(share * points), self.link.maximum)
                assert (delivery.strip() == "Sent") == (in_lms is not None), delivery
        self.minute += 2
        self.clock.move_to(self.start + timedelta(minutes=self.minute))

    def teardown(self):
        self.lms.outage = None


def test_the_gradebook_and_our_pages_follow_the_ledger_through_any_term(clock, room):
    run_state_machine_as_test(lambda: Term(room, clock), settings=TERMS)
