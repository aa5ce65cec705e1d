from analysis.learning.class_diagnosis import WeakConcept, latest_words, weakest_concepts
from analysis.learning.knowledge import Evidence, Sign


def heard(concept, stuck, total):
    signs = [Sign.WRONG] * stuck + [Sign.RIGHT] * (total - stuck)
    return [(student, concept, sign, 0) for student, sign in enumerate(signs)]


def weakest(rows):
    return weakest_concepts(latest_words(Evidence.of(rows)))


def test_many_stuck_outrank_a_few_and_the_usual_misses_are_not_listed():
    usual = [row for concept in range(3, 9) for row in heard(concept, 4, 24)]
    found = weakest(heard(0, 2, 2) + heard(1, 18, 24) + heard(2, 6, 17) + usual)
    assert found == [WeakConcept(1, 18, 24), WeakConcept(0, 2, 2)]


def test_a_later_right_answer_clears_a_student_but_reading_does_not():
    assert weakest(heard(0, 3, 3) + heard(0, 0, 3)) == []
    read = [(student, 0, Sign.READ, 0) for student in range(3)]
    assert weakest(heard(0, 3, 3) + read) == [WeakConcept(0, 3, 3)]


def test_a_class_that_has_said_nothing_has_no_weakness():
    assert weakest([]) == []
