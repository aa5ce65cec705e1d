"""Whatever happens in a term, the gradebook and our pages say what the ledger says."""

from copy import deepcopy
from functools import partial
from itertools import combinations, product
from math import inf

import pytest

from tests.lti_app.assignments import grading, teaching
from tests.lti_app.assignments.ledger import DAY, SECTIONS, Scheme, Sharing
from tests.lti_app.assignments.term import DROPPED, EVERYONE, OPTIONS, STUDENTS, Term, is_excused
from tests.lti_app.notes import noting
from tests.platforms.visiting import page_of

CHECKS = range(3)
# Steps fall on even minutes and dates on odd ones, so the time that a step takes cannot matter.
# A day ago is where an extra day, or a day of late credit, is about to run out.
MINUTES_AHEAD = (3, -3, 9, -15, 41, 7 - DAY, None)
SCHEMES = (
    Scheme(30, 40, 30, notes=2, late=50, late_days=1),
    Scheme(20, 30, 50, notes=1),
    Scheme(0, 100, 0, late=25, late_days=1, zeros=False),
    Scheme(60, 0, 40, notes=3, late=80),
)
REST = 10  # minutes, which outlast the wait after a wrong answer
AGREES = (True, True, True, False)
EVENTS = []


def event(times=1, **choices):
    """Put a method in the deck. A term is the whole deck, shuffled, so each event happens."""

    def add(method):
        EVENTS.extend([(method, choices)] * times)
        return method

    return add


class EventfulTerm(Term):
    """What students, staff and the LMS do, each in the app and in the ledger."""

    def run(self):
        self.begin()
        self.all_agree()
        for method, choices in self.random.sample(EVENTS, len(EVENTS)):
            chosen = {name: self.random.choice(options) for name, options in choices.items()}
            print(f"Minute {self.minute}: {method.__name__} {chosen}")  # shown on a failure
            method(self, **chosen)
            self.all_agree()

    def begin(self):
        """With grades in the gradebook, so that every later step has something to spoil."""
        self.move_the_due_date(15, agrees=True)
        self.grade_the_course(SCHEMES[0], past=False, agrees=True)
        for number in (0, 2):
            self.rule_on_a_check(number, "approved", agrees=True)
        self.read("Student", ["1.1", "1.3"])
        self.read("Classmate", [DROPPED])
        self.answer_checks("Student", ("red", "red", "green"))
        self.practise("Student", right=(True, False, True))
        self.write_a_note("Classmate", "1.1", grading.THOUGHTS[0], "class")

    @event(2, name=STUDENTS, numbers=list(combinations(SECTIONS, 2)))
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

    @event(2, name=STUDENTS, options=list(product(OPTIONS[:2], repeat=3)))
    def answer_checks(self, name, options):
        for check, option in zip(self.checks, options, strict=True):
            tries = self.ledger.tries(name, check)
            asked = self.has_check(check) and self.ledger.ruling(check)[0] == "approved"
            is_open = len(tries) < 2 and not any(right for _, right in tries)
            if name in self.enrolled and asked and is_open and self.has_rested(tries):
                teaching.answer(self.room, self.enrolled[name], check, option, len(tries) + 1)
                self.ledger.answers.setdefault((name, check), []).append((self.minute, option))
                self.hold_shares()

    @event(3, name=STUDENTS, right=list(product((True, True, False), repeat=3)))
    def practise(self, name, right):
        ledger = self.ledger
        for key, is_right in zip(self.some_questions(), right, strict=False):
            tries = ledger.practice.setdefault((name, key), [])
            ready = self.has_rested(tries) and not any(was_right for _, was_right in tries)
            if name in self.enrolled and ready and not ledger.setting(("hidden", key)):
                how = {"right": is_right, "attempt": len(tries) + 1}
                assert (
                    grading.practise(self.room, self.enrolled[name], key, **how).status_code == 303
                )
                tries.append((self.minute, is_right))
                self.hold_shares()

    def has_rested(self, tries):
        return all(at + REST < self.minute for at, _ in tries)

    def some_questions(self):
        questions = [key for key in self.ledger.questions or () if key not in self.checks]
        return self.random.sample(questions, min(3, len(questions)))

    @event(2, agrees=AGREES)
    def hide_or_show_a_question(self, agrees):
        hidden = [
            key for key in self.ledger.questions or () if self.ledger.setting(("hidden", key))
        ]
        for key in (hidden or self.some_questions())[:1]:
            before = {name: self.ledger.share(name) for name in STUDENTS}
            send = partial(grading.hide_question, self.room, self.teacher, key, not hidden)
            self.decide(("hidden", key), not hidden, send, agrees)
            assert hidden or all(self.ledger.share(name) >= before[name] - 1e-9 for name in before)

    @event(2, outcome=["swapped", "swapped", "dropped", "joined by another"])
    def renew_the_analysis(self, outcome):
        for key in self.some_questions()[:1]:
            keep, add = outcome == "joined by another", outcome != "dropped"
            grading.renew_question(self.room, key, keep=keep, add=add)
            self.take_findings()

    @event(
        3,
        name=STUDENTS,
        number=["1.1", "1.1", "1.3", "2.1"],
        text=[*grading.THOUGHTS, "Agreed."],
        audience=["class", "class", "class", "private"],
    )
    def write_a_note(self, name, number, text, audience):
        if name in self.enrolled:
            self.drafts.append((name, number, grading.note_on(self.room, number, text, audience)))
            self.save_note(*self.drafts[-1])

    @event(
        2,
        change=[
            {"audience": "private"},
            {"audience": "class"},
            {"text": "Hm."},
            {"text": grading.THOUGHTS[2]},
            {"intent": "delete"},
        ],
    )
    def change_a_note(self, change):
        name, number, draft = self.random.choice(self.drafts)
        if name in self.enrolled and "intent" not in draft:
            draft |= change
            self.save_note(name, number, draft)

    def save_note(self, name, number, draft):
        assert noting.send(self.enrolled[name], self.room.guide, draft).status_code == 200
        standing = [sharing for sharing in self.ledger.sharings if sharing.until == inf]
        own = next((sharing for sharing in standing if sharing.note == draft["id"]), None)
        texts = {other["id"]: other["text"] for *_, other in self.drafts}
        copied = any(
            texts[earlier.note] == draft["text"]
            and (earlier.student == name or earlier.section == number)
            for earlier in (standing[: standing.index(own)] if own else standing)
        )
        shared = draft["audience"] == "class" and "intent" not in draft
        counts = shared and draft["text"] in grading.THOUGHTS and not copied
        if own and not counts:
            own.until = self.minute
        elif counts and not own:
            self.ledger.sharings.append(
                Sharing(draft["id"], name, number, draft["text"], self.minute)
            )

    @event(ruling=["hidden", "disallowed"], agrees=AGREES)
    def rule_on_a_note(self, ruling, agrees):
        standing = [
            s for s in self.ledger.sharings if s.until == inf and s.student in self.enrolled
        ]
        for sharing in standing[-1:]:
            refused = not self.ledger.setting((ruling, sharing.note))
            form = {"on": "yes" if refused else "no"}
            send = partial(self.teacher.post, f"note/{sharing.note}/hide", data=form)
            if ruling == "disallowed":
                author = self.ids[sharing.student]
                send = partial(grading.disallow, self.teacher, author, sharing.note, refused)
            self.decide((ruling, sharing.note), refused, send, agrees)

    @event(scheme=SCHEMES, past=[True, False], agrees=AGREES)
    def grade_the_course(self, scheme, past, agrees):
        schemes = (
            [(-inf, scheme)] if past else [*self.ledger.setting("schemes"), (self.minute, scheme)]
        )
        form = grading.scheme_form(scheme) | ({"past": "on"} if past else {})
        self.decide("schemes", schemes, partial(self.teacher.post, "grading", data=form), agrees)

    @event(scheme=[*SCHEMES, None], agrees=AGREES)
    def grade_the_activity(self, scheme, agrees):
        form = grading.scheme_form(scheme) if scheme else {"course": ""}
        send = partial(self.teacher.post, page_of(self.link) + "/scheme", data=form)
        self.decide("own scheme", scheme, send, agrees)

    @event(2, name=EVERYONE, agrees=AGREES)
    def excuse_or_not(self, name, agrees):
        name = next((other for other in EVERYONE if is_excused(self.ledger, other)), name)
        if name in self.in_class:
            excused = not is_excused(self.ledger, name)
            send = partial(grading.excuse, self.teacher, self.link, self.ids[name], excused)
            self.decide(("excused", name), excused, send, agrees)

    @event(name=EVERYONE, days=[1, 1, 0], agrees=AGREES)
    def accommodate(self, name, days, agrees):
        if name in self.in_class:
            send = partial(grading.accommodate, self.teacher, self.ids[name], days)
            self.decide(("days", name), days or None, send, agrees)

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

    @event(name=["weighted", "weighted", "checks", "checks", "sections", "all"], agrees=AGREES)
    def change_the_rule(self, name, agrees):
        send = partial(teaching.schedule, self.teacher, self.link, grading=name)
        self.decide("rule", name, send, agrees)

    @event(2, ahead=MINUTES_AHEAD, agrees=AGREES)
    def move_the_due_date(self, ahead, agrees):
        minute, due = self.date(ahead)
        self.decide(
            "due", minute, lambda: teaching.schedule(self.teacher, self.link, due=due), agrees
        )

    @event(name=EVERYONE, ahead=MINUTES_AHEAD, agrees=AGREES)
    def extend(self, name, ahead, agrees):
        (minute, until), due = self.date(ahead), self.ledger.setting("due")
        if name in self.in_class and due is not None and (minute is None or minute > due):
            send = partial(grading.extend, self.teacher, self.link, self.ids[name], until)
            self.decide(("extension", name), minute, send, agrees)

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
            self.editions.append((tuple(n for n in SECTIONS if n != DROPPED), None, None))
            second = teaching.edition_without(DROPPED)
            response = teaching.upload_edition(self.room, self.teacher, second)
        else:
            which = "earlier" if self.on_second else "later"
            response = self.teacher.post(f"teach/{self.room.guide.book_id}/{which}-edition")
        after = deepcopy(self.ledger)
        after.sections, after.homes, after.questions = self.editions[not self.on_second]
        self.on_second ^= self.carry_out(response, after, agrees, by_edition=True)

    @event()
    def finish_the_analysis(self):
        if self.ledger.homes is None:
            teaching.finish_analysis(self.room)
            self.take_findings()

    def take_findings(self):
        before = {name: self.ledger.share(name) for name in self.people}
        self.ledger.homes, self.ledger.questions = self.findings()
        self.editions[self.on_second] = (self.ledger.sections, *self.findings())
        self.ledger.note_what_is_set(self.minute, by_staff=False)
        assert all(self.ledger.share(name) >= share - 1e-9 for name, share in before.items())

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


@pytest.mark.parametrize(
    ("lms", "first_rule"), [("moodle", "weighted"), ("moodle", "checks"), ("canvas", "weighted")]
)
def test_the_gradebook_and_our_pages_follow_the_ledger_through_any_term(
    request, clock, lms, first_rule
):
    EventfulTerm(request.getfixturevalue(lms), clock, first_rule).run()
