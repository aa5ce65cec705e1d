"""Drafts that come twice, late, or from a page that is out of date."""

import pytest

from tests.lti_app.notes.noting import draft_on, margin, reply, send, words


@pytest.fixture
def save(guide, section, student):
    """Send one class note again and again. `revisions` has a letter for each."""
    note = draft_on(section, "pressure", audience="class")

    def save(text, revisions, **fields):
        response = send(student, guide, note | {"text": text, "revisions": [*revisions]} | fields)
        assert response.status_code == 200, response.text
        return response.json["message"]

    save.id = note["id"]
    return save


@pytest.fixture
def seen(guide, section, student, classmate):
    """What the author sees, and what the class does."""
    return lambda: tuple(words(margin(person, guide, section)) for person in (student, classmate))


def test_an_older_pages_words_are_kept_beside_the_newer(save, seen):
    save("First", "a")
    save("Newer", "ab")
    for _ in range(2):
        assert "changed on another page" in save("Older", "ac")
    assert seen() == (["Newer", "Older"], ["Newer"])


def test_an_older_page_does_not_share_what_was_made_private(save, seen):
    save("First", "a")
    save("First", "ab", audience="private")
    save("Mended", "ac")
    assert seen() == (["First", "Mended"], [])


def test_a_change_of_colour_leaves_other_pages_up_to_date(save, seen):
    save("First", "a")
    save("First", "ab", colour="blue")
    save("Second", "ac")
    assert seen() == (["Second"], ["Second"])


def test_words_replace_an_attempt_whose_answer_was_lost(save, seen):
    save("First", "a")
    save("Second", "ab")
    save("Third", "abc")
    save("Third", "abc")
    assert seen() == (["Third"], ["Third"])


def test_an_older_page_neither_deletes_nor_endorses_newer_words(
    guide, section, student, instructor, save, seen
):
    save("First", "a")
    forms = [
        (person, margin(person, guide, section).xpath(f"//@action[contains(., '/{verb}')]")[0])
        for person, verb in ((student, "delete"), (instructor, "endorse"))
    ]
    save("Second", "ab")
    assert [person.post(url, data={"on": "yes"}).status_code for person, url in forms] == [409, 409]
    assert seen() == (["Second"], ["Second"])


def test_a_deleted_note_is_not_published_again(student, save, seen):
    save("First", "a")
    student.post(f"note/{save.id}/delete")
    save("First", "a")
    assert seen() == ([], [])
    message = save("A leftover draft", "ab")
    assert "had been deleted" in message
    assert "book has changed" not in message
    assert seen() == (["A leftover draft"], [])


@pytest.mark.parametrize("intents", [("save", "delete"), ("delete", "save")])
def test_discarding_takes_a_note_back_whichever_request_comes_first(save, seen, intents):
    for intent in intents:
        save("Rash", "a", intent=intent)
    assert seen() == ([], [])


def test_discarding_an_edit_restores_the_note_but_spares_later_work(guide, classmate, save, seen):
    save("First", "a")
    reply(classmate, guide, save.id, "Yes")
    save("Rash", "ab")
    save("First", "abc", intent="restore")
    assert seen()[1] == ["First", "Yes"]
    save("Later", "cd")
    save("First", "abc", intent="restore")
    save("", "a", intent="delete")
    assert seen() == (["Later", "Yes"], ["Later", "Yes"])
