from dataclasses import replace

from analysis.course.continuity import with_old_homes, with_old_ids
from analysis.findings import (
    Concept,
    Findings,
    Hardness,
    Label,
    Passage,
    Reminder,
    SectionFindings,
    Why,
)


def findings(**aliases):
    place = Passage("sources", 0, 9)
    concepts = {
        key: Concept(key, key, "sources", place, aliases=others) for key, others in aliases.items()
    }
    return Findings({}, concepts)


APART, JOINED = findings(emf=(), voltage=()), findings(voltage=("emf",))


def test_answers_on_a_name_follow_it_into_the_concept_that_it_joined():
    assert with_old_ids(APART, JOINED, {"emf"}).concepts["emf"].name == "voltage"


def test_a_joined_concept_keeps_an_id_that_is_relied_on():
    assert with_old_ids(APART, JOINED, {"emf", "voltage"}) == JOINED


def explained(key, start=0):
    place = Passage("sources", start, start + 9)
    reminder = Reminder(place, "", 1.0, 1.0, Why.TERMS, (key,))
    concept = Concept(key, "emf", "sources", place)
    hardness = Hardness(50.0, Label.DONT, confusable=((key, "current"),))
    section = SectionFindings(
        "sources", "Sources", 9, 1.0, hardness=hardness, reminders=(reminder,)
    )
    return Findings({"sources": section}, {key: concept})


def test_an_id_is_given_back_wherever_the_findings_name_it():
    kept = with_old_ids(explained("old-id"), explained("new-id"), {"old-id"})
    assert kept == explained("old-id")


def test_a_restored_concept_is_explained_where_its_words_now_are():
    def follow(passage):
        return Passage(passage.section, passage.start + 5, passage.end + 5)

    old = explained("emf")
    restored = with_old_homes(old, replace(old, concepts={}), {"emf"}, follow)
    assert restored.concepts == explained("emf", start=5).concepts
