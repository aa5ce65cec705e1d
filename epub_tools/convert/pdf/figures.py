"""Finds the figures and ruled tables of a page, from what it draws."""

from dataclasses import dataclass

from epub_tools.convert.pdf.columns import in_rows
from epub_tools.convert.pdf.layout import (
    Box,
    Kind,
    Line,
    Look,
    Passage,
    Run,
    Shape,
    ShapeKind,
    Sheet,
    Word,
    around,
)
from epub_tools.convert.pdf.openings import CAPTION, starts_item

_SMALLEST = 1.8  # ems, of a figure's shorter side
_SENTENCE = 5  # words, which a label seldom has


@dataclass(slots=True, eq=False)
class _Cluster:
    box: Box
    shapes: list[Shape]


def find_figures(sheet: Sheet, size: float) -> tuple[list[Passage], list[Line]]:
    """The figures and tables, and the lines outside them. `size` is that of the running text."""
    page = sheet.frame.page
    lines = sheet.lines
    prose = [line for line in lines if _is_text(line, size)]
    shapes = [shape for shape in sheet.shapes if not _is_backdrop(shape, prose, page)]
    clusters = _clusters([_Cluster(shape.box, [shape]) for shape in shapes], size / 3)
    found = [
        Passage(kind, sheet.number, cluster.box, [])
        for cluster in _join_rules(clusters, lines)
        if (kind := _kind_of(cluster, lines, prose, size))
    ]
    for figure in found:
        if figure.kind is Kind.FIGURE:
            labels = [line.box for line in lines if line not in prose and _may_label(line, size)]
            _take_in(figure, labels + [cluster.box for cluster in clusters], prose, size)
        else:
            _take_in_rows(figure, [line for line in lines if not starts_item(line)], size)
    found = _joined(found, prose, size)
    for figure in found:
        figure.lines = [line for line in lines if _is_inside(line, figure.box, size)]
        lines = [line for line in lines if line not in figure.lines]
        figure.box = around([figure.box, *(line.box for line in figure.lines)])
        figure.lines = [row for row in in_rows(figure.lines) if isinstance(row, Line)]
    return found, _with_drawn_bullets(lines, sheet.shapes)


def _is_inside(line: Line, box: Box, size: float) -> bool:
    return box.holds(line.box) and line.box.width < box.width + 2 * size


def _with_drawn_bullets(lines: list[Line], shapes: list[Shape]) -> list[Line]:
    """Browsers and slides draw their bullets as shapes."""
    dots = [box for _, box, _ in shapes if 2 < box.width < 9 and abs(box.width - box.height) < 1]

    def bulleted(line: Line) -> Line:
        before = line.box._replace(left=line.box.left - 1.5 * line.size, right=line.box.left)
        near = [dot for dot in dots if before.holds(dot) and dot.width < 0.7 * line.size]
        if len(near) != 1:
            return line
        return line.part([Word.of([Run("•", Look())], near[0]), *line.words])

    return [bulleted(line) for line in lines] if dots else lines


def _is_text(line: Line, size: float) -> bool:
    """Whether it is a heading, code or a line of prose, and so no part of a figure."""
    if CAPTION.match(line.text) or (starts_item(line) and abs(line.size - size) < 0.3):
        return True
    if len(line.cells()) > 1 + (len(line.words[0].text) < 5) and not line.is_code:
        return False
    if line.size > 1.15 * size:
        return line.prose_words > 0
    is_long = line.prose_words >= _SENTENCE or (line.is_code and len(line.text) > 12)
    return is_long and line.size > 0.75 * size


def _may_label(line: Line, size: float) -> bool:
    is_body_size = abs(line.size - size) < 0.3
    ends_text = line.prose_words and line.text.endswith((".", ":", "?"))
    return not (is_body_size and (line.is_bold or ends_text or line.prose_words > 2))


def _is_backdrop(shape: Shape, prose: list[Line], page: Box) -> bool:
    """A tint, frame or picture behind the text."""
    box = shape.box
    if shape.kind is ShapeKind.RULE:
        return False
    upon = [line.box for line in prose if box.holds(line.box)]
    if shape.kind is ShapeKind.PANEL:
        return bool(upon) or box.width > 0.95 * page.width
    covered = sum(each.width * each.height for each in upon)
    fills_page = box.width * box.height > 0.8 * page.width * page.height
    return covered > (0 if fills_page else 0.08) * box.width * box.height


def _clusters(parts: list[_Cluster], gap: float) -> list[_Cluster]:
    clusters: list[_Cluster] = []
    for part in parts:
        reach = part.box.grown(gap)
        while near := [other for other in clusters if reach.meets(other.box)]:
            clusters = [other for other in clusters if other not in near]
            shapes = [shape for each in (*near, part) for shape in each.shapes]
            part = _Cluster(around(each.box for each in (*near, part)), shapes)
            reach = part.box.grown(gap)
        clusters.append(part)
    return clusters


def _is_tabular(lines: list[Line]) -> bool:
    def is_divided(line: Line) -> bool:
        beside = (other for other in lines if abs(other.baseline - line.baseline) < line.size)
        is_beside = any(not other.box.meets(line.box) for other in beside)
        return not line.is_code and (len(line.cells(0.9)) > 1 or is_beside)

    return sum(map(is_divided, lines)) > len(lines) / 2


def _join_rules(clusters: list[_Cluster], lines: list[Line]) -> list[_Cluster]:
    """Many tables have only level rules, all of one length."""
    joined: list[_Cluster] = []
    for cluster in sorted(clusters, key=lambda cluster: cluster.box.top):
        box = cluster.box
        alike = (
            other
            for other in reversed(joined)
            if abs(other.box.left - box.left) + abs(other.box.right - box.right) < 2
        )
        if (above := next(alike, None)) and _is_ruling(above) and _is_ruling(cluster):
            between = box._replace(top=above.box.bottom, bottom=box.top)
            rows = [line for line in lines if between.holds(line.box)]
            is_full = between.height < 2.5 * sum(row.size for row in rows)
            is_prose = sum(row.prose_words > _SENTENCE and len(row.cells()) < 3 for row in rows) > 6
            has_caption = any(CAPTION.match(row.text) for row in rows)
            if is_full and _is_tabular(rows) and not is_prose and not has_caption:
                above.box = around([above.box, box])
                above.shapes += cluster.shapes
                continue
        joined.append(cluster)
    return joined


def _is_ruling(cluster: _Cluster) -> bool:
    return all(shape.kind in (ShapeKind.RULE, ShapeKind.PANEL) for shape in cluster.shapes)


def _kind_of(cluster: _Cluster, lines: list[Line], prose: list[Line], size: float) -> Kind | None:
    box = cluster.box
    inside = [line for line in lines if box.holds(line.box)]
    is_image = any(shape.kind is ShapeKind.IMAGE for shape in cluster.shapes)
    if min(box.width, box.height) < _SMALLEST * size:
        # Such as a number line, or a formula that was pasted in as a picture.
        is_alone = not any(box.meets(line.box) for line in prose)
        is_strip = box.width > 4 * size and box.height > size / 2
        is_drawn = is_image or (not _is_ruling(cluster) and not inside)
        return Kind.FIGURE if is_alone and is_strip and is_drawn else None
    if _is_ruling(cluster) and len(inside) > 1 and len(cluster.shapes) > 1:
        inner = box.grown(-size)
        walls = [wall for _, wall, _ in cluster.shapes if wall.height > size and wall.width < 3]
        if _is_tabular(inside) or any(inner.left < wall.left < inner.right for wall in walls):
            return Kind.TABLE
    text = [line.box for line in inside if line in prose]
    if sum(each.width * each.height for each in text) > 0.15 * box.width * box.height:
        return None
    within = box.grown(-4)
    is_frame = _is_ruling(cluster) and not any(within.holds(part) for _, part, _ in cluster.shapes)
    is_tint = (
        _is_ruling(cluster) and len(cluster.shapes) <= 5 and (inside or len(cluster.shapes) == 1)
    )
    return None if is_frame or is_tint else Kind.FIGURE


def _take_in(figure: Passage, parts: list[Box], prose: list[Line], size: float) -> None:
    """Labels and stray strokes near a figure are part of it."""
    for _ in range(3):
        reach = figure.box.grown(size)
        for part in parts:
            if reach.meets(part) and part.width < figure.box.width + 6 * size:
                grown = around([figure.box, part])
                if not _takes_text(grown, [figure.box], prose):
                    figure.box = grown


def _take_in_rows(table: Passage, lines: list[Line], size: float) -> None:
    """A table's head and its totals may stand outside its rules."""
    for line in sorted(lines, key=lambda line: abs(line.box.middle - table.box.middle)):
        reach = table.box.grown(0.7 * size)
        is_within = reach.left < line.box.left and line.box.right < reach.right
        if is_within and reach.meets(line.box) and len(line.cells()) > 1:
            table.box = around([table.box, line.box])


def _takes_text(whole: Box, parts: list[Box], prose: list[Line]) -> bool:
    met = (line.box for line in prose if whole.meets(line.box.grown(-2)))
    return any(not any(part.meets(box.grown(-2)) for part in parts) for box in met)


def _joined(figures: list[Passage], prose: list[Line], size: float) -> list[Passage]:
    joined: list[Passage] = []
    for figure in figures:
        for other in list(joined):
            boxes = [figure.box, other.box]
            is_near = figure.kind is other.kind is Kind.FIGURE and boxes[0].grown(size).meets(
                boxes[1]
            )
            overlaps = boxes[0].holds(boxes[1]) or boxes[1].holds(boxes[0])
            if overlaps or (is_near and not _takes_text(around(boxes), boxes, prose)):
                joined.remove(other)
                figure.kind = figure.kind if figure.kind is other.kind else Kind.FIGURE
                figure.box = around(boxes)
        joined.append(figure)
    return joined
