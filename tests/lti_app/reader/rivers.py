"""A PDF of three pages, whose second is shared by two sections."""

from tests.pdfs import HEIGHT, Page, build_pdf, prose, text

SPRINGS = "A spring rises where the water table meets the ground, and it feeds a small stream. "
FLOODS = "A flood comes when more rain falls on a basin than its channel can carry away. "
LEVEES = "Levees keep the river in its bed until they break."


def link(x, y, target):
    """On 100 points of the line that stands at this place."""
    return f"<< /Subtype /Link /Rect [{x} {HEIGHT - y - 4} {x + 100} {HEIGHT - y + 10}] {target} >>"


def _numbered(sentence, first, count):
    return "".join(f"In year {n} it was measured. {sentence}" for n in range(first, first + count))


def rivers():
    links = [
        link(60, 160, "/A << /S /URI /URI (https://example.org/rivers) >>"),
        link(60, 175, "/A << /S /URI /URI (javascript:alert\\(1\\)) >>"),
        link(60, 190, "/A << /S /Launch /F (calc.exe) >>"),
        link(60, 203, f"/Dest [2 /XYZ 60 {HEIGHT - 580} 0]"),
    ]
    first = text(60, 80, "Rivers", "bold", 24) + text(60, 130, "Chapter 1 Springs", "bold", 16)
    second = prose(60, 80, _numbered(SPRINGS, 30, 14))
    second += text(60, 435, "Chapter 2 Floods", "bold", 16)
    return build_pdf(
        [
            Page(
                first + prose(60, 160, _numbered(SPRINGS, 1, 25)),
                entries=f"/Annots [{' '.join(links)}]",
            ),
            second + prose(60, 465, _numbered(FLOODS, 50, 14)),
            prose(60, 80, _numbered(FLOODS, 70, 22)) + text(60, 600, LEVEES),
        ]
    )
