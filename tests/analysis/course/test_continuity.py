from analysis.course.continuity import with_old_ids
from analysis.findings import Concept, Findings, Passage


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
