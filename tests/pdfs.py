"""Small PDFs, written by hand. Places are in points from the top left of the page."""

import textwrap
from dataclasses import dataclass

FONTS = {
    "roman": "/BaseFont /Helvetica /Encoding /WinAnsiEncoding",
    "bold": "/BaseFont /Helvetica-Bold /Encoding /WinAnsiEncoding",
    "italic": "/BaseFont /Helvetica-Oblique /Encoding /WinAnsiEncoding",
    "code": "/BaseFont /Courier /Encoding /WinAnsiEncoding",
    "symbol": "/BaseFont /Symbol",
    "tex": f"/BaseFont /CMSY10 /FirstChar 44 /LastChar 105 /Widths [{'500 ' * 62}] "
    "/Encoding << /Differences [104 /angbracketleft /angbracketright] >>",
    "private": f"/BaseFont /Own /FirstChar 1 /LastChar 99 /Widths [{'500 ' * 99}] "
    "/Encoding << /Differences [1 /g1 /g2] >>",
}
HEIGHT = 842


@dataclass
class Page:
    content: str
    size: tuple = (595, HEIGHT)
    entries: str = ""  # more of its dictionary, such as "/Rotate 90"


def _string(words):
    return f"<{words.encode('cp1252').hex()}>"


def run(words, font="roman", size=11, rise=0):
    return f"/{font} {size} Tf {rise} Ts {_string(words)} Tj "


def runs(x, y, *parts):
    return f"BT {x} {-y} Td {''.join(parts)} ET "


def text(x, y, words, font="roman", size=11):
    return runs(x, y, run(words, font, size))


def prose(x, y, words, width=80, size=11):
    lines = textwrap.wrap(words, width)
    return "".join(text(x, y + 1.3 * size * n, line, size=size) for n, line in enumerate(lines))


def rule(left, y, right):
    return f"0.4 w {left} {-y} m {right} {-y} l S "


def triangle(left, top, right, bottom):
    return f"{left} {-bottom} m {right} {-bottom} l {left} {-top} l s "


def photograph(left, top, right, bottom):
    placed = f"{right - left} 0 0 {bottom - top} {left} {-bottom} cm"
    return f"q {placed} BI /W 2 /H 1 /BPC 8 /CS /G /F /AHx ID 40c0> EI Q "


def build_pdf(pages, *, bookmarks=(), labels="", locked=False):
    """A bookmark is (title, page, children), and `labels` the PDF's own array of page labels."""
    pages = [page if isinstance(page, Page) else Page(page) for page in pages]
    objects = ["", ""]

    def add(body):
        objects.append(body)
        return len(objects)

    def outline(entries, parent):
        numbers = [add("") for _ in entries]
        for index, (title, page, children) in enumerate(entries):
            following = "".join(f"/Next {number} 0 R" for number in numbers[index + 1 : index + 2])
            objects[numbers[index] - 1] = (
                f"<< /Title {_string(title)} /Parent {parent} 0 R /Dest [{kids[page]} /Fit] "
                f"{following} {outline(children, numbers[index])} >>"
            )
        return f"/First {numbers[0]} 0 R /Last {numbers[-1]} 0 R" if numbers else ""

    fonts = " ".join(
        f"/{name} {add(f'<< /Type /Font /Subtype /Type1 {font} >>')} 0 R"
        for name, font in FONTS.items()
    )
    kids = []
    for page in pages:
        content = f"1 0 0 1 0 {page.size[1]} cm {page.content}"
        stream = add(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
        number = add(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {page.size[0]} {page.size[1]}] "
            f"/Contents {stream} 0 R /Resources << /Font << {fonts} >> >> {page.entries} >>"
        )
        kids.append(f"{number} 0 R")
    root = add("")
    objects[root - 1] = f"<< {outline(bookmarks, root)} >>"
    labelled = f"/PageLabels << /Nums [{labels}] >>" if labels else ""
    objects[0] = f"<< /Type /Catalog /Pages 2 0 R /Outlines {root} 0 R {labelled} >>"
    objects[1] = f"<< /Type /Pages /Count {len(kids)} /Kids [{' '.join(kids)}] >>"
    lock = f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >>"
    encryption = f"/Encrypt {add(lock)} 0 R /ID [<00> <00>]" if locked else ""
    file, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer << /Size {len(objects) + 1} /Root 1 0 R {encryption} >>"
    ending = f"xref\n0 {len(objects) + 1}\n{table}{trailer}\nstartxref\n{len(file)}\n%%EOF\n"
    return (file + ending).encode()
