from analysis.learning.asking import worth_asking
from analysis.learning.plans.course_map import Knowledge, map_course
from analysis.learning.plans.planner import make_plan
from tests.analysis.small_courses import MECHANICS


def test_the_first_check_is_the_one_that_would_remove_most_reading():
    plan = make_plan(map_course(MECHANICS), Knowledge(), sections=["forces"], thorough=True)
    assert worth_asking(plan, Knowledge()) == ["kilogram", "acceleration", "velocity"]
