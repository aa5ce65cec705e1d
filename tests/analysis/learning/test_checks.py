from analysis.learning.checks import worth_checking
from analysis.learning.plans.course_map import Knowledge, map_course
from analysis.learning.plans.planner import make_plan
from tests.analysis.small_courses import MECHANICS


def test_the_first_check_is_the_one_that_would_remove_most_reading():
    plan = make_plan(map_course(MECHANICS), Knowledge(), sections=["forces"], thorough=True)
    assert worth_checking(plan, Knowledge()) == ["kilogram", "acceleration", "velocity"]
