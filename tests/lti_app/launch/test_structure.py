"""Groups, sections, assistants and names, as an LMS tells them."""

from io import BytesIO

import pytest

from lti_app.launch import discussion_groups
from tests.lti_app.notes.noting import margin, reply, section_numbered, words, write
from tests.platforms.base import INSTRUCTOR, LEARNER, LIS
from tests.platforms.visiting import page_of

TEACHING_ASSISTANT = LIS + "membership/Instructor#TeachingAssistant"


@pytest.fixture
def section(db, guide):
    return section_numbered(db, guide, "1.1")


def groups_on_page(teacher):
    return {
        group.findtext("legend/bdi"): group.xpath(".//label//bdi[1]/text()")
        for group in teacher.page("groups").xpath("//form/fieldset[div[@class='names']]")
    }


def students_seen(person):
    return person.page("class/students").xpath("//tbody/tr/th/a/bdi/text()")


def stamps(person, guide, section):
    """What the form would send for each of a person's groups, by its title."""
    radios = person.page(f"books/{guide.book_id}/{section.id}").xpath("//input[@value='group']")
    return {radio.tail.strip(): radio.get("data-members") for radio in radios}


def test_moodles_groups_are_named_followed_and_joined_late(moodle, guide, section):
    moodle.lms.custom_parameters.pop("group_ids")  # as in a registration by the first release
    (link,) = moodle.pick("1.1")
    ann, bo, cy = (
        moodle.enrol(name, LEARNER, groups=groups)
        for name, groups in [("Ann", (7, 8)), ("Bo", (7,)), ("Cy", (8,))]
    )
    both, teacher = moodle.launch(ann, link), moodle.launch(moodle.teacher)
    promised = stamps(both, guide, section)["Moodle group 7"]
    other = moodle.launch(cy, link)
    teacher.post("groups/name", data={"group": "Moodle group 7", "name": "Monday"})
    write(both, guide, section, text="For Monday", audience="group", members=promised)
    assert words(margin(other, guide, section)) == []
    assert words(margin(moodle.launch(bo, link), guide, section)) == ["For Monday"]

    bo.groups = (8,)
    moved = moodle.launch(bo, link)
    moodle.launch(bo)  # an older link says nothing of groups
    write(both, guide, section, text="After Bo left", audience="group", members=promised)
    assert words(margin(moved, guide, section)) == ["For Monday"]
    assert groups_on_page(teacher) == {
        "In no group": ["Student"],
        "Monday": ["Ann"],
        "Moodle group 8": ["Ann", "Bo", "Cy"],
    }
    taken = teacher.post("groups/name", data={"group": "Moodle group 8", "name": "monday"})
    assert taken.status_code == 400


def test_an_export_stands_in_for_moodle_until_each_student_arrives(moodle):
    early, absent = (moodle.enrol(f"{n} Bird", LEARNER, groups=(7,)) for n in ("Early", "Late"))
    assistant = moodle.launch(moodle.enrol("T A", INSTRUCTOR, roster_roles=[LEARNER], groups=(7,)))
    moodle.launch(early)
    assert students_seen(assistant) == ["Early Bird"]

    teacher = moodle.launch(moodle.teacher)
    export = b"First name,Last name,Groups\nEarly,Bird,Monday\nLate,Bird,Monday\nTeacher,,\n"
    teacher.post("groups.csv", data={"table": (BytesIO(export), "participants.csv")})
    assert "in Moodle group 7 is also in Monday" in teacher.text("groups")
    teacher.post("groups/name", data={"group": "Moodle group 7", "name": "Monday"})
    assert students_seen(assistant) == ["Early Bird", "Late Bird"]

    absent.groups = (8,)
    late = moodle.launch(absent)
    teacher.post("groups", data={"student": late.user_id, "group": "Monday"})
    assert "so move 1 student there" in teacher.text("groups")
    assert students_seen(assistant) == ["Early Bird"]


def test_canvas_sections_come_with_the_roster_and_limit_an_assistant(canvas, guide, section):
    (link,) = canvas.pick("1.1", due="2040-01-01T00:00")
    ann, bo = (canvas.enrol(name, LEARNER, groups=(n,)) for name, n in [("Ann", 1), ("Bo", 2)])
    limited, free = (
        canvas.launch(canvas.enrol("TA", INSTRUCTOR, TEACHING_ASSISTANT, groups=(1,), restricted=r))
        for r in (True, False)
    )
    canvas.work()
    assert (students_seen(limited), students_seen(free)) == (["Ann"], ["Ann", "Bo", "Student"])
    assert limited.get("class?group=Lab 2, Monday").status_code == 404

    own, other = canvas.launch(ann, link), canvas.launch(bo, link)
    question = write(own, guide, section, text="Why?", audience="instructors")
    write(other, guide, section, text="Not for them", audience="instructors")
    public = write(other, guide, section, text="For all", audience="class")
    reply(limited, guide, question, "Because")
    assert sorted(words(margin(limited, guide, section))) == ["Because", "For all", "Why?"]
    assert limited.post(f"note/{public}/hide", data={"on": "yes"}).status_code == 403
    assert free.post(f"note/{public}/hide", data={"on": "yes"}).status_code == 303
    for student, status in [(own, 303), (other, 404)]:
        extension = {"student": student.user_id, "until": "2041-01-01T00:00"}
        assert limited.post(page_of(link) + "/extensions", data=extension).status_code == status

    # A team that is made by hand takes nobody out of their section.
    teacher = canvas.launch(canvas.teacher)
    teacher.post("groups", data={"student": own.user_id, "group": "Team"})
    teacher.post(f"team/{limited.user_id}", data={"remit": "groups", "group": "Lab 2, Monday"})
    assert students_seen(limited) == ["Ann", "Bo"]


def test_an_instructors_word_outlasts_launches_and_rosters(moodle):
    raised = moodle.enrol("Raised", INSTRUCTOR, roster_roles=[LEARNER])
    lowered = moodle.enrol("Lowered", INSTRUCTOR)
    tabs, teacher = [moodle.launch(raised), moodle.launch(lowered)], moodle.launch(moodle.teacher)
    assert [tab.get("groups").status_code for tab in tabs] == [403, 200]
    assert "Raised cannot see any student yet" in teacher.text("class")

    for tab, remit in zip(tabs, ["course", "groups"], strict=True):
        teacher.post(f"team/{tab.user_id}", data={"remit": remit})
    assert tabs[1].get("groups").status_code == 401
    assert teacher.post(f"team/{teacher.user_id}", data={"remit": "groups"}).status_code == 404
    teacher.post("roster")
    moodle.work()
    assert [moodle.launch(p).get("groups").status_code for p in (raised, lowered)] == [200, 403]
    assert moodle.attempt(lowered, picker="link_selection")[1].status_code == 403


def test_a_large_class_is_split_until_it_has_groups(room, guide, section, monkeypatch):
    monkeypatch.setattr(discussion_groups, "LARGEST_UNSPLIT", 4)
    monkeypatch.setattr(discussion_groups, "GROUP_SIZE", 2)
    assert stamps(room.launch(room.student), guide, section) == {}
    people = [room.enrol(name, LEARNER) for name in "ABCD"]
    teacher = room.launch(room.teacher)
    teacher.post("roster")
    room.work()
    first = room.launch(people[0])
    write(first, guide, section, text="Anyone?", audience="group")
    second, third, _ = map(room.launch, people[1:])
    assert [words(margin(tab, guide, section)) for tab in (second, third)] == [["Anyone?"], []]

    del room.course.people[people[0].id]
    teacher.post("roster")
    room.work()
    teacher.post("groups", data={"student": third.user_id, "group": "Team"})
    assert groups_on_page(teacher) == {
        "In no group": ["Student"],
        "Discussion group 1": ["B"],
        "Discussion group 2": ["D"],
        "Team": ["C"],
    }
    teacher.post("groups/splitting", data={"splits": "no"})
    assert set(groups_on_page(teacher)) == {"In no group", "Team"}
    assert words(margin(second, guide, section)) == ["Anyone?"]


def test_students_go_by_family_name_and_namesakes_differ(moodle):
    moodle.enrol("Zoë Álvarez Ruiz", LEARNER, family_name="Álvarez Ruiz")
    twins = [moodle.enrol("Ann Lee", LEARNER, family_name="Lee", id_number=n) for n in ("41", "42")]
    teacher = moodle.launch(moodle.teacher)
    teacher.post("roster")
    moodle.work()
    first, second = (moodle.launch(twin).user_id for twin in twins)
    names = ["Zoë Álvarez Ruiz", f"Ann Lee (no. {first})", f"Ann Lee (no. {second})", "Student"]
    assert students_seen(teacher) == groups_on_page(teacher)["In no group"] == names
    assert f"(no. {second}) ID 42" in teacher.text("class/students")

    # A group whose members have left is no longer offered, and the others still are.
    for student, group in [(first, "Left"), (second, "Stayed")]:
        teacher.post("groups", data={"student": student, "group": group})
    del moodle.course.people[twins[0].id]
    teacher.post("roster")
    moodle.work()
    assert teacher.page("class").xpath("//select[@name='group']/option/@value") == ["", "Stayed"]
