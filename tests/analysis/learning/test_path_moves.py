from collections import Counter

from analysis.learning.plans.course_map import map_course
from analysis.pipeline import analyze
from epub_tools.read import read_book
from scoring.path_moves import path_moves


def test_no_miss_shortens_a_path_and_no_right_answer_lengthens_one(sample_epub):
    course = map_course(analyze(read_book(sample_epub)))
    for thorough in (False, True):
        moves = Counter()
        for goal in course.findings.sections:
            moves += path_moves(course, goal, thorough=thorough, students=1)
        assert moves["right"] > 0
        assert moves["wrong"] == 0
