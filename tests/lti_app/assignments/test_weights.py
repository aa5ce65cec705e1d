"""A grade made of reading, practice and discussion, with figures worked out by hand."""

import pytest

from lti_app.assignments.discussion import is_substantial
from tests.lti_app.assignments import grading
from tests.lti_app.assignments.grading import THOUGHTS
from tests.lti_app.assignments.teaching import agree
from tests.lti_app.notes import noting
from tests.platforms.base import LEARNER
from tests.platforms.visiting import page_of

CHINESE = "我一直以为空气没有重量，所以看到它能托起那么高的水银柱时非常惊讶，"
CHINESE += "想知道在深井里气压会不会继续升高。"


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        (THOUGHTS[1], True),
        (CHINESE, True),
        (CHINESE[:20], False),
        ("I agree with all of that. " * 8, False),
        ("a b " * 30, False),
        ("... ! ? - " * 30, False),
        (f"So true: {THOUGHTS[0].upper()} Wow.", False),
        (f"“{THOUGHTS[0]}” {THOUGHTS[2]}", True),
    ],
)
def test_a_note_is_substantial_by_its_own_words(text, counts):
    assert is_substantial(text, [THOUGHTS[0]]) == counts


def test_each_part_earns_its_weight_and_the_student_sees_what_is_left(moodle):
    room = moodle
    (link,) = room.pick("1.1", grading="weighted")
    teacher, student = room.launch(room.teacher, link), room.launch(room.student, link)
    classmate = room.launch(room.enrol("Classmate", LEARNER), link)
    teacher.post("grading", data=grading.scheme_form(reading=20, practice=40, discussion=40))
    first, second, *others = grading.questions_in(room, "1.1")
    for key in others:
        grading.hide_question(room, teacher, key)

    def points():
        room.work()
        return link.grades.get(room.student.id)

    def share(person, draft):
        return noting.send(person, room.guide, draft).json["message"]

    assert "Left to do: 1 section, 2 questions, 2 notes." in student.text(page_of(link))
    room.mark(student, "1.1")
    grading.practise(room, student, first)
    assert points() == 4
    grading.renew_question(room, first, keep=False, add=True)
    grading.renew_question(room, second, keep=True, add=True)
    assert points() == 4
    grading.hide_question(room, teacher, second)
    assert points() == 6

    note = grading.note_on(room, "1.1", THOUGHTS[0])
    assert "with 1 more to share" in share(student, note)
    for copier in (student, classmate):
        assert "words of your own" in share(copier, grading.note_on(room, "1.1", THOUGHTS[0]))
    share(student, note | {"text": f"{THOUGHTS[0]} Odd!"})
    assert points() == 8
    reply = noting.reply(student, room.guide, note["id"], THOUGHTS[1])
    assert points() == 10
    assert "Nothing is left to do." in student.text(page_of(link))

    assert THOUGHTS[1] in teacher.text(page_of(link) + "/discussion")
    agree(teacher, grading.disallow(teacher, student.user_id, reply))
    assert points() == 8
    assert "ruled that 1 note of yours does not count" in student.text(page_of(link))
    student.post(f"note/{note['id']}/delete")
    assert points() == 6
