"""What no form of ours would send gets a refusal, never an error of our own."""

import re
from io import BytesIO

import pytest
from PIL import Image, PngImagePlugin

from lti_app.core.errors import Refusal
from lti_app.core.images import as_webp
from lti_app.core.settings import read_settings
from lti_app.core.templating import PACKAGE
from tests.lti_app.notes.noting import margin, section_numbered, words, write
from tests.routes import url_of

ODD = ["a\0b", "9" * 30, "-" + "9" * 30, ""]


def field_names():
    templates = (PACKAGE.parent / "templates").rglob("*.html")
    names = {n for path in templates for n in re.findall(r'name="(\w+)"', path.read_text())}
    return names | {"before", "skip", "start", "at", "back", "goal", "iss", "client_id", "state"}


@pytest.mark.parametrize("odd", ODD, ids=["nul", "huge", "negative", "empty"])
def test_no_odd_field_or_address_breaks_a_page(app, guide, instructor, student, odd):
    real = {"launch": instructor.launch_id, "book": guide.book_id, "section": "air-pressure"}
    real |= {"concept": "fog", "key": "fog"}
    fields = dict.fromkeys(field_names(), odd) | {"student": student.user_id}
    failed = []
    for rule in app.url_map.iter_rules():
        if rule.endpoint in ("shelving.remove", "erasing.erase"):
            continue
        method, place = ("GET", "query_string") if "GET" in rule.methods else ("POST", "data")
        *_, last = "", *re.findall(r"(\w+)>", rule.rule)
        for values in (real, real | {last: odd.replace("\0", "%00") or "x"}):
            url = url_of(rule, values)
            with instructor.client.open(url, method=method, **{place: fields}) as response:
                failed += [f"{method} {url}"] * (response.status_code >= 500)
    assert failed == []


@pytest.mark.parametrize("way", ["form", "table"])
def test_a_nul_in_a_groups_name_is_dropped(db, guide, instructor, student, way):
    if way == "form":
        instructor.post("groups", data={"student": student.user_id, "group": "Te\0am"})
    else:
        table = BytesIO(b"Name,Group\nStudent 1,Te\0am\n")
        instructor.post("groups.csv", data={"table": (table, "groups.csv")})
    assert student.get("your-data.json").json["group"] == "Team"
    section = section_numbered(db, guide, "1.1")
    write(student, guide, section, text="Hello", audience="group")
    assert words(margin(student, guide, section)) == ["Hello"]


def png(picture, **options):
    picture.save(file := BytesIO(), "PNG", **options)
    return BytesIO(file.getvalue())


def test_a_damaged_image_is_refused():
    swollen = PngImagePlugin.PngInfo()
    swollen.add_text("comment", "a" * 2**21, zip=True)
    noise = png(Image.effect_noise((400, 400), 99)).getvalue()
    head, _, tail = noise.rpartition(b"IDAT")
    for file in (png(Image.new("L", (9, 9)), pnginfo=swollen), BytesIO(head + b"\0\1\2\3" + tail)):
        with pytest.raises(Refusal, match="not a whole"):
            as_webp(file)


def test_a_16_bit_scan_keeps_its_greys():
    grey = Image.open(as_webp(png(Image.new("I;16", (3400, 9), 2**15)))).convert("L")
    assert grey.getpixel((4, 2)) == pytest.approx(128, abs=3)


@pytest.mark.parametrize("mode", ["1", "P"])
def test_a_large_diagram_keeps_its_thin_lines(mode):
    diagram = Image.new("L", (3200, 40), 255)
    for x in (100, 201):
        diagram.paste(0, (x, 0, x + 1, 40))
    small = Image.open(as_webp(png(diagram.convert(mode)))).convert("L")
    assert max(small.getpixel((x, 9)) for x in (50, 100)) < 200


@pytest.mark.parametrize(
    "name", ["BOOK_CACHE_MB", "BOOK_MINUTES", "BOOK_MEMORY_MB", "MAX_UPLOAD_MB"]
)
def test_a_limit_of_zero_is_refused_by_name(monkeypatch, name):
    monkeypatch.setenv(f"FOREREAD_{name}", "0")
    with pytest.raises(Refusal, match=f"FOREREAD_{name} is wrong"):
        read_settings()
