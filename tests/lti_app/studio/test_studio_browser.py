from playwright.sync_api import expect
from sqlalchemy import select

from lti_app.library.jobs import analyse_now
from lti_app.tables.books import Edition
from tests.browsing import PHONE, accessibility_faults, scrolls_sideways
from tests.lessons import TITLES, save_lessons
from tests.people import sign_in


def grip(page, title):
    return page.locator(".line", has=page.locator(".title", has_text=title)).locator(".grip")


def drag(page, title, above):
    start, end = grip(page, title).bounding_box(), grip(page, above).bounding_box()
    page.mouse.move(start["x"] + 10, start["y"] + 10)
    page.mouse.down()
    page.mouse.move(end["x"] + 10, end["y"], steps=5)
    page.mouse.up()


def test_from_uploading_mixed_files_to_a_student_following_the_order(
    app, site, db, open_page, tmp_path
):
    page = open_page(sign_in(app, "Designer", "designer", "Rivers"), "studio")
    page.set_input_files("[name=book]", sorted(save_lessons(tmp_path / "lessons")))
    page.get_by_role("button", name="Upload").click()
    titles, verdict = page.locator(".line .title"), page.locator("#verdict")
    expect(titles).to_have_text(TITLES[::-1])
    expect(verdict).to_have_text("The check is not complete")
    for edition in db.scalars(select(Edition.id)).all():
        analyse_now(site, edition, lambda step, share: None)
    expect(verdict).to_contain_text("used before being taught")

    page.get_by_role("button", name="Suggest an order").click()
    expect(titles).to_have_text(TITLES)
    expect(verdict).to_have_text("This order opens no gaps")

    drag(page, TITLES[2], above=TITLES[1])
    expect(page.locator(".lacks")).to_contain_text("sediment load")
    expect(page.locator(".arcs .late")).to_have_count(1)
    grip(page, TITLES[2]).press("ArrowDown")
    expect(page.locator("#spoken")).to_contain_text("is now 3 of 4. This order opens no gaps")
    expect(grip(page, TITLES[2])).to_be_focused()
    expect(page.locator(".arcs .late")).to_have_count(0)

    page.get_by_text("Weeks", exact=True).click()
    page.get_by_label("How many").fill("2")
    page.get_by_role("button", name="Split evenly").click()
    page.once("dialog", lambda dialog: dialog.accept())  # only staff have the files so far
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_role("link", name="Published", exact=True)).to_be_visible()

    phone = open_page(sign_in(app, "Student", "student", "Rivers"), **PHONE)
    phone.get_by_role("link", name="Syllabus").click()
    expect(phone.locator("main h2")).to_contain_text(["Week 1", "Week 2"])
    assert accessibility_faults(phone) == []
    phone.get_by_role("link", name=TITLES[0]).click()
    for title in TITLES[1:3]:
        phone.locator("a[rel=next]").click()
        expect(phone.locator("#book")).to_contain_text(title)
    phone.get_by_role("button", name="Options").click()
    with phone.expect_download() as download:
        phone.get_by_role("link", name="Download PDF").click()
    assert download.value.path().read_bytes() == (tmp_path / "lessons/b.pdf").read_bytes()


def test_of_two_people_editing_the_later_is_told_and_shown_the_others_order(
    app, instructor, open_page
):
    first = open_page(instructor, "studio")
    second = open_page(sign_in(app, "Designer", "designer"), "studio")
    grip(first, "Wind").press("Home")
    expect(first.locator("#spoken")).to_contain_text("is now 1 of 4")
    grip(second, "Storms").press("Home")
    expect(second.locator("#message")).to_contain_text("Demo instructor changed the syllabus")
    expect(second.locator(".line .title").first).to_contain_text("Wind")


def test_the_studio_is_accessible_and_fits_a_phone(instructor, open_page):
    page = open_page(instructor, "studio", **PHONE)
    grip(page, "Storms").press("Home")
    page.locator(".line .title", has_text="Wind").click()
    expect(page.get_by_role("button", name="Leave out")).to_be_visible()
    for summary in page.locator("summary").all():
        summary.click()
    assert accessibility_faults(page) == []
    assert not scrolls_sideways(page)
    page.get_by_role("link", name="Compare").first.click()
    expect(page.locator(".slopes path")).to_have_count(4)
    assert accessibility_faults(page) == []
    assert not scrolls_sideways(page)
