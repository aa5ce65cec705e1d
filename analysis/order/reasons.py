"""Why each reading stands where it does, in a designer's words."""

from analysis.order.collection import Collection
from analysis.order.review import OrderCheck, Tie
from analysis.order.syllabus import Syllabus
from analysis.text.english.phrasing import listed

NAMED_CONCEPTS = 3


def reasons(collection: Collection, syllabus: Syllabus, found: OrderCheck) -> list[str]:
    readings = syllabus.readings
    titles = {reading.key: f"“{collection.part(reading.key).title}”" for reading in readings}
    rests_on: dict[int, Tie] = {}
    prepares: dict[int, Tie] = {}
    for tie in found.ties:
        if tie.teacher < tie.user:
            rests_on.setdefault(tie.user, tie)
            prepares.setdefault(tie.teacher, tie)
    broken = {
        line for tie in found.ties if tie.teacher > tie.user for line in (tie.teacher, tie.user)
    }

    def concepts(tie: Tie) -> str:
        return listed(collection.names(tie.concepts[:NAMED_CONCEPTS]))

    def reason(line: int) -> str:
        key = readings[line].key
        said = ["Pinned here."] if readings[line].pinned else []
        if key in syllabus.goals:
            said.append("A goal.")
        said += [f"Must come before {titles[b]}." for a, b in syllabus.before if a == key]
        if tie := rests_on.get(line):
            said.append(f"Builds on {concepts(tie)}, from {titles[readings[tie.teacher].key]}.")
        if tie := prepares.get(line):
            said.append(f"Teaches {concepts(tie)} for {titles[readings[tie.user].key]}.")
        if said:
            return " ".join(said)
        if line in broken:
            return "Needs nothing that comes before it, and nothing after it needs it."
        return "Free to move: no other reading here leans on it, and it leans on none."

    return [reason(line) for line in range(len(readings))]
